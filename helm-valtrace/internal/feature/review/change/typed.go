package change

import (
	"context"
	"path"
	"path/filepath"

	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// OfTargets returns the change to releases of the command line, which share one chart. With a Ref, it moves the
// session to the top of the repository, so that files have the names that git and a pull request know them by.
func OfTargets(ctx context.Context, base Base, run *session.Session, targets []target.Target) (*Change, error) {
	c := newChange(base, run)
	if base.Ref != "" {
		if err := moveToRoot(ctx, run, targets[0].Chart.Reference); err != nil {
			return nil, err
		}
	}
	if err := c.openBase(ctx, run.Options); err != nil {
		return nil, err
	}
	input := repeatable(run.Stdin)
	c.Before.Stdin, c.After.Stdin = input(), input()
	if c.sides != nil {
		c.sides.AsCloned()
		c.Before.Workspace, c.After.Workspace = c.sides.Before, c.sides.After
	}
	c.shareChartDirs(c.Before)
	oldChart, newChart := c.typedCharts(targets[0].Chart)
	for _, t := range targets {
		var pair Pair
		from, to := t, t
		from.Layers, to.Layers = c.flagLayers(t.Layers)
		if oldChart != nil {
			from.Chart, pair.From = *oldChart, &from
		}
		if newChart != nil {
			to.Chart, pair.To = *newChart, &to
		}
		c.Pairs = append(c.Pairs, pair)
	}
	c.trustOnly(func() []target.Target {
		if oldChart == nil {
			return nil
		}
		return []target.Target{{Chart: *oldChart}}
	})
	return c, c.weigh(ctx)
}

// moveToRoot takes the repository of the working folder or, if that is in none, of the chart.
func moveToRoot(ctx context.Context, run *session.Session, chart string) (err error) {
	root, ok := workspace.GitRoot(ctx, ".")
	if !ok {
		root, ok = workspace.GitRoot(ctx, chart)
	}
	if !ok {
		root = "." // for git to say what is wrong
	}
	if run.Workspace, err = run.Workspace.Journal.Rooted(ctx, root); err != nil {
		return err
	}
	run.ChartDirs = lists.Map(run.ChartDirs, run.Workspace.Name)
	return nil
}

// IsOnDisk tells a folder or an archive of the command line from a chart in a repository.
func IsOnDisk(typed target.Chart) bool {
	return typed.RepoURL == "" && workspace.Current().Exists(typed.Reference)
}

// typedCharts returns the chart of each side, or nil for a side that has none.
func (c *Change) typedCharts(typed target.Chart) (before, after *target.Chart) {
	name := c.After.Workspace.Name(typed.Reference)
	isOnDisk := IsOnDisk(typed)
	old, isVersioned := c.oldChartName(name)
	switch {
	case typed.RepoURL != "" || !isVersioned && !c.isNew(typed.Reference):
		return new(c.withBaseChart(typed)), &typed
	case isOnDisk && c.After.Fetch.Verify:
		after = &typed
	case isOnDisk:
		after = &target.Chart{Reference: name, Local: true}
	}
	// A commit may be a stranger's, and its chart could name any server to send them to.
	for _, run := range []*session.Session{c.Before, c.After} {
		run.Fetch.Username, run.Fetch.Password = "", ""
	}
	switch {
	case c.Base.Chart != "":
		before = new(c.withBaseChart(typed))
	case isVersioned:
		before = &target.Chart{Reference: old, Local: true}
	}
	return before, after
}

// oldChartName is oldName for a chart. git follows only files, so a folder goes by its Chart.yaml.
func (c *Change) oldChartName(name string) (string, bool) {
	if old, ok := c.oldName(path.Join(name, "Chart.yaml")); ok {
		return path.Dir(old), true
	}
	if filepath.Ext(name) != ".tgz" {
		return "", false
	}
	return c.oldName(name)
}
