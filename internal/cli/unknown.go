package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// unknownCommand rewords cobra's refusal of a command, whose suggestions are laid out with tabs.
func unknownCommand(root *cobra.Command, refusal error) error {
	var typed string
	if _, err := fmt.Sscanf(refusal.Error(), "unknown command %q", &typed); err != nil {
		return refusal
	}
	finding := diag.Errorf(diag.Origin{}, "unknown command %q for %q", typed, root.DisplayName()).
		Fix("see %s --help", root.DisplayName())
	if longer := root.SuggestionsFor(typed); len(longer) > 0 {
		finding.Fix("did you mean %s?", longer[0])
	}
	return finding.Suggest(typed, commandNames(root))
}

func commandNames(root *cobra.Command) []string {
	return lists.Map(lists.Filter(root.Commands(), (*cobra.Command).IsAvailableCommand), (*cobra.Command).Name)
}
