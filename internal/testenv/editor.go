package testenv

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// hangTime only ends a test that would hang.
const hangTime = 3 * time.Minute

// Editor is a client of helm valtrace lsp, whose root is a sandbox's Dir.
type Editor struct {
	*jsonrpc2.Conn
	Server *exec.Cmd

	t         testing.TB
	root      string
	versions  map[string]int32
	published chan Published
	heard     transcript
}

// Published is the findings of one version of a file.
type Published struct {
	URI         string
	Version     int32
	Diagnostics []Diagnostic
}

// Diagnostic is a finding as an editor gets it.
type Diagnostic struct {
	Range         protocol.Range
	Code, Message string
	Severity      int
	Tags          []int
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

// StartEditor runs a command as the server, and has it shut down when the test ends.
func (s *Sandbox) StartEditor(t testing.TB, program string, args ...string) *Editor {
	t.Helper()
	e := &Editor{Server: s.Command(program, args...), t: t, versions: map[string]int32{}}
	e.published = make(chan Published, 1<<12)
	var err error
	e.root, err = filepath.EvalSymlinks(s.Dir)
	Check(t, err)
	in, err := e.Server.StdinPipe()
	Check(t, err)
	out, err := e.Server.StdoutPipe()
	Check(t, err)
	e.Server.Stderr = &e.heard
	Check(t, e.Server.Start())
	pipe := struct {
		io.Reader
		io.WriteCloser
	}{io.TeeReader(out, &e.heard), in}
	stream := jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{})
	e.Conn = jsonrpc2.NewConn(context.WithoutCancel(t.Context()), stream, e)
	t.Cleanup(func() {
		e.Ask("shutdown", nil)
		e.Tell("exit", nil)
		<-e.DisconnectNotify()
		if err := e.Server.Wait(); err != nil {
			t.Errorf("the server ends with: %v", err)
		}
	})
	e.Ask("initialize", protocol.InitializeParams{RootURI: new(e.URI("."))})
	e.Tell("initialized", struct{}{})
	return e
}

// Handle takes the server's only kind of message.
func (e *Editor) Handle(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) {
	var p Published
	if err := json.Unmarshal(*r.Params, &p); err != nil || r.Method != protocol.ServerTextDocumentPublishDiagnostics {
		e.t.Errorf("the server sends %s: %v", r.Method, err)
	}
	e.published <- p
}

// Heard is all that the server has written, to either stream.
func (e *Editor) Heard() string {
	e.heard.mu.Lock()
	defer e.heard.mu.Unlock()
	return e.heard.text.String()
}

// URI names a file of the sandbox.
func (e *Editor) URI(name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.Join(e.root, name)}).String()
}

// Tell sends a notification.
func (e *Editor) Tell(method string, params any) {
	e.t.Helper()
	Check(e.t, e.Notify(context.WithoutCancel(e.t.Context()), method, params))
}

// Ask sends a request that must succeed, and returns the JSON of its result.
func (e *Editor) Ask(method string, params any) string {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.t.Context()), hangTime)
	defer cancel()
	var result json.RawMessage
	Check(e.t, e.Call(ctx, method, params, &result))
	return string(result)
}

// At is the parameters of any request about a place. Its line and its UTF-16 column count from 0.
func (e *Editor) At(name string, line, column int) map[string]any {
	at := protocol.Position{Line: uint32(line), Character: uint32(column)}
	return map[string]any{
		"textDocument": protocol.TextDocumentIdentifier{URI: e.URI(name)},
		"position":     at, "range": protocol.Range{Start: at, End: at}, "context": struct{}{},
	}
}

// Type gives a file a text, and opens it if need be. It saves nothing.
func (e *Editor) Type(name, text string) {
	e.t.Helper()
	e.versions[name]++
	item := protocol.TextDocumentItem{URI: e.URI(name), LanguageID: "yaml", Version: e.versions[name]}
	if item.Version == 1 {
		item.Text = text
		e.Tell("textDocument/didOpen", protocol.DidOpenTextDocumentParams{TextDocument: item})
		return
	}
	changes := []protocol.TextDocumentContentChangeEventWhole{{Text: text}}
	e.Tell("textDocument/didChange", map[string]any{"textDocument": item, "contentChanges": changes})
}

// Check is Type and then Findings.
func (e *Editor) Check(name, text string) []Diagnostic {
	e.t.Helper()
	e.Type(name, text)
	return e.Findings(name)
}

// Findings waits for the next ones of a file's latest text.
func (e *Editor) Findings(name string) []Diagnostic {
	e.t.Helper()
	for timeout := time.After(hangTime); ; {
		select {
		case p := <-e.published:
			if p.URI == e.URI(name) && p.Version == e.versions[name] {
				return p.Diagnostics
			}
		case <-e.DisconnectNotify():
			e.t.Fatalf("the server has gone:\n%s", e.Heard())
		case <-timeout:
			e.t.Fatalf("no findings for %s", name)
		}
	}
}
