package cmd

import (
	"context"
	"slices"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// This file has the commands that need no cluster, as they run with -R or --all-envs.

func (c *config) validateMany(ctx context.Context, format cli.Format) error {
	s, apps, err := c.loadSelected(ctx)
	if err != nil {
		return err
	}
	stop := c.app.Progress("Building")
	report, err := monorepo.Validate(ctx, s, apps)
	stop()
	if err != nil {
		return err
	}
	return cli.Verdict(cli.Print(c.app, format, report), report.Findings.Err() == nil)
}

func (c *config) buildMany(ctx context.Context) error {
	s, apps, err := c.builtAll(ctx)
	if err != nil {
		return err
	}
	// A part of the objects must not pass for all of them, as it would with kubectl apply --prune.
	findings := slices.Concat(s.Findings, apps.Findings(), apps.Conflicts(""), s.Link(apps))
	if err := c.warnOrStop(findings, "nothing was built"); err != nil {
		return err
	}
	for _, line := range monorepo.SkippedLines(s.Skipped) {
		c.app.Sayf(output.Yellow, "%s", line)
	}
	return c.app.Product(apps.Stream())
}

func (o *renderOptions) runMany(ctx context.Context) error {
	s, err := o.selection()
	if err == nil {
		err = s.RequireEnv()
	}
	if err != nil {
		return err
	}
	apps, err := o.loadAll(ctx, s.Targets)
	if err != nil {
		return err
	}
	stop := o.app.Progress("Building")
	rendering, err := monorepo.PlanRender(ctx, s, apps, workspaceOf(o.app), monorepo.RenderOptions{
		Options: o.Options, Dir: o.dir, AppsOnly: o.appsOnly, Flux: o.flux,
	})
	stop()
	if err != nil {
		return err
	}
	if err := o.warnOrStop(rendering.Findings, "no file was changed"); err != nil {
		return err
	}
	var written diag.List
	if !o.Check {
		o.app.Finish(func() { written = rendering.Write(ctx) })
	}
	if err := o.warnOrStop(written, "the render stopped midway; the same command will finish it"); err != nil {
		return err
	}
	report := rendering.Report(&o.app.Secrets)
	return cli.Verdict(cli.Print(o.app, o.format, report), !o.Check || !report.Stale)
}
