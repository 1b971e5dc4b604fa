package cmd

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/basediff"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/workspace"
)

// checkMode refuses the flags that mean something only with --base, or only without it.
func (o *diffOptions) checkMode(cmd *cobra.Command) error {
	if o.base != "" {
		for _, name := range []string{"against-env", "brief", "take-over"} {
			if cmd.Flags().Changed(name) {
				return diag.Errorf(diag.Origin{}, "--%s does not go with --base", name).Fix("leave one of the two out")
			}
		}
		return nil
	}
	needsBase := func(flag string) error {
		return diag.Errorf(diag.Origin{}, "%s needs --base", flag).Fix("add --base main to compare with that branch")
	}
	switch {
	case o.overlay.Dir != "":
		return needsBase("-k")
	case o.all:
		return needsBase("--all")
	case o.failOn != "":
		return needsBase("--fail-on")
	case len(o.accept) > 0:
		return needsBase("--accept-risk")
	case o.allEnvs:
		return needsBase("--all-envs")
	case o.format != "text" && o.format != "json":
		return needsBase("-o " + string(o.format))
	}
	return nil
}

// runBase takes every app beneath the current folder unless named is set, and every environment without --env.
func (o *diffOptions) runBase(ctx context.Context, named bool) error {
	scope := o.scope()
	scope.AllEnvs = o.Env == ""
	if !named {
		scope.Root = cmp.Or(scope.Root, ".")
	}
	stop := o.app.Progress("Comparing with " + o.base)
	var report review.Report
	var err error
	if o.overlay.Dir != "" {
		report, err = o.overlay.Diff(ctx, o.base)
	} else {
		report, err = basediff.Compare(ctx, o.base, scope, &o.app.Secrets)
	}
	stop()
	if err != nil {
		return err
	}
	report.All, report.Plugin = o.all, "kubectl kustz"
	if review.HasLinks(string(o.format)) {
		top, _ := workspace.GitRoot(ctx, cmp.Or(o.overlay.Dir, scope.Root, filepath.Dir(cmp.Or(scope.Files...))))
		if today, err := workspace.Rooted(top); err == nil {
			report.Link(ctx, today, o.base)
		}
	}
	report.Accept(o.accept)
	if err := cli.Print(o.app, o.format, report); err != nil {
		return err
	}
	if basediff.Failed(report) {
		return diag.Errorf(diag.Origin{}, "not every app could be built, so the report is not complete")
	}
	if o.failOn != "" {
		return cli.Verdict(nil, !report.Reaches(o.failOn))
	}
	return cli.Verdict(nil, !basediff.Differs(report))
}

func (o *diffOptions) runMany(ctx context.Context) error {
	compareMany := o.manyWithCluster
	if o.against != "" {
		compareMany = o.manyWithEnvironment
	}
	report, findings, err := compareMany(ctx)
	if err != nil {
		return err
	}
	report.Brief = o.brief
	err = cli.Print(o.app, o.format, report)
	state := "the comparison is not complete"
	if failed := report.Failed(); failed != nil {
		state = "these apps were not compared: " + strings.Join(failed, ", ")
	}
	return cli.Verdict(cmp.Or(err, o.warnOrStop(findings, state)), !report.Differs())
}

func (o *diffOptions) manyWithEnvironment(ctx context.Context) (r monorepo.DiffReport, _ diag.List, _ error) {
	s, err := o.selection()
	if err == nil {
		err = s.Require(workspaceOf(o.app), o.against)
	}
	if err != nil {
		return r, nil, err
	}
	others := lists.Map(s.Targets, func(t monorepo.Target) monorepo.Target { return s.Target(t.Config, o.against) })
	both, err := o.loadAll(ctx, slices.Concat(s.Targets, others))
	if err != nil {
		return r, nil, err
	}
	defer o.app.Progress("Building")()
	compared, err := monorepo.DiffEnvironments(ctx, both[len(s.Targets):], both[:len(s.Targets)])
	return monorepo.DiffReport{Apps: compared, Skipped: s.Skipped}, append(s.Findings, both.Findings()...), err
}

func (o *diffOptions) manyWithCluster(ctx context.Context) (r monorepo.DiffReport, _ diag.List, _ error) {
	s, apps, err := o.builtAll(ctx)
	if err != nil {
		return r, nil, err
	}
	client, err := o.connection.connect(apps.Specs()...)
	if err != nil {
		return r, nil, err
	}
	conflicts := append(apps.Conflicts(client.Namespace), s.Link(apps)...)
	defer o.app.Progress("Asking the cluster")()
	plans, err := monorepo.Plan(ctx, client, apps, o.plan)
	if err != nil {
		return r, nil, err
	}
	r = monorepo.DiffReport{Apps: plans.Diff(), Skipped: s.Skipped}
	return r, slices.Concat(s.Findings, apps.Findings(), conflicts, client.Warnings()), nil
}
