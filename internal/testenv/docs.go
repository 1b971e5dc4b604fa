package testenv

import (
	"fmt"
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
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}(Z|[-+][\d:]{5})|\d+[\dms]* ago *`)
	exitNote  = regexp.MustCompile(` +# exits \d+$`)
	ellipsis  = regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`) // as regexp.QuoteMeta spells it
)

// Docs runs the examples of a Markdown file in dir, in order, and fails where they print something else.
//
// A console block holds "$ command" lines, each followed by what it prints on both streams; a line "..." stands for
// one or more lines. A command must succeed, unless it ends in a comment such as "# exits 1". A block marked
// "yaml file=NAME" is saved as that file. UPDATE=1 rewrites the output and the comments that no longer match.
func (s *Sandbox) Docs(t *testing.T, markdown, dir string) {
	t.Helper()
	text := ReadFile(t, markdown)
	commands := 0
	updated := fenced.ReplaceAllStringFunc(text, func(block string) string {
		parts := fenced.FindStringSubmatch(block)
		if _, name, isFile := strings.Cut(parts[1], " file="); isFile {
			WriteFile(t, filepath.Join(dir, name), parts[2])
			return block
		}
		outputs := prompt.Split(parts[2], -1)
		block = "```console\n" + outputs[0]
		for i, command := range prompt.FindAllStringSubmatch(parts[2], -1) {
			block += s.example(t, dir, command[1], outputs[i+1])
			commands++
		}
		return block + "```"
	})
	if commands == 0 {
		t.Errorf("%s has no example", markdown)
	}
	if updated != text {
		WriteFile(t, markdown, updated)
	}
}

// example runs one command, and returns it with its output, as the page should show them.
func (s *Sandbox) example(t *testing.T, dir, command, shown string) string {
	t.Helper()
	cmd := s.Command("sh", "-c", command)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatalf("$ %s\n%v", command, err)
	}
	code := cmd.ProcessState.ExitCode()
	noted := exitNote.ReplaceAllLiteralString(command, "")
	if code != 0 {
		noted += fmt.Sprintf("  # exits %d", code)
	}
	want := strings.TrimRight(shown, "\n")
	got := strings.TrimRight(string(output), "\n")
	if os.Getenv("UPDATE") == "1" {
		if !matches(want, got) {
			shown = strings.TrimPrefix(got+"\n", "\n") + strings.TrimPrefix(shown[len(want):], "\n")
		}
		return "$ " + noted + "\n" + shown
	}
	if noted != command {
		t.Errorf("$ %s\nexits with %d, so the page should say:\n$ %s", command, code, noted)
	}
	if !matches(want, got) {
		t.Errorf("$ %s\nprints:\n%s\nand the page says:\n%s", command, got, want)
	}
	return "$ " + command + "\n" + shown
}

func matches(page, output string) bool {
	pattern := ellipsis.ReplaceAllLiteralString(regexp.QuoteMeta(timeless(page)+"\n"), `(?:.*\n)+`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(timeless(output) + "\n")
}

func timeless(text string) string { return timestamp.ReplaceAllLiteralString(text, "TIME") }
