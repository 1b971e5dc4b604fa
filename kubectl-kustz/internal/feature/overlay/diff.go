package overlay

import (
	"cmp"
	"context"
	"path"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// side is the overlay in the base, or today.
type side struct {
	kustomize.Result
	// file is the name of its kustomization, or "" if it has none.
	file string
	err  error
}

// Diff reports what has changed since HEAD branched off from ref.
func (o Overlay) Diff(ctx context.Context, ref string) (review.Report, error) {
	report := review.Report{Base: ref, Apps: []review.App{}, Notes: []string{}}
	today, err := o.open(ctx)
	if err != nil {
		return report, err
	}
	sides, err := workspace.Compare(ctx, today, ref, o.Offline)
	if err != nil {
		return report, err
	}
	defer sides.Close()
	dir, reads := today.Name(o.Dir), &workspace.ReadSet{}
	var from, to side
	demand := kustomize.NewDemand(o.cache(), sides.Before)
	for again := true; again && err == nil; again = demand.Again() {
		err = workers.All(ctx,
			func() { from = o.buildSide(ctx, sides.Before.Recording(reads), demand.Before, dir) },
			func() { to = o.buildSide(ctx, sides.After.Recording(reads), demand.After, dir) })
	}
	if err != nil || from.file+to.file == "" {
		return report, cmp.Or(err, to.err)
	}
	files := account(&report, sides, reads, dir, slices.Concat(leftOut(to.Result), leftOut(from.Result)))
	app := o.compare(review.Builds{Sides: sides, Files: files, InBase: sides.BaseOrigin, Secrets: o.Secrets}, from, to)
	if app.ID = dir; app.HasNews() {
		report.Apps = append(report.Apps, app)
	} else {
		report.Untouched++
	}
	sides.ShareBase()
	return report, nil
}

func (o Overlay) buildSide(ctx context.Context, w *workspace.Workspace, remotes *kustomize.Remotes, dir string) side {
	builder := kustomize.Fetching(w, remotes)
	s := side{file: builder.FileIn(dir)}
	s.Result, s.err = o.build(ctx, builder, dir)
	for _, chart := range s.Charts { // Helm would read these
		names := append([]string{chart.ValuesFile, path.Join(chart.Home, chart.Name)}, chart.AdditionalValuesFiles...)
		for _, name := range names {
			if name != "" {
				w.List(path.Join(chart.Dir, name))
			}
		}
	}
	for _, plugin := range s.Programs { // any of its values may be a path
		plugin.Config.Each(func(node *values.Node) {
			if name := path.Join(plugin.Dir, node.Text); node.Text != "" && w.IsDir(name) {
				w.List(name)
			}
		})
	}
	return s
}

// account returns the changed files that the overlay reads. With a part left out, none of them is checked in full.
func account(
	report *review.Report, sides *workspace.Sides, reads *workspace.ReadSet, app string, missing diag.List,
) (files []string) {
	var unchecked []review.Unchecked
	for _, change := range sides.Changes {
		if !reads.Has(change.Name) && (change.Unseen == "" || !reads.Misses(sides.After, change.Name)) {
			report.Unused++
			continue
		}
		files = append(files, change.Name)
		if change.Unseen != "" {
			unchecked = append(unchecked, review.Unchecked{File: change.Name, Reason: change.Unseen, Fix: change.Fix})
		} else if len(missing) > 0 {
			unchecked = append(unchecked, review.Unchecked{File: change.Name, App: app, Reason: missing[0].Message})
		}
	}
	report.Unchecked, report.Findings = review.NotChecked(unchecked, nil)
	report.Findings = append(diag.List{}, report.Findings...)
	return files
}

func (o Overlay) compare(builds review.Builds, from, to side) review.App {
	app := review.NewApp(from.file != "", to.file != "")
	switch {
	case to.file != "" && to.err != nil:
		app.Failed, app.Findings = true, diag.From(to.err).Sorted()
	case from.file != "" && from.err != nil:
		app.Failed = true
		app.Notes = []string{"The overlay does not build in " + builds.Sides.Ref + ", so there is nothing to compare with."}
		for _, finding := range diag.From(from.err).Sorted() { // the change cannot mend the past
			app.Findings.Add(diag.Warnf(builds.InBase(finding.Origin), "%s", finding.Message).Under(finding.Rule, ""))
		}
	default:
		builds.From, builds.To = from.asBuild(), to.asBuild()
		builds.Fate = deploy.Under(deploy.AnyTool, builds.From != nil, builds.To != nil)
		app = builds.Compare()
	}
	return app
}

func (s side) asBuild() *review.Build {
	if s.file == "" {
		return nil
	}
	return &review.Build{Objects: s.Objects, Findings: kustomize.Check(s.Objects, s.Patches), Origin: diag.InFile(s.file)}
}
