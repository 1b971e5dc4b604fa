package cli

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/shared/diag"
)

// FailOnFlag adds --fail-on, whose default is warning.
func FailOnFlag(cmd *cobra.Command, least *diag.Severity) {
	Choice(cmd, cmd.Flags(), least, "fail-on", "", "the least severity that exits 1",
		diag.Warning, diag.Error, diag.Info, diag.Never)
}

// AcceptRiskFlag adds --accept-risk, and completes the known rules.
func AcceptRiskFlag(cmd *cobra.Command, rules *[]string, known []string) {
	cmd.Flags().StringSliceVar(rules, "accept-risk", nil,
		"list what this `RULE` finds as accepted, and do not fail for it")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("accept-risk", cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp))
}
