package output_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// obeyed follows the runner's ActionCommand class, for a command of any name.
var obeyed = regexp.MustCompile(`(?m)^[\t\p{Z}]*::[^ \n].*::|##(vso)?\[`)

func product(t *testing.T, text string) func(*output.Page) {
	return func(p *output.Page) {
		if err := p.Stream().Product(text); err != nil {
			t.Error(err)
		}
	}
}

func commandIn(text string) string {
	return obeyed.FindString(strings.NewReplacer("\r", "\n", "\u200d", "", "\ufe0f", "").Replace(text))
}

func commandLike(r *rand.Rand) string {
	pieces := []string{"::error::x", "##[error]x", "##vso[task.x]", ":", "::", "#", "[", " ", "\n", "\n", "\r", "\u00a0",
		"\u200d", "\ufe0f", "a", `\`, `"`, "'"}
	var text string
	for range 1 + r.IntN(5) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func TestNoValueStartsAWorkflowCommand(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range rounds(2000) {
		text := commandLike(r)
		want := tree{commandLike(r): []any{text}, "text": text}
		document, err := yaml.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		check := func(format string, show func(*output.Page)) string {
			out := printed(0, show)
			if found := commandIn(out); found != "" {
				t.Fatalf("%s: %q in:\n%s", format, found, out)
			}
			return out
		}
		for format, show := range map[string]func(*output.Page){
			"JSON":    func(p *output.Page) { output.PrintJSON(want, p) },
			"values":  func(p *output.Page) { p.AnnotatedYAML(masked(want), nil) },
			"product": product(t, string(document)),
			"manifests": func(p *output.Page) {
				p.Document(masked(output.NewDocument(strings.TrimSuffix(string(document), "\n"), map[int]string{1: text})))
			},
		} {
			var got tree
			out, read := check(format, show), func(data []byte, to any) error { return yaml.Unmarshal(data, to) }
			if format == "JSON" {
				read = json.Unmarshal
			}
			if err := read([]byte(out), &got); err != nil || !cmp.Equal(want, got) {
				t.Fatalf("%s: %q reads as %q (%v):\n%s", format, want, got, err, out)
			}
		}
		check("text", func(p *output.Page) {
			p.Linef(output.Plain, "%s", text)
			p.Table(output.Table{Columns: []output.Column{{Title: "KEY"}}, Rows: [][]output.Cell{{{Text: text}}}})
			p.Findings(diag.List{diag.Errorf(diag.InFile(text), "%s", text).Fix("%s", text)})
			p.TreeDiff(masked(output.NewTreeDiff("a", "b", want, tree{"text": text, "z": 1})))
			p.TextDiff(masked(output.NewTextDiff(text+"\na\n", text+"\nb\n")))
		})
		github := printed(0, func(p *output.Page) { p.GitHub(diag.List{diag.Errorf(diag.InFile(text), "%s", text)}) })
		if rest, ok := strings.CutPrefix(github, "::error "); !ok || commandIn("error "+rest) != "" {
			t.Fatalf("GitHub: %q", github)
		}
	}
}

func TestRequoting(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"no command": {"hosts:   |\n  ::1 localhost\n---\n# note\na: b\n", "hosts:   |\n  ::1 localhost\n---\n# note\na: b\n"},
		"block":      {"a: |\n  ::error::x\nb:\n- 1\n---\nc: d\n", "a: \"::error::x\\n\"\nb:\n- 1\n---\nc: d\n"},
		"folded":     {"a: one\n  ::error::x\n", "a: \"one ::error::x\"\n"},
		"brackets":   {"a: '##[error]x'\n", "a: \"##\\u005berror]x\"\n"},
	} {
		if got := printed(0, product(t, test.text)); got != test.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestNotesFollowRequotedLines(t *testing.T) {
	got := printed(0, func(p *output.Page) {
		p.Document(masked(output.NewDocument("a: |\n  x\n  ::error::x\nb: 1", map[int]string{4: "note"})))
	})
	if want := "a: \"x\\n::error::x\\n\"\nb: 1  # note\n"; got != want {
		t.Error(got)
	}
}

func TestAnnotationsStayWithinGitHubsLimit(t *testing.T) {
	for warnings, more := range map[int]string{10: "", 11: "2 more", 25: "16 more"} {
		findings := diag.List{diag.Errorf(diag.InFile("z.yaml"), "the error")}
		for line := warnings; line > 0; line-- {
			findings.Add(diag.Warnf(diag.InFile("a.yaml").At(line, 1), "a slip"))
		}
		got := printed(0, func(p *output.Page) { p.GitHub(findings) })
		if strings.Count(got, "::warning ") != 10 || strings.Count(got, "::error ") != 1 ||
			strings.Count(got, "a slip") != warnings || strings.Contains(got, more+" are in the log") != (more != "") {
			t.Errorf("with %d warnings:\n%s", warnings, got)
		}
	}
}
