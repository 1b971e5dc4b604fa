package cmd

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/shared/diag"
)

type renderOptions struct {
	*config
	bundle.Options
	dir      string
	appsOnly bool
	flux     bool
	format   cli.Format
}

func newRender(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Write the objects and a kustomization.yml",
		Long: `Write a folder that kubectl apply -k, Argo CD or Flux can use without this
plugin. The folder is the current one, or rendered/NAME with --env NAME.

A folder is written whole or not at all. A file is replaced or removed only if
render wrote it and nobody has edited it since. A Secret's data, and values from
files that git ignores, stay out of a folder that gets committed.

With -R each app gets such a folder beside its kustz.yml. Each environment also
gets one kustomization that lists all its apps, in FOLDER/rendered/NAME. That keeps
the order of needs for Argo CD. For Flux, --flux puts a folder flux into it.`,
		Example: `  kubectl kustz render
  kubectl kustz render --env prod           # into rendered/prod
  kubectl kustz render --env prod --check   # in CI: is the commit up to date?
  kubectl kustz render -R apps --all-envs`,
	}
	o := &renderOptions{config: addConfig(app, cmd)}
	o.addRecursive(cmd)
	o.addAllEnvs(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.appsOnly, "apps-only", false, "with -R, write no list of all the apps")
	flags.BoolVar(&o.flux, "flux", false, "with -R, add a Flux Kustomization for each app")
	flags.StringVar(&o.dir, "output-dir", "", "write into this `folder`")
	flags.BoolVar(&o.Check, "check", false, "write nothing; exit 1 with a diff if it is stale")
	flags.BoolVar(&o.Force, "force", false, "also replace edited files, and those of others")
	flags.BoolVar(&o.IncludeSecrets, "include-secrets", false, "also write secrets, and values from ignored files")
	cli.Complete(cmd, "output-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	cli.OutputFlag[bundle.Report](cmd, &o.format)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) }
	return cmd
}

func (o *renderOptions) run(ctx context.Context) error {
	if o.flux && (o.roots == nil || o.appsOnly) {
		return diag.Errorf(diag.Origin{}, "--flux adds to the list of all apps").Fix("give it -R, and no --apps-only")
	}
	if o.isMany() {
		return o.runMany(ctx)
	}
	o.keepEncrypted = true
	p, _, err := o.built(ctx) // a folder that does not build is not written
	if err != nil {
		return err
	}
	b, secretWarnings := p.Folder(ctx, filepath.Clean(cmp.Or(o.dir, bundle.DefaultDir(o.Env))), o.Options)
	if err := secretWarnings.Err(); err != nil {
		return err
	}
	plan, warnings, err := o.renderLocked(ctx, b)
	if err != nil {
		return err
	}
	failsCheck := o.Check && plan.Stale()
	if failsCheck {
		p.Inputs.LearnFiles(&o.app.Secrets)
		plan.LearnOldFiles(&o.app.Secrets)
	}
	o.app.Warn(append(secretWarnings, warnings...)...)
	return cli.Verdict(cli.Print(o.app, o.format, plan.Report(o.Check)), !failsCheck)
}

func (o *renderOptions) renderLocked(
	ctx context.Context, b *bundle.Bundle,
) (plan *bundle.Plan, warnings diag.List, err error) {
	stop := o.app.Progress("Waiting for another render")
	unlock, err := b.Lock(ctx, !o.Check)
	stop()
	if err != nil {
		return nil, nil, err
	}
	o.app.Finish(func() {
		defer unlock()
		plan, warnings, err = b.Render(ctx, o.Options, &o.app.Files)
	})
	return plan, warnings, err
}
