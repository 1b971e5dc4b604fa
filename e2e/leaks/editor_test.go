package leaks_test

import (
	"encoding/json"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// askAboutEveryLine searches all that the language server sends for some files.
func askAboutEveryLine(t *testing.T, s *testenv.Sandbox, p planter, names []string) {
	heard := func(flags ...string) string {
		e := s.StartEditor(t, "helm-valtrace", append([]string{"lsp", "--offline"}, flags...)...)
		for _, name := range names {
			saved := testenv.ReadFile(t, s.Dir, name)
			for _, text := range []string{
				saved + p.text("a broken file", "db:\n  password: \"§\n"),
				saved + p.text("the key password", "password: §\nuser: {password: §}\n"), // with findings and fixes
				saved,
			} {
				e.Check(name, text)
				askAboutText(t, e, name, text)
			}
		}
		return e.Heard()
	}
	if text := heard(); len(p.shownIn(text)) > 0 || !strings.Contains(text, "masked") {
		t.Errorf("lsp shows %q, or masks nothing:\n%s", p.shownIn(text), text)
	}
	if len(names) == 0 || len(p.shownIn(heard("--show-secrets"))) == 0 {
		t.Error("not even --show-secrets has lsp show a secret")
	}
}

func askAboutText(t *testing.T, e *testenv.Editor, name, text string) {
	for i, line := range strings.Split(text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " -"))
		for _, column := range []int{indent, len(line)} {
			for _, method := range []string{"hover", "definition", "references", "codeAction"} {
				e.Ask("textDocument/"+method, e.At(name, i, column))
			}
		}
		for _, item := range testenv.Decode[[]json.RawMessage](t, e.Ask("textDocument/completion", e.At(name, i, indent))) {
			e.Ask("completionItem/resolve", item)
		}
	}
}
