package editor_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"kustz-valtrace/internal/testenv"
)

func TestABranchSwitchIsNoticed(t *testing.T) {
	s := newRepository(t)
	s.Run("git", "switch", "-qc", "other")
	s.Write("charts/shop/values.yaml", testenv.ReadFile(t, s.Dir, "charts/shop/values.yaml")+"colour: blue\n")
	s.Run("git", "rm", "-q", "apps/staging.yaml")
	s.CommitAll()
	s.Run("git", "switch", "-q", "main")
	e := start(t, s)
	expect(t, brief(e.Check("values/common.yaml", "colour: red\n")), "unknown-key 0:0-0:6")

	s.Run("git", "switch", "-q", "other") // of which this editor says nothing
	for len(e.Findings("values/common.yaml")) > 0 {
		continue // the server may have looked in the middle of the switch
	}
	s.Run("git", "switch", "-q", "main")
	e.Tell("workspace/didChangeWatchedFiles", map[string]any{"changes": []any{}})
	contains(t, e.hover("values/common.yaml", 0, 0), "In `prod`, `staging`")
}

func TestAClosedFileIsReadFromDisk(t *testing.T) {
	s := newRepository(t)
	e := start(t, s)
	e.open("values/common.yaml")
	e.Check("values/prod.yaml", "replicas: 8\n")
	s.Write("values/prod.yaml", "replicas: 9\n")
	contains(t, e.hover("values/common.yaml", 0, 0), "The value is `8`")
	e.Tell("textDocument/didClose", e.At("values/prod.yaml", 0, 0))
	contains(t, e.hover("values/common.yaml", 0, 0), "The value is `9`")
}

// chartServer serves the chart as a repository, and counts the requests. Each waits until hold has returned.
func chartServer(t *testing.T, s *testenv.Sandbox, hold func(path string)) (address string, asked *atomic.Int32) {
	t.Helper()
	dir, asked := t.TempDir(), &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		hold(r.URL.Path)
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.Run("helm", "package", "charts/shop", "-d", dir)
	s.Run("helm", "repo", "index", dir)
	s.Write("apps/remote.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: remote}\nspec:\n"+
		"  source:\n    repoURL: "+server.URL+"\n    chart: shop\n    targetRevision: 1.0.0\n"+
		"    helm:\n      valuesObject:\n        replicas: 3\n")
	return server.URL, asked
}

func TestOpeningARepositoryRunsAndAsksNothing(t *testing.T) {
	s := newRepository(t)
	address, asked := chartServer(t, s, func(string) {})
	ran := filepath.Join(t.TempDir(), "ran")
	plugin := filepath.Join(s.Getenv("HELM_PLUGINS"), "unseal")
	testenv.WriteFile(t, filepath.Join(plugin, "plugin.yaml"),
		"name: unseal\nversion: 1.0.0\ncommand: get.sh\ndownloaders: [{command: get.sh, protocols: [unseal]}]\n")
	testenv.Check(t, os.WriteFile(filepath.Join(plugin, "get.sh"), []byte("#!/bin/sh\ntouch "+ran+"\n"), 0o700))
	s.Link("helmfile", filepath.Join(plugin, "get.sh"))
	s.Write("helmfile.yaml", "releases:\n  - name: a\n    chart: charts/shop\n")
	s.Write("charts/shop/values.schema.json", `{"$ref": "`+address+`/schema.json"}`)
	s.Write("web/live/kustomization.yaml", "resources: [../base, '"+address+"/base.yaml']\n")
	s.Write("apps/prod.yaml", strings.Replace(testenv.ReadFile(t, s.Dir, "apps/prod.yaml"),
		"/values/common.yaml", "'unseal://a.yaml', '"+address+"/values.yaml'", 1))
	s.Write("apps/getter.yaml", strings.NewReplacer(address, "unseal://charts", "remote", "getter").
		Replace(testenv.ReadFile(t, s.Dir, "apps/remote.yaml")))

	e := editor{s.StartEditor(t, "helm", "valtrace", "lsp"), t, s.Dir}
	for _, name := range []string{"helmfile.yaml", "apps/prod.yaml", "apps/getter.yaml", "web/base/web.yaml"} {
		e.open(name)
	}
	contains(t, e.open("apps/remote.yaml")[0].Message, "only the repositories of helm repo add are asked")
	contains(t, e.hover("apps/remote.yaml", 10, 9), "this line **wins**", "not known without the chart")
	s.Write(".valtrace.yaml", "apiVersion: valtrace/v1\nfrom: [helmfile.yaml]\n")
	e.Tell("workspace/didChangeWatchedFiles", struct{}{})
	contains(t, e.open("helmfile.yaml")[0].Message, ".valtrace.yaml")
	if _, err := os.Stat(ran); err == nil || asked.Load() > 0 {
		t.Errorf("a program has run (%v), or the server was asked (%d times)", err == nil, asked.Load())
	}
}

