package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
)

// Repository is an open repository, and what the user lays over its apps.
type Repository struct {
	*repository.Repository
	// Options are the user's own, without those of .valtrace.yaml, which may differ in the base.
	Options session.Options
	Flags   target.Flags
}

// OfRepository returns the change to the chosen apps of a repository.
func OfRepository(ctx context.Context, base Base, run *session.Session, repo Repository) (*Change, error) {
	if run.Progress != nil {
		defer run.Progress(func() string { return "Looking for apps" })()
	}
	c := newChange(base, run)
	err := c.openBase(ctx, repo.Options)
	if err == nil {
		err = c.survey(ctx, repo)
	}
	if err == nil {
		c.addFlags(repo.Flags)
		err = c.weigh(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// survey finds the apps of both sides, and pairs them.
func (c *Change) survey(ctx context.Context, repo Repository) error {
	if c.sides != nil {
		if refused := repo.Restrain(c.sides, c.After, repo.Options); len(refused) > 0 {
			c.note("The change to %s counts only once it is merged, where it %s.", config.FileName, strings.Join(refused, "; "))
		}
		c.Before.Workspace = c.sides.Before
	}
	input := repeatable(c.After.Stdin)
	repo.Generated = &provider.Generated{}
	base, own := c.basesOf(repo)
	demand := c.fetchOnDemand(base.Repository, repo.Repository)
	own.Remotes = base.Remotes
	for round := 0; round == 0 || demand.Again() || demand.Widen(c.mayFeedRemoteApps); round++ {
		c.before, c.after = nil, nil // or the last round's would stay in memory through this one
		c.Before.Stdin, c.After.Stdin, own.Run.Stdin = input(), input(), input()
		s := &surveyor{Change: c, base: base, own: own, today: repository.Side{Repository: repo.Repository, Run: c.After}}
		// A later round finds in memory what the first has read, so no watch would see it.
		isShared, err := s.survey(ctx, round == 0)
		if err != nil {
			return err
		}
		if isShared {
			demand.Mirror()
		}
	}
	c.Before.Apps, c.After.Apps = c.before.Apps, c.after.Apps
	c.repository, c.Problems = repo.Repository, review.NewProblems(c.before.Problems, c.after.Problems)
	if c.mended = review.NewProblems(c.after.Problems, c.before.Problems); c.mended.Err() != nil {
		c.note("A part of the base cannot be read (%s), so its apps count as added.", c.InBase(c.mended[0].Origin))
	}
	return c.choose(repo, c.pair(c.before.Apps, c.after.Apps), c.after.Problems)
}

// basesOf returns the base to compare with, and the base as it was committed. They differ if the change adds the first
// settings: those describe releases and deploy none, so the base gets them too, and they earn no trust by that.
func (c *Change) basesOf(repo Repository) (base, own repository.Side) {
	if c.sides == nil || c.Before.Workspace.Exists(config.FileName) || len(repo.Config.Releases) == 0 {
		base = c.revisionIn(repo, c.Before)
		return base, base
	}
	c.note("The base has no %s, so both sides have the releases of today's.", config.FileName)
	own = c.revisionIn(repo, c.After.In(c.sides.Before))
	c.lend(config.FileName)
	return c.revisionIn(repo, c.Before), own
}

func (c *Change) revisionIn(repo Repository, run *session.Session) repository.Side {
	run.Options = repo.Options
	old := repo.At(run, func(name string) (string, bool) {
		if c.sides == nil || run.Workspace.Exists(name) {
			return name, true
		}
		return c.oldName(name)
	})
	c.shareChartDirs(run)
	return repository.Side{Repository: old, Run: run}
}

// choose keeps the pairs that --app matches. It may name an app that is gone.
func (c *Change) choose(repo Repository, pairs []Pair, problems diag.List) error {
	targets := lists.Map(pairs, Pair.Target)
	apps, err := repo.Choose(targets, problems)
	if err == nil && problems.Err() == nil && len(c.before.Gaps)+len(c.after.Gaps) == 0 {
		_, err = apps.Some()
	}
	c.Pairs, c.others = pairs, nil
	if len(apps.Chosen) < len(pairs) {
		chosen := lists.Set(apps.Chosen, func(app target.Target) string { return app.ID })
		c.Pairs, c.others = lists.Partition(pairs, func(pair Pair) bool { return chosen[pair.ID()] })
	}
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
