package testenv

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(console|\\w+ file=\\S+)\n(.*?)^```$")
	// A command goes on after a backslash. What follows it, up to the next one, is its output.
	prompt    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}(Z|[-+][\d:]{5})`)
)

// Docs runs the examples of a Markdown file in dir, in order, and fails where they print something else.
//
// A console block holds "$ command" lines, each followed by what it prints on both streams; a line "..." stands for
// any lines. A block marked "yaml file=NAME" is saved as that file. UPDATE=1 rewrites output that no longer matches.
func (s *Sandbox) Docs(t *testing.T, markdown, dir string) {
	t.Helper()
	text, err := os.ReadFile(markdown)
	if err != nil {
		t.Fatal(err)
	}
	commands := 0
	updated := fenced.ReplaceAllStringFunc(string(text), func(block string) string {
		parts := fenced.FindStringSubmatch(block)
		if _, name, isFile := strings.Cut(parts[1], " file="); isFile {
			WriteFile(t, filepath.Join(dir, name), parts[2])
			return block
		}
		outputs := prompt.Split(parts[2], -1)
		block = "```console\n" + outputs[0]
		for i, command := range prompt.FindAllStringSubmatch(parts[2], -1) {
			block += command[0] + s.example(t, dir, command[1], outputs[i+1])
			commands++
		}
		return block + "```"
	})
	if commands == 0 {
		t.Errorf("%s has no example", markdown)
	}
	if updated != string(text) {
		WriteFile(t, markdown, updated)
	}
}

// example runs one command, and returns the output that the page should show.
func (s *Sandbox) example(t *testing.T, dir, command, shown string) string {
	t.Helper()
	cmd := s.Command("sh", "-c", command)
	cmd.Dir = dir
	output, _ := cmd.CombinedOutput() // examples show failures too
	want := strings.TrimRight(shown, "\n")
	pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(timeless(want)+"\n"), `(?:.*\n)*`)
	got := strings.TrimRight(string(output), "\n")
	switch {
	case regexp.MustCompile(`\A` + pattern + `\z`).MatchString(timeless(got) + "\n"):
	case os.Getenv("UPDATE") == "1":
		return strings.TrimPrefix(got+"\n", "\n") + strings.TrimPrefix(shown[len(want):], "\n")
	default:
		t.Errorf("$ %s\nprints:\n%s\nand the page says:\n%s", command, got, want)
	}
	return shown
}

func timeless(text string) string { return timestamp.ReplaceAllLiteralString(text, "TIME") }