func TestADownloadFromAnAddedRepositoryCanBeWaitedOut(t *testing.T) {
	s := newRepository(t)
	release := make(chan struct{})
	address, asked := chartServer(t, s, func(path string) {
		if strings.HasSuffix(path, ".tgz") {
			<-release
		}
	})
	s.Run("helm", "repo", "add", "own", address)
	asked.Store(0)
	if found := start(t, s).open("apps/remote.yaml"); asked.Load() > 0 || found[0].Code != "no-chart" {
		t.Errorf("--offline asks %d times, and finds %q", asked.Load(), brief(found))
	}

	e := editor{s.StartEditor(t, "helm", "valtrace", "lsp"), t, s.Dir}
	e.Type("apps/remote.yaml", e.saved("apps/remote.yaml"))
	id := jsonrpc2.ID{Str: "slow", IsString: true}
	hover, err := e.DispatchCall(t.Context(), "textDocument/hover", e.At("apps/remote.yaml", 10, 9), jsonrpc2.PickID(id))
	testenv.Check(t, err)
	e.Tell("$/cancelRequest", map[string]any{"id": id})
	equal(t, codeOf(hover.Wait(t.Context(), nil)), -32800)

	e.Type("apps/remote.yaml", e.saved("apps/remote.yaml")+"        colour: red\n")
	close(release)
	expect(t, brief(e.Findings("apps/remote.yaml")), "unknown-key 11:8-11:14")
	contains(t, e.hover("apps/remote.yaml", 10, 9), "How many pods run.")
}

func codeOf(err error) int64 {
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func TestBadRequestsLeaveTheServerRunning(t *testing.T) {
	e := start(t, newRepository(t))
	equal(t, codeOf(e.Call(t.Context(), "textDocument/rename", struct{}{}, nil)), jsonrpc2.CodeMethodNotFound)
	equal(t, codeOf(e.Call(t.Context(), "textDocument/hover", []int{1}, nil)), jsonrpc2.CodeInvalidParams)
	e.Type("../outside.yaml", "a: 1\n")
	equal(t, e.hover("../outside.yaml", 0, 0), "")
	for _, text := range []string{"", "-", "'", "\t:\n- - :", "a: *b\n", "---\n---\n? a\n", "\x00"} {
		isFault := func(d testenv.Diagnostic) bool { return strings.Contains(d.Message, "internal fault") }
		if slices.ContainsFunc(e.Check("values/prod.yaml", text), isFault) {
			t.Errorf("%q is too much for the server", text)
		}
		for _, method := range []string{"hover", "definition", "references", "completion", "codeAction"} {
			e.Ask("textDocument/"+method, e.At("values/prod.yaml", 0, 1))
			e.Ask("textDocument/"+method, e.At("values/prod.yaml", 99, 99))
		}
	}
	e.open("values/prod.yaml")
	contains(t, e.hover("values/prod.yaml", 0, 0), "**wins**")
}
