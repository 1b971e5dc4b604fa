package cmd

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/overlay"
	"kustz-valtrace/shared/diag"
)

const (
	rootOnly     = "LoadRestrictionsRootOnly"
	unrestricted = "LoadRestrictionsNone"
)

// addOverlay adds -k to a command that has the config flags. Of its other flags, only those named go with -k.
// The overlay has no Dir unless -k is given.
func addOverlay(app *cli.App, cmd *cobra.Command, names ...string) *overlay.Overlay {
	o, restrictor := &overlay.Overlay{Secrets: &app.Secrets}, rootOnly
	own := []string{"kustomize", "load-restrictor", "offline"}
	cli.Group(cmd, "Kustomize Flags", func() {
		cmd.Flags().StringVarP(&o.Dir, own[0], "k", "", "work on the kustomization in this `folder`")
		cli.Choice(cmd, cmd.Flags(), &restrictor, own[1], "", "with -k, as in kustomize", rootOnly, unrestricted)
		cmd.Flags().BoolVar(&o.Offline, own[2], false, "with -k, take remote bases only from the cache")
	})
	cli.Complete(cmd, own[0], cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	checkConfig := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		var findings diag.List
		refuse := func(message, fix string) { findings.Add(diag.Errorf(diag.Origin{}, "%s", message).Fix("%s", fix)) }
		cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
			switch isOwn := slices.Contains(own, flag.Name); {
			case !flag.Changed || flag.Name == "output":
			case flag.Name == own[0] && o.Dir == "":
				refuse("-k is empty", "write -k . for the current folder; a shell variable may be unset")
			case isOwn && o.Dir == "":
				refuse("--"+flag.Name+" needs -k", "add -k and the folder of a kustomization")
			case !isOwn && o.Dir != "" && !slices.Contains(names, flag.Name):
				refuse("--"+flag.Name+" does not go with -k", "leave one of the two out")
			}
		})
		o.Unrestricted = restrictor == unrestricted
		findings.Add(checkConfig(cmd, args))
		return findings.Err()
	}
	return o
}
