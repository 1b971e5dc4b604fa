package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/shared/lists"
)

const groupAnnotation = "group"

// Group puts the flags that add defines under a heading of their own in the help. It is for flags that several
// commands share, and that mean the same in all of them.
func Group(cmd *cobra.Command, title string, add func()) {
	earlier := map[string]bool{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { earlier[flag.Name] = true })
	add()
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !earlier[flag.Name] {
			_ = cmd.Flags().SetAnnotation(flag.Name, groupAnnotation, []string{title}) // the flag exists
		}
	})
}

func groupOf(flag *pflag.Flag) string { return strings.Join(flag.Annotations[groupAnnotation], "") }

// groupFlagsInHelp makes the help list a command's own flags first, and then each group.
func (a *App) groupFlagsInHelp(root *cobra.Command) {
	listCommands := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		if cmd.HasAvailableSubCommands() {
			return listCommands(cmd)
		}
		text := "Usage:\n  " + cmd.UseLine() + "\n"
		if cmd.HasExample() {
			text += "\nExamples:\n" + cmd.Example + "\n"
		}
		return a.Product(text + flagSections(cmd, a.stdout().Width()))
	})
}

func flagSections(cmd *cobra.Command, width int) string {
	titles := []string{"Flags"}
	sections := map[string]*pflag.FlagSet{"Global Flags": cmd.InheritedFlags()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		title := cmp.Or(groupOf(flag), "Flags")
		if sections[title] == nil {
			sections[title] = &pflag.FlagSet{}
		}
		titles = lists.AppendNew(titles, title)
		sections[title].AddFlag(flag)
	})
	var text strings.Builder
	for _, title := range append(titles, "Global Flags") {
		if flags := sections[title]; flags != nil && flags.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", title, flags.FlagUsagesWrapped(width))
		}
	}
	return text.String()
}
