// Package lsp speaks the language server protocol. The answers come from package view, which has masked them.
package lsp

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

// The protocol's own error codes.
const (
	codeNotInitialized  = -32002
	codeCancelled       = -32800
	codeContentModified = -32801
)

type server struct {
	newSession func() *session.Session
	conn       *jsonrpc2.Conn
	// files is nil until the client has named the root.
	files *files
	// requests holds the function that cancels each running one, by its ID.
	requests sync.Map

	mu         sync.Mutex
	isShutDown bool
}

// Serve answers one client, until that says exit or goes away.
func Serve(ctx context.Context, in io.Reader, out io.Writer, newSession func() *session.Session) error {
	s := &server{newSession: newSession}
	pipe := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}
	stream := jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{})
	quiet := jsonrpc2.SetLogger(log.New(io.Discard, "", 0)) // its messages may quote what the client has sent
	<-jsonrpc2.NewConn(ctx, stream, s, quiet).DisconnectNotify()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isShutDown {
		return diag.Errorf(diag.Origin{}, "the connection ended before the editor asked for a shutdown").
			Fix("let an editor start this command")
	}
	return nil
}

// Handle takes the messages in order. A question is answered aside, for the text as it was when the question came.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, r *jsonrpc2.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Method == protocol.MethodExit:
		_ = conn.Close() // it fails only if it is closed already
	case r.Notif && s.files != nil && !s.isShutDown:
		_ = s.notified(r) // a notification has no answer, not even an error
	case r.Notif:
	case r.Method == protocol.MethodInitialize && s.files == nil:
		s.conn = conn
		result, err := call(r, func(p initializeParams) (protocol.InitializeResult, error) { return s.initialize(ctx, p) })
		reply(ctx, conn, r, result, err)
	case s.files == nil:
		reply(ctx, conn, r, nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize comes first"})
	case s.isShutDown:
		reply(ctx, conn, r, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server is shut down"})
	case r.Method == protocol.MethodShutdown:
		s.isShutDown = true
		reply(ctx, conn, r, json.RawMessage("null"), nil)
	default:
		asked, cancel := context.WithCancel(ctx)
		s.requests.Store(r.ID, cancel)
		go func(now state) {
			defer s.requests.Delete(r.ID)
			defer cancel()
			result, err := now.await(asked, r)
			reply(ctx, conn, r, result, err)
		}(s.files.state())
	}
}

// await answers a question, unless it is cancelled or the text changes first.
func (now state) await(ctx context.Context, r *jsonrpc2.Request) (json.RawMessage, error) {
	var result json.RawMessage
	var refusal error
	_, fault := workers.Await(ctx, 0, func() error {
		result, refusal = now.answer(ctx, r)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return nil, &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"}
	case fault != nil: // its text has passed no redactor
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: "internal fault"}
	}
	return result, refusal
}

func (s *server) notified(r *jsonrpc2.Request) (err error) {
	switch r.Method {
	case protocol.MethodCancelRequest:
		err = take(r, func(p struct{ ID jsonrpc2.ID }) {
			if cancel, isRunning := s.requests.Load(p.ID); isRunning {
				cancel.(context.CancelFunc)()
			}
		})
	case protocol.MethodTextDocumentDidOpen:
		err = take(r, func(p protocol.DidOpenTextDocumentParams) {
			s.files.set(p.TextDocument.URI, p.TextDocument.Version, p.TextDocument.Text)
		})
	case protocol.MethodTextDocumentDidChange:
		err = take(r, func(p protocol.DidChangeTextDocumentParams) {
			for _, change := range p.ContentChanges {
				if whole, ok := change.(protocol.TextDocumentContentChangeEventWhole); ok {
					s.files.set(p.TextDocument.URI, p.TextDocument.Version, whole.Text)
				}
			}
		})
	case protocol.MethodTextDocumentDidClose:
		err = take(r, func(p protocol.DidCloseTextDocumentParams) { s.files.close(p.TextDocument.URI) })
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.files.refresh()
	}
	return err
}

// initializeParams leaves out the client's capabilities, on which no answer depends.
type initializeParams struct {
	RootURI          protocol.DocumentUri
	WorkspaceFolders []protocol.WorkspaceFolder
}

func (s *server) initialize(ctx context.Context, p initializeParams) (protocol.InitializeResult, error) {
	if p.RootURI == "" && len(p.WorkspaceFolders) > 0 {
		p.RootURI = p.WorkspaceFolders[0].URI
	}
	root, isFile := pathOf(p.RootURI)
	if !isFile {
		const message = "valtrace needs a folder on disk as the workspace's root"
		return protocol.InitializeResult{}, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: message}
	}
	s.files = watch(ctx, root, s.newSession, func(found protocol.PublishDiagnosticsParams) {
		_ = s.conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, found) // the client has gone
	})
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "valtrace"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true,
			},
			HoverProvider: true, DefinitionProvider: true, ReferencesProvider: true, CodeActionProvider: true,
			CompletionProvider: &protocol.CompletionOptions{ResolveProvider: new(true)},
		},
	}, nil
}
