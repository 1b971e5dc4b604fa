package manual_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
)

const referenceIntro = `# Commands

` + "`make docs` writes this page from `--help`" + `. Flags that several commands share come in groups.
Each group is listed once, after the commands of its plugin, and each command names the groups that it takes.
`

var flagGroup = regexp.MustCompile(`\n(\w+ Flags):\n((?: .*\n)+)`)

func TestDocsCommandReference(t *testing.T) {
	s := newUser(t)
	page := referenceIntro + reference(t, s, "helm-valtrace") + reference(t, s, "kubectl-kustz")
	isGenerated(t, "commands.md", page)
}

func TestDocsFieldReference(t *testing.T) {
	const intro = "# The fields of kustz.yml\n\n`make docs` writes this page from `kubectl kustz default`. " +
		"[The format](kustz-yml.md) has the rules behind the fields.\n\n"
	isGenerated(t, "fields.md", intro+"```yaml\n"+newUser(t).Run("kubectl-kustz", "default")+"```\n")
}

func isGenerated(t *testing.T, name, page string) {
	t.Helper()
	path := testenv.Path("docs", "reference", name)
	if os.Getenv("UPDATE") == "1" {
		testenv.WriteFile(t, path, page)
	}
	if diff := cmp.Diff(testenv.ReadFile(t, path), page); diff != "" {
		t.Errorf("run make docs (-page +help):\n%s", diff)
	}
}

func reference(t *testing.T, s *testenv.Sandbox, plugin string) string {
	t.Helper()
	typed := strings.Replace(plugin, "-", " ", 1)
	overview, _, _ := strings.Cut(s.Run(plugin, "--help"), "\nFlags:")
	page := "\n## " + typed + "\n\n```\n" + overview + "```\n"
	var groups []string
	flags := map[string]string{}
	commands, _, _ := strings.Cut(s.Run(plugin, "__complete", ""), "\n:")
	for line := range strings.Lines(commands) {
		name := strings.Fields(line)[0]
		if name == "help" || name == "completion" {
			continue
		}
		help := s.Run(plugin, name, "--help")
		if !strings.Contains(help, "Examples:\n  ") {
			t.Errorf("%s %s has no example", typed, name)
		}
		var links []string
		for _, group := range flagGroup.FindAllStringSubmatch(help, -1) {
			title := group[1]
			if !slices.Contains(groups, title) {
				groups, flags[title] = append(groups, title), group[2]
			}
			// A command may hide a flag that makes no sense for it.
			isKnown := func(word string) bool { return strings.Contains(flags[title], word) }
			if slices.ContainsFunc(strings.Fields(group[2]), func(word string) bool { return !isKnown(word) }) {
				t.Errorf("the %s of %s differ from those of another command", title, name)
			}
			anchor := strings.ToLower(strings.ReplaceAll(title+" of "+typed, " ", "-"))
			links = append(links, "["+strings.ToLower(strings.TrimSuffix(title, " Flags"))+"](#"+anchor+")")
		}
		page += "\n### " + typed + " " + name + "\n\n```\n" + flagGroup.ReplaceAllString(help, "") + "```\n"
		page += "\nShared flags: " + strings.Join(links, ", ") + ".\n"
	}
	for _, title := range groups {
		page += "\n### " + strings.Replace(title, "Flags", "flags", 1) + " of " + typed + "\n\n```\n" + flags[title] + "```\n"
	}
	return page
}
