// Package editor_test speaks to helm valtrace lsp as an editor does, and runs it under the real Neovim.
package editor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/lists"
)

func newRepository(t *testing.T) *testenv.Sandbox {
	t.Helper()
	t.Parallel()
	s := testenv.NewHelmUser(t, 4)
	for _, file := range txtar.Parse([]byte(testenv.ReadFile(t, "testdata", "repository.txtar"))).Files {
		s.Write(file.Name, string(file.Data))
	}
	s.CommitAll()
	return s
}

type editor struct {
	*testenv.Editor
	t   testing.TB
	dir string
}

func start(t testing.TB, s *testenv.Sandbox) editor {
	t.Helper()
	return editor{s.StartEditor(t, "helm", "valtrace", "lsp", "--offline"), t, s.Dir}
}

func (e editor) saved(name string) string { return testenv.ReadFile(e.t, e.dir, name) }

func (e editor) open(name string) []testenv.Diagnostic { return e.Check(name, e.saved(name)) }

func (e editor) hover(name string, line, column int) string {
	type hover struct{ Contents struct{ Value string } }
	return testenv.Decode[hover](e.t, e.Ask("textDocument/hover", e.At(name, line, column))).Contents.Value
}

// places spells each location as FILE:LINE, with the line counted from 1.
func (e editor) places(method, name string, line, column int) []string {
	found := testenv.Decode[[]protocol.Location](e.t, e.Ask("textDocument/"+method, e.At(name, line, column)))
	return lists.Map(found, func(l protocol.Location) string {
		return fmt.Sprintf("%s:%d", strings.TrimPrefix(l.URI, e.URI(".")+"/"), l.Range.Start.Line+1)
	})
}

func (e editor) offers(name string, line, column int) []string {
	type item struct{ Label string }
	items := testenv.Decode[[]item](e.t, e.Ask("textDocument/completion", e.At(name, line, column)))
	return slices.Sorted(slices.Values(lists.Map(items, func(i item) string { return i.Label })))
}

// fixed returns the text after each fix that a line has, by the fix's title.
func (e editor) fixed(name, text string, line int) map[string]string {
	type action struct {
		Title string
		Edit  struct {
			Changes map[string][]protocol.TextEdit
		}
	}
	e.Check(name, text)
	results := map[string]string{}
	for _, a := range testenv.Decode[[]action](e.t, e.Ask("textDocument/codeAction", e.At(name, line, 0))) {
		edits, result := a.Edit.Changes[e.URI(name)], text
		slices.SortFunc(edits, func(a, b protocol.TextEdit) int { return int(b.Range.Start.Line) - int(a.Range.Start.Line) })
		for _, edit := range edits {
			from, to := edit.Range.IndexesIn(text)
			result = result[:from] + edit.NewText + result[to:]
		}
		results[a.Title] = result
	}
	return results
}

// brief spells each finding as its rule and its range, as the protocol counts.
func brief(findings []testenv.Diagnostic) []string {
	return lists.Map(findings, func(d testenv.Diagnostic) string {
		from, to := d.Range.Start, d.Range.End
		return fmt.Sprintf("%s %d:%d-%d:%d", d.Code, from.Line, from.Character, to.Line, to.Character)
	})
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
