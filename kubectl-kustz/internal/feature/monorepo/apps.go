package monorepo

import (
	"context"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// App is a target that has been loaded.
type App struct {
	Target
	// Spec and Project are nil if the config cannot be read at all.
	Spec    *spec.Spec
	Project *project.Project
	// YAML and Objects are nil until the app is built.
	YAML    []byte
	Objects []manifest.Object
	// Findings holds all that is wrong with this app alone.
	Findings diag.List

	needs []need
}

// Broken reports whether the app has an error.
func (a *App) Broken() bool { return a.Findings.Err() != nil }

// Unbuildable reports whether an error keeps the app from having objects.
func (a *App) Unbuildable() bool { return a.Objects == nil && a.Broken() }

// Build fills in the app's objects.
func (a *App) Build(ctx context.Context) (err error) {
	if a.YAML, err = a.Project.Build(ctx); err != nil {
		return err
	}
	a.Findings = a.Project.Findings
	a.Objects, err = project.Parse(a.YAML)
	return err
}

// BuildEncrypted is Build for the commands that work without the keys of SOPS.
func (a *App) BuildEncrypted(ctx context.Context) error {
	a.Project.KeepEncrypted = true
	return a.Build(ctx)
}

// Check is BuildEncrypted with the checks of validate. An app that they find fault with still has its objects.
func (a *App) Check(ctx context.Context) error {
	a.Objects, a.Findings = a.Project.Check(ctx)
	return nil
}

// Apps are the apps of one run.
type Apps []*App

func appsOf(targets []Target) Apps {
	return lists.Map(targets, func(target Target) *App { return &App{Target: target} })
}

// Load reads the targets in parallel. The error is for an interruption; an app's own are among its findings.
func Load(ctx context.Context, targets []Target, files *workspace.Workspace, secrets *secret.Collector) (Apps, error) {
	apps := appsOf(targets)
	return apps, apps.Each(ctx, func(_ int, app *App) (err error) {
		if app.Project, err = project.Load(ctx, app.Layers, files, secrets); err == nil {
			app.Spec, app.Findings = app.Project.Spec, app.Project.Findings
		}
		return err
	})
}

// Each does some work in parallel on the apps that are not broken. An error or a panic breaks only its own app.
func (apps Apps) Each(ctx context.Context, work func(i int, app *App) error) error {
	return workers.Each(ctx, apps, func(i int, app *App) {
		if !app.Broken() {
			err := workers.Recover(func() error { return work(i, app) })
			app.Findings = slices.Concat(app.Findings, diag.From(err))
		}
	})
}

// Specs returns the descriptions of the apps that could be read.
func (apps Apps) Specs() (specs []*spec.Spec) {
	for _, app := range apps {
		if app.Spec != nil {
			specs = append(specs, app.Spec)
		}
	}
	return specs
}

// Findings lists the findings of all apps. What several apps find in a file that they share is listed once.
func (apps Apps) Findings() diag.List {
	all := lists.FlatMap(apps, func(app *App) diag.List { return app.own(app.Findings) })
	return merged(all)
}

// own returns the findings in an error, as copies that name the app.
func (a *App) own(err error) diag.List {
	return diag.From(err).Edited(func(f *diag.Finding) { f.Apps = []string{a.ID} })
}

// merged joins the findings that differ only in their apps.
func merged(findings diag.List) diag.List {
	type identity struct {
		origin             diag.Origin
		rule, key, message string
	}
	first := map[identity]*diag.Finding{}
	var distinct diag.List
	for _, f := range findings {
		id := identity{f.Origin, f.Rule, f.Key, f.Message}
		if first[id] == nil {
			first[id] = f
			distinct = append(distinct, f)
			continue
		}
		first[id].Apps = append(first[id].Apps, f.Apps...)
	}
	for _, f := range distinct {
		f.Apps = lists.Unique(f.Apps)
	}
	return distinct.Sorted()
}

// describe counts the apps and the environments of a report, as in "3 apps in 2 environments" or "3 apps in prod".
func describe[T labelled](apps []T) string {
	configs := lists.Set(apps, func(app T) string { return app.label().Config })
	envs := lists.Unique(lists.Map(apps, func(app T) string { return app.label().Env }))
	envs = slices.DeleteFunc(envs, func(env string) bool { return env == "" })
	text := output.Count(len(configs), "app")
	switch len(envs) {
	case 0:
		return text
	case 1:
		return text + " in " + envs[0]
	}
	return text + " in " + output.Count(len(envs), "environment")
}
