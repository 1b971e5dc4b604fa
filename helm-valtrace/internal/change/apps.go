package change

import (
	"cmp"
	"context"
	"io"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/config"
	"kustz-valtrace/helm-valtrace/internal/repository"
	"kustz-valtrace/helm-valtrace/internal/runner"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

// Repository is an open repository, and what the user lays over its apps.
type Repository struct {
	*repository.Repository
	// Options are the user's own, without those of .valtrace.yaml, which may differ in the base.
	Options runner.Options
	Flags   target.Flags
}

// found is the apps of one side.
type found struct {
	apps     []target.Target
	problems diag.List
}

// OfRepository returns the change to the chosen apps of a repository.
func OfRepository(ctx context.Context, base Base, run *runner.Runner, repo Repository) (*Change, error) {
	if run.Progress != nil {
		defer run.Progress(func() string { return "Looking for releases" })()
	}
	c := newChange(base, run)
	var baseInput io.Reader
	run.Stdin, baseInput = twice(run.Stdin)
	var before, after found
	err := c.openBase(ctx, repo.Options)
	if err == nil {
		repo.Workspace = c.After.Workspace
		var beforeErr, afterErr error
		cancelled := workers.All(ctx,
			func() { before, beforeErr = c.findInBase(ctx, repo, baseInput) },
			func() { after.apps, after.problems, afterErr = repo.All(ctx, run) })
		err = cmp.Or(cancelled, afterErr, beforeErr)
	}
	if err == nil {
		err = c.choose(repo, c.pair(before.apps, after.apps), after.problems)
	}
	if err == nil {
		c.addFlags(repo.Flags)
		err = c.weigh(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.Problems = append(c.Problems, newProblems(before.problems, after.problems)...)
	if mended := newProblems(after.problems, before.problems); mended.Err() != nil {
		c.note("A part of the base cannot be read (%s), so its apps count as added.", c.InBase(mended[0].Origin))
	}
	return c, nil
}

func (c *Change) findInBase(ctx context.Context, repo Repository, stdin io.Reader) (found, error) {
	// That file describes releases and deploys none, so adding it is no change to them.
	if c.sides != nil && !c.Before.Workspace.Exists(config.FileName) && c.After.Workspace.Exists(config.FileName) {
		c.note("The base has no %s, so both sides are read with today's.", config.FileName)
		c.lend(config.FileName)
	}
	c.Before.Stdin, c.Before.Offline = stdin, c.After.Offline
	old := repo.At(c.Before, func(name string) (string, bool) {
		if c.sides == nil || c.Before.Workspace.Exists(name) {
			return name, true
		}
		return c.oldName(name)
	})
	c.shareChartDirs()
	apps, problems, err := old.All(ctx, c.Before)
	return found{apps, problems}, err
}

// choose keeps the pairs that --app matches. It may name an app that is gone.
func (c *Change) choose(repo Repository, pairs []Pair, problems diag.List) error {
	targets := make([]target.Target, len(pairs))
	for i, pair := range pairs {
		targets[i] = pair.Target()
	}
	apps, err := repo.Choose(targets, problems)
	if err == nil && problems.Err() == nil {
		_, err = apps.Some()
	}
	chosen := map[string]bool{}
	for _, app := range apps.Chosen {
		chosen[app.ID] = true
	}
	c.Pairs = slices.DeleteFunc(pairs, func(pair Pair) bool { return !chosen[pair.Target().ID] })
	return c.After.Masked(targets, err)
}

// addFlags lays the user's values over both sides. --version is for today's side alone, to try an upgrade.
func (c *Change) addFlags(flags target.Flags) {
	before, after := c.flagLayers(flags.Layers())
	for _, pair := range c.Pairs {
		if pair.From != nil {
			pair.From.Layers = slices.Concat(pair.From.Layers, before)
			pair.From.Chart = c.withBaseChart(pair.From.Chart)
		}
		if pair.To != nil {
			pair.To.Layers = slices.Concat(pair.To.Layers, after)
			pair.To.Chart.Version = cmp.Or(c.After.Fetch.Version, pair.To.Chart.Version)
		}
	}
}

// newProblems goes by file and message, because any edit may move a line.
func newProblems(before, after diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(after), func(now *diag.Finding) bool {
		return slices.ContainsFunc(before, func(old *diag.Finding) bool {
			return old.Origin.Source == now.Origin.Source && old.Message == now.Message
		})
	})
}
