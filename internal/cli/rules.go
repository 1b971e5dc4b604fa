package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/ruletext"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// AddCommands adds the commands of one task, which the help lists under its title.
func AddCommands(root *cobra.Command, task string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: task, Title: task + ":"})
	for _, command := range commands {
		command.GroupID = task
		root.AddCommand(command)
	}
}

// allRules is the topic that lists the rules.
const allRules = "rules"

// AddHelp adds a help command that explains rules too. Where a name is repeated, the first counts.
func (a *App) AddHelp(root *cobra.Command, lists ...[]diag.Rule) {
	rules := slices.Concat(lists...)
	slices.SortStableFunc(rules, func(a, b diag.Rule) int { return strings.Compare(a.Name, b.Name) })
	rules = slices.CompactFunc(rules, func(a, b diag.Rule) bool { return a.Name == b.Name })
	topics := func() []string { return slices.Concat(diag.RuleNames(rules), []string{allRules}, commandNames(root)) }
	root.SetHelpCommand(&cobra.Command{
		Use:   "help [COMMAND | RULE]",
		Short: `Explain a command or a rule; "help rules" lists the rules`,
		ValidArgsFunction: func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			isOther := func(topic string) bool { return !strings.HasPrefix(topic, typed) }
			return slices.DeleteFunc(topics(), isOther), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if cmd, _, err := root.Find(args); err == nil {
				cmd.InitDefaultHelpFlag()
				return cmd.Help()
			}
			name := args[0]
			if name == allRules {
				return Print(a, "", ruleHelp{Rules: rules})
			}
			help := ruleHelp{Rules: []diag.Rule{{Name: name}}, Markdown: ruletext.Rule(name)}
			if i := slices.Index(diag.RuleNames(rules), name); i >= 0 {
				help.Rules[0] = rules[i]
			} else if help.Markdown == "" {
				return diag.Errorf(diag.Origin{}, "there is no command or rule %s", name).
					Fix("%s help %s lists the rules", root.DisplayName(), allRules).Suggest(name, topics())
			}
			return Print(a, "", help)
		},
	})
	a.Page("help")
}

// ruleHelp is a list of rules, or one rule with the manual's text on it.
type ruleHelp struct {
	Rules    []diag.Rule `secret:"none"`
	Markdown string      `secret:"none"`
}

func (ruleHelp) Formats() []output.Format[ruleHelp] {
	return []output.Format[ruleHelp]{{Name: "text", Print: ruleHelp.text}}
}

var (
	markdownBlock = regexp.MustCompile("(?ms)^```.*?^```$|^[^\n].*?(?:\n\n|\\z)")
	markdownLink  = regexp.MustCompile(`\[([^\]]+)\]\([^)]+\)`)
	// checkScript is what the examples of the lint rules call.
	checkScript = regexp.MustCompile(`(?m)^\$ .*\bcheck\b`)
)

func (h ruleHelp) text(p *output.Page) {
	for _, rule := range h.Rules {
		p.Prose("    ", output.Cell{Text: rule.Name, Style: output.Bold},
			output.Cell{Text: strings.TrimSuffix(": "+rule.Finds, ": ")})
	}
	for _, block := range markdownBlock.FindAllString(h.Markdown, -1) {
		p.Blank()
		printMarkdown(p, strings.TrimSpace(block))
	}
	if checkScript.MatchString(h.Markdown) {
		p.Blank()
		p.Linef(output.Faint, "check stands for helm valtrace lint CHART -f -, on a small example chart.")
	}
}

// printMarkdown prints an example, a table, a list or a paragraph. A link leaves only its words.
func printMarkdown(p *output.Page, block string) {
	if strings.HasPrefix(block, "```") {
		lines := strings.Split(block, "\n")
		if _, file, isFile := strings.Cut(lines[0], " file="); isFile {
			p.Linef(output.Faint, "  # %s", file)
		}
		for _, line := range lines[1 : len(lines)-1] {
			p.Linef(output.Plain, "  %s", line)
		}
		return
	}
	block = strings.ReplaceAll(markdownLink.ReplaceAllString(block, "$1"), "`", "")
	switch {
	case strings.HasPrefix(block, "|"):
		rows := ruletext.Table(block)
		for _, cells := range rows[1:] {
			p.Linef(output.Plain, "  %s", cells[0])
			for i := 1; i < min(len(cells), len(rows[0])); i++ {
				p.Linef(output.Plain, "    %s: %s", rows[0][i], cells[i])
			}
		}
		return
	case p.Width() > 0 && !strings.HasPrefix(block, "- "):
		block = strings.ReplaceAll(block, "\n", " ")
	}
	for line := range strings.SplitSeq(block, "\n") {
		p.Linef(output.Plain, "%s", line)
	}
}
