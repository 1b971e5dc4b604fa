package monorepo

import (
	"context"
	"path/filepath"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// RenderOptions says what a render of many apps may do.
type RenderOptions struct {
	bundle.Options
	// Dir takes all the folders, in place of the apps' own.
	Dir string
	// AppsOnly leaves out the kustomization of each environment.
	AppsOnly bool
	// Flux adds to that kustomization a folder with a Flux Kustomization for each app.
	Flux bool
}

// Rendering is the folders of a run, compared with what is on disk.
type Rendering struct {
	// Findings holds the warnings, and the errors that forbid Write.
	Findings diag.List

	options RenderOptions
	files   *workspace.Workspace
	skipped []Label
	// apps holds a folder for each app, and indexes one for each environment.
	apps, indexes []*folder
}

type folder struct {
	// app is nil for an index.
	app    *App
	env    string
	bundle *bundle.Bundle
	plan   *bundle.Plan
}

// PlanRender builds every app and compares its folder, and writes nothing. The error is for an interruption.
func PlanRender(
	ctx context.Context, s *Selection, apps Apps, files *workspace.Workspace, options RenderOptions,
) (*Rendering, error) {
	r := &Rendering{options: options, files: files, skipped: s.Skipped, apps: make([]*folder, len(apps))}
	l := layout{root: s.Root, flux: options.Flux}
	if options.Dir != "" {
		l.out = filepath.Clean(options.Dir)
	}
	err := apps.Each(ctx, func(i int, app *App) error {
		r.apps[i] = &folder{app: app, env: app.Env}
		return r.planApp(ctx, r.apps[i], l)
	})
	if err != nil {
		return nil, err
	}
	r.Findings = slices.Concat(s.Findings, apps.Findings(), apps.Conflicts(""), s.Link(apps))
	// An index without a broken app would have Flux delete that app.
	if r.Findings.Err() == nil && s.Root != "" && !options.AppsOnly {
		r.planIndexes(ctx, apps, l)
	}
	if r.Findings.Err() == nil {
		r.checkFolders(s, l)
	}
	return r, nil
}

func (r *Rendering) planApp(ctx context.Context, f *folder, l layout) error {
	app := f.app
	if err := app.BuildEncrypted(ctx); err != nil {
		return err
	}
	var secrets diag.List
	f.bundle, secrets = app.Project.Folder(ctx, l.appDir(app), r.options.Options)
	if err := secrets.Err(); err != nil {
		return err
	}
	warnings, err := r.compare(ctx, f)
	if !r.options.Check {
		warnings = secrets
	}
	app.Findings = slices.Concat(app.Findings, warnings)
	return err
}

func (r *Rendering) planIndexes(ctx context.Context, apps Apps, l layout) {
	byEnv := lists.GroupBy(apps, func(app *App) string { return app.Env })
	var findings diag.List
	for _, env := range lists.Keys(byEnv) {
		index, err := l.index(ctx, env, byEnv[env])
		if index != nil && err == nil {
			f := &folder{env: env, bundle: index}
			r.indexes = append(r.indexes, f)
			_, err = r.compare(ctx, f)
		}
		findings.Add(err)
	}
	r.Findings = append(r.Findings, merged(findings)...)
}

// checkFolders refuses two apps in one folder, and warns of the folders that are left over.
func (r *Rendering) checkFolders(s *Selection, l layout) {
	written := map[string]bool{}
	for _, f := range slices.Concat(r.apps, r.indexes) {
		dir := f.bundle.Dir()
		if written[dir] {
			r.Findings.Add(diag.Errorf(diag.InFile(dir), "two apps would render into this folder").Under("output", "").
				Fix("move each app into a folder of its own"))
		}
		written[dir] = true
	}
	rendered := s.Rendered
	if l.out != "" || s.Root == "" {
		rendered = Find(r.files, l.envDir("")).Rendered
	}
	r.Findings = append(r.Findings, l.orphans(s, rendered, written)...)
}

// compare also finds the files that a write would refuse to replace.
func (r *Rendering) compare(ctx context.Context, f *folder) (diag.List, error) {
	warnings, err := r.render(ctx, f, bundle.Options{Check: true, Force: r.options.Force})
	if err == nil && !r.options.Check {
		err = f.plan.Refusals()
	}
	return warnings, err
}

func (r *Rendering) render(ctx context.Context, f *folder, options bundle.Options) (diag.List, error) {
	unlock, err := f.bundle.Lock(ctx, !options.Check)
	if err != nil {
		return nil, err
	}
	defer unlock()
	plan, warnings, err := f.bundle.Render(ctx, options, r.files.Files)
	if err == nil {
		f.plan = plan
	}
	return warnings, err
}

// Write brings each folder up to date, whole or not at all. The indexes come last, and only if every app is in place.
func (r *Rendering) Write(ctx context.Context) diag.List {
	var findings diag.List
	for _, folders := range [][]*folder{r.apps, r.indexes} {
		results := make([]diag.List, len(folders))
		interrupted := workers.Each(ctx, folders, func(i int, f *folder) {
			warnings, err := r.render(ctx, f, r.options.Options)
			results[i] = append(warnings, diag.From(err)...)
		})
		findings = append(findings, slices.Concat(results...)...)
		findings.Add(interrupted)
		if findings.Err() != nil {
			break
		}
	}
	return findings
}

// Report lists the folders. For a check, it teaches the collector the secrets of the files that it will show.
func (r *Rendering) Report(secrets *secret.Collector) RenderReport {
	report := RenderReport{Skipped: r.skipped, Check: r.options.Check, Environments: []RenderedEnv{}}
	for _, f := range r.apps {
		if r.options.Check && f.plan.Stale() {
			f.app.Project.Inputs.LearnFiles(secrets)
			f.plan.LearnOldFiles(secrets)
		}
		report.Apps = append(report.Apps, RenderedApp{f.app.Label, f.plan.Report(r.options.Check)})
		report.Stale = report.Stale || f.plan.Stale()
	}
	for _, f := range r.indexes {
		report.Environments = append(report.Environments, RenderedEnv{f.env, f.plan.Report(r.options.Check)})
		report.Stale = report.Stale || f.plan.Stale()
	}
	return report
}
