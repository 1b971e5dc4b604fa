package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/feature/promote"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

type promoteOptions struct {
	*config
	from   string
	dryRun bool
	format cli.Format
}

func newPromote(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "promote",
		Short: "Write the images of one environment into the file of another",
		Long: `Give each container in the environment --env the image that it has in
--from-env. Only that environment's own file is edited, and only its images:
comments, quotes and line ends stay. No cluster is asked or changed.

The exit code is 1 if an image that a resource or a patch sets still differs.`,
		Example: `  kubectl kustz promote --from-env staging --env prod
  kubectl kustz promote -R apps --from-env staging --env prod --dry-run`,
	}
	o := &promoteOptions{config: addLayers(app, cmd)}
	o.addRecursive(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.from, "from-env", "", "take the images of the environment `NAME`")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the images, and change nothing")
	flags.Lookup("set").Hidden = true
	cli.Complete(cmd, "from-env", o.completeEnv)
	cli.OutputFlag[promote.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) }
	return cmd
}

func (o *promoteOptions) run(ctx context.Context) error {
	s, err := o.promoted()
	if err != nil {
		return err
	}
	stop := o.app.Progress("Reading the apps")
	promotion, err := promote.Plan(ctx, s, o.from, workspaceOf(o.app), &o.app.Secrets)
	stop()
	if err := o.warnOrStop(slices.Concat(s.Findings, diag.From(err)), "no file was changed"); err != nil {
		return err
	}
	if !o.dryRun {
		o.app.Finish(func() { err = atomicfile.WriteContext(ctx, promotion.Files...) })
	}
	if err != nil {
		return err
	}
	promotion.Report.DryRun = o.dryRun
	return cli.Verdict(cli.Print(o.app, o.format, promotion.Report), !promotion.Report.Incomplete)
}

// promoted selects the apps that are in both environments.
func (o *promoteOptions) promoted() (*monorepo.Selection, error) {
	switch {
	case o.from == "" || o.Env == "" || o.from == o.Env:
		return nil, diag.Errorf(diag.Origin{}, "promote takes two environments").
			Fix("write --from-env staging --env prod, say; a shell variable may be unset")
	case o.Sets != nil:
		return nil, diag.Errorf(diag.Origin{}, "promote copies what the files say, and takes no --set").Fix("leave it out")
	}
	if err := spec.CheckEnvName(o.from); err != nil {
		return nil, err
	}
	s, err := o.selection()
	if err != nil {
		return nil, err
	}
	return s, s.Require(workspaceOf(o.app), o.from)
}
