package output_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

type tree = map[string]any

func printed(width int, show func(*output.Page)) string {
	var out strings.Builder
	show(output.NewPage(&out, width))
	return out.String()
}

func masked[Part any](part Part) Part {
	return secret.Redact(new(secret.Collector).Freeze(), part).Report()
}

// awkward joins pieces that mean something to YAML or to a terminal.
func awkward(r *rand.Rand) string {
	pieces := []string{"a", "no", "On", "~", "null", "1", "0x", "e3", ".", "_", "-", "+", ":", " ", "#", "\n", "\t", "\r", "'", `"`, `\`, "*", "&", "!", "|", ">",
		"{", "[", ",", "---", "<<", "=", "2001-02-03", "inf", "東", "é", "\x1b[2J", "\u0085", "\u009b", "\u2028", "\u202e", "\ufeff", "\x00", "😀"}
	var text string
	for range r.IntN(5) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func randomValue(r *rand.Rand, depth int) any {
	switch choice := r.IntN(8); {
	case choice == 0 && depth > 0:
		list := []any{}
		for range r.IntN(3) {
			list = append(list, randomValue(r, depth-1))
		}
		return list
	case choice <= 2 && depth > 0:
		return randomTree(r, depth-1)
	case choice == 3:
		return []any{nil, true, 0.5, 2.5e7, 1e21, -1e-9}[r.IntN(6)]
	}
	return awkward(r)
}

func randomTree(r *rand.Rand, depth int) tree {
	made := tree{}
	for range r.IntN(5) {
		made[awkward(r)] = randomValue(r, depth)
	}
	return made
}

func checkSafe(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }) {
		t.Fatalf("a control character in %q", text)
	}
}

// The reader is Helm's.
func TestYAMLAndJSONReadBack(t *testing.T) {
	for seed := range rounds(5000) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := randomTree(r, 3)
		keys := values.FromPlain(want, diag.InFile(awkward(r))).Keys()
		asYAML := printed(0, func(p *output.Page) { p.AnnotatedYAML(want, keys) })
		asJSON := printed(0, func(p *output.Page) { output.PrintJSON(want, p) })
		var fromYAML, fromJSON tree
		if err := yaml.Unmarshal([]byte(asYAML), &fromYAML); err != nil || !cmp.Equal(want, fromYAML) {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, asYAML, cmp.Diff(want, fromYAML))
		}
		if err := json.Unmarshal([]byte(asJSON), &fromJSON); err != nil || !cmp.Equal(want, fromJSON) {
			t.Fatalf("seed %d: %v\n%s", seed, err, asJSON)
		}
		checkSafe(t, asYAML+asJSON)
	}
}

func TestTablesFitATerminalAndAreWholeInAPipe(t *testing.T) {
	for seed := range rounds(500) {
		r := rand.New(rand.NewPCG(seed, 1))
		long := strings.Repeat("x", r.IntN(300))
		keys := values.FromPlain(tree{"key" + awkward(r): awkward(r), "long": "v" + long}, diag.InFile(strings.Repeat("f", r.IntN(90))+awkward(r))).Keys()
		if pipe := printed(0, func(p *output.Page) { p.KeyTable(masked(keys)) }); !strings.Contains(pipe, long) || strings.Count(pipe, "\n") != 3 {
			t.Fatalf("seed %d:\n%s", seed, pipe)
		}
		width := 60 + r.IntN(120)
		text := printed(width, func(p *output.Page) { p.KeyTable(masked(keys)) })
		checkSafe(t, text)
		for line := range strings.Lines(text) {
			if runewidth.StringWidth(line) > width {
				t.Fatalf("seed %d: wider than %d:\n%s", seed, width, text)
			}
		}
	}
}

func TestATableCutsTheValueAndNotItsPlace(t *testing.T) {
	for width := 40; width < 200; width++ {
		table := output.Table{Columns: []output.Column{{Title: "KEY"}, {Title: "a", Elastic: true}, {Title: "b", Elastic: true}}}
		long := strings.Repeat("x", 90)
		table.Add(output.Cell{Text: "key"}, output.Cell{Text: long, Tail: " (values/staging.yaml:12)"}, output.Cell{Text: long, Tail: " (values/prod.yaml:7)"})
		text := printed(width, func(p *output.Page) { p.Table(table) })
		tooWide := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return runewidth.StringWidth(line) > width })
		if tooWide || !strings.Contains(text, "(values/staging.yaml:12)") || !strings.Contains(text, "(values/prod.yaml:7)") {
			t.Fatalf("at %d columns:\n%s", width, text)
		}
	}
}

func TestMaskedYAMLDoesNotLoad(t *testing.T) {
	for _, text := range []string{
		"password: hidden\n",
		"password: \"hid\n  den hidden\"\nnext: 1\n",
		"password: |\n  hidden\n  # hidden\nnext: 1\n",
		"db: {user: me, password: hidden, token: hidden}\n",
		"env:\n- name: API_TOKEN\n  value: hidden\n",
		"kind: Secret\ndata:\n  a: hidden\n",
		"url: redis://:hidden@cache # was hidden\n",
		"password: [hidden\n",
	} {
		got := printed(0, func(p *output.Page) { p.Document(masked(output.NewDocument(text, map[int]string{1: "note"}))) })
		if strings.Contains(got, "hid") || yaml.Unmarshal([]byte(got), new(tree)) == nil {
			t.Errorf("%q gives:\n%s", text, got)
		}
	}
}

func TestMaskedDiffShowsThatAValueChanged(t *testing.T) {
	got := printed(0, func(p *output.Page) {
		p.TreeDiff(masked(output.NewTreeDiff("a", "b", tree{"password": "old", "token": "same"}, tree{"password": "new", "token": "same"})))
	})
	if want := "--- a\n+++ b\n@@ -1,2 +1,2 @@\n-password: *masked\n+password: *masked  # changed\n token: *masked\n"; got != want {
		t.Error(got)
	}
}

func TestUsersTextStaysTextInCI(t *testing.T) {
	findings := diag.List{diag.Errorf(diag.InFile("my a,b:c.yaml").At(2, 3), "100%% {0}\n::error::forged").Under("rule", "")}
	github := printed(0, func(p *output.Page) { p.GitHub(findings) })
	if want := "::error file=my a%2Cb%3Ac.yaml,line=2,col=3,title=rule::100%25 {0}%0A::error::forged\n"; github != want {
		t.Error(github)
	}
	sarif := printed(0, func(p *output.Page) { p.SARIF("tool", nil, findings) })
	if !strings.Contains(sarif, `"uri": "./my%20a,b:c.yaml"`) || !strings.Contains(sarif, `100% {{0}}\n`) {
		t.Error(sarif)
	}
}

// rounds is how often a property is tried: a tenth as often under -short.
func rounds(full uint64) uint64 {
	if testing.Short() {
		return full / 10
	}
	return full
}

func TestManyNotesAboutOneLineAreToldOnce(t *testing.T) {
	at := diag.InFile("set.yaml").At(7, 3)
	for _, c := range []struct {
		name     string
		make     func(diag.Origin, string, ...any) *diag.Finding
		clusters []string
		want     string
	}{
		{"two notes", diag.Infof, []string{"a", "b"}, "set.yaml:7:3: info: no a\nset.yaml:7:3: info: no b\n"},
		{"three notes", diag.Infof, []string{"a", "b", "c"}, "set.yaml:7:3: info: no a (and 2 more like it at this line)\n"},
		{"errors", diag.Errorf, []string{"a", "b", "c"}, "set.yaml:7:3: no a\nset.yaml:7:3: no b\nset.yaml:7:3: no c\n"},
	} {
		var findings diag.List
		for _, cluster := range c.clusters {
			findings.Add(c.make(at, "no %s", cluster))
		}
		if got := printed(100, func(p *output.Page) { p.Findings(findings) }); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
