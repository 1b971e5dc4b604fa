package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/diag"
)

func onTerminal(width int, show func(*Page)) string {
	var out strings.Builder
	show(&Page{out: &out, width: width})
	return out.String()
}

func TestProseWrapsAtWordEnds(t *testing.T) {
	for name, test := range map[string]struct {
		width      int
		text, want string
	}{
		"a pipe":       {0, "one two three four", "one two three four\n"},
		"a full line":  {13, "one two three four", "one two three\nfour\n"},
		"a long word":  {8, "see charts/shop/values.yaml:3 now", "see\ncharts/shop/values.yaml:3\nnow\n"},
		"an indent":    {12, "  one two three four", "  one two\n    three\n    four\n"},
		"a comment":    {12, "# one two three four", "# one two\n# three four\n"},
		"a command":    {20, "to fetch it, run git fetch origin main --depth 9", "to fetch it, run\ngit fetch origin main --depth 9\n"},
		"wide letters": {9, "東京 東京 東京", "東京 東京\n東京\n"},
		"an escape":    {20, "a \x1b[2J b", `a \x1b[2J b` + "\n"},
	} {
		if got := onTerminal(test.width, func(p *Page) { p.Linef(Plain, "%s", test.text) }); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWrappingStartsNoWorkflowCommand(t *testing.T) {
	got := onTerminal(10, func(p *Page) { p.Linef(Plain, "the value ::error::x") })
	if strings.Contains(got, "\n::error::") {
		t.Errorf("got %q", got)
	}
}

func TestFindingWrapsAndKeepsItsYAML(t *testing.T) {
	finding := diag.Errorf(diag.Origin{}, "the chart reads no such key").
		Under("unknown-key", "").
		Fix("move it under its parent:\nimage: {tag: a very long line of YAML}")
	want := `error: the chart reads
    no such key
    [unknown-key]
  fix: move it under
    its parent:
  | image: {tag: a very long line of YAML}
`
	if diff := cmp.Diff(want, onTerminal(22, func(p *Page) { p.Finding(finding) })); diff != "" {
		t.Error(diff)
	}
}

func TestTableWithTailsFolds(t *testing.T) {
	show := func(p *Page) {
		table := Table{Columns: []Column{{Title: "KEY"}}}
		row := []Cell{{Text: "server.autoscaling.minReplicas"}}
		for _, name := range []string{"dev", "test", "prod"} {
			table.Columns = append(table.Columns, Column{Title: name, Elastic: true})
			row = append(row, Cell{Text: "1", Tail: " (envs/" + name + "/values.yaml:3)"})
		}
		table.Add(row...)
		p.Table(table)
	}
	for width, want := range map[int]string{
		112: `KEY                             dev                       test                       prod
server.autoscaling.minReplicas  1                         1                          1
                                (envs/dev/values.yaml:3)  (envs/test/values.yaml:3)  (envs/prod/values.yaml:3)
`,
		102: `KEY                       dev                       test                      prod
server.autoscaling.       1                         1                         1
minReplicas               (envs/dev/values.yaml:3)  (envs/test/               (envs/prod/
                                                    values.yaml:3)            values.yaml:3)
`,
	} {
		if diff := cmp.Diff(want, onTerminal(width, show)); diff != "" {
			t.Errorf("%d columns: %s", width, diff)
		}
	}
}

func TestOnlyFilesOnDiskBecomeLinks(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a#b.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	l := &linker{dir: dir, host: "box", urls: map[string]string{}}
	got := l.link("nginx:1 \x1b[36ma#b.yaml:12\x1b[0m .:3")
	want := "nginx:1 \x1b[36m\x1b]8;;file://box" + filepath.ToSlash(dir) + "/a%23b.yaml#12\x1b\\a#b.yaml:12\x1b]8;;\x1b\\\x1b[0m .:3"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhichTerminalsHaveLinks(t *testing.T) {
	for _, test := range []struct {
		env  map[string]string
		want bool
	}{
		{map[string]string{"TERM": "xterm-256color"}, false},
		{map[string]string{"TERM_PROGRAM": "Apple_Terminal"}, false},
		{map[string]string{"VTE_VERSION": "4800"}, false},
		{map[string]string{"VTE_VERSION": "7600"}, true},
		{map[string]string{"TERM": "xterm-kitty"}, true},
		{map[string]string{"TERM": "xterm-kitty", "FORCE_HYPERLINK": "0"}, false},
		{map[string]string{"FORCE_HYPERLINK": "1"}, true},
	} {
		if got := hasLinks(func(name string) string { return test.env[name] }); got != test.want {
			t.Errorf("%v: got %v", test.env, got)
		}
	}
}

func TestOneLongKeyGoesOnInTheNextLine(t *testing.T) {
	show := func(p *Page) {
		table := Table{Columns: []Column{{Title: "KEY"}, {Title: "SET BY"}}}
		table.Add(Cell{Text: strings.Repeat("volumeClaimTemplate.", 5) + "size"}, Cell{Text: "prod.yaml:21"})
		p.Table(table)
	}
	want := `KEY                                                                                     SET BY
volumeClaimTemplate.volumeClaimTemplate.volumeClaimTemplate.volumeClaimTemplate.        prod.yaml:21
volumeClaimTemplate.size
`
	if diff := cmp.Diff(want, onTerminal(100, show)); diff != "" {
		t.Error(diff)
	}
}
