// Package change finds the two sides of each app that a change may touch: today's, and that of a base.
// The base is a git revision, another chart, or both.
package change

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Base is what to compare with.
type Base struct {
	// Ref is a branch, a tag or a commit. The base is where HEAD branched off from it.
	Ref string
	// Chart and Version take the place of the base's own.
	Chart, Version string
}

// Name is how a report calls the base.
func (b Base) Name() string { return cmp.Or(b.Ref, b.Chart, b.Version) }

// Change is the releases of both sides. Call Close when done.
type Change struct {
	Base Base
	// Before and After read the files of the base and those of today.
	Before, After *session.Session
	Pairs         []Pair
	// Problems belong to no release, and the base does not have them.
	Problems diag.List
	Notes    []string

	// sides is nil without a Ref.
	sides *workspace.Sides
	// repository and the surveys are nil for a chart of the command line. others are the pairs that are not chosen.
	repository    *repository.Repository
	before, after *repository.Survey
	others        []Pair
	// mended are the problems that only the base has.
	mended diag.List
	// renamed holds the base's name of each file of a flag that has another one there.
	renamed map[string]string
	// exports holds the copies of the base's files that a getter plugin opens, by their folders.
	exports map[string]func()
	charts  workers.Memo[string, chartReads]
	globs   workers.Memo[string, []string]
	inputs  workers.Memo[sideInput, inputStep]
}

// Pair is one release on both sides. A side that does not have it is nil.
type Pair struct {
	From, To *target.Target
	// IsTouched says that the inputs may differ, and SameChart that the chart and its dependencies do not.
	IsTouched, SameChart bool
	// StepsDiffer says that what follows Helm may differ.
	StepsDiffer bool
	// Files are the changed files that it reads.
	Files []string
	// Fate is what its deployer does with it as a whole.
	Fate deploy.Fate

	// onlyData says that it is touched by nothing but files of plain data in its chart.
	onlyData bool
}

// Target is today's side or, for a release that is gone, the base's.
func (p Pair) Target() target.Target { return *cmp.Or(p.To, p.From) }

// ID is that of the Target.
func (p Pair) ID() string { return cmp.Or(p.To, p.From).ID }

func newChange(base Base, after *session.Session) *Change {
	return &Change{Base: base, After: after, renamed: map[string]string{}, exports: map[string]func(){}}
}

// openBase gives the base a session of its own, because one name may stand for other content there.
func (c *Change) openBase(ctx context.Context, options session.Options) (err error) {
	files := *c.After.Workspace
	files.Files = &source.Set{}
	before := &files
	if c.Base.Ref != "" {
		if c.sides, err = workspace.Compare(ctx, c.After.Workspace, c.Base.Ref, c.After.Offline); err != nil {
			return err
		}
		before, c.After.Workspace = c.sides.Before, c.sides.After
	}
	c.Before = c.After.In(before)
	c.Before.Options = options
	return nil
}

// Close lets go of the base.
func (c *Change) Close() {
	if c.sides != nil {
		c.sides.Close()
	}
	for _, remove := range c.exports {
		remove()
	}
}

// lend gives the base some of today's files, as they are stored.
func (c *Change) lend(names ...string) {
	content := map[string][]byte{}
	for _, name := range names {
		if data, err := c.After.Workspace.WithPrivate().Bytes(name); err == nil { // whoever needs it reports its lack
			content[name] = data
		}
	}
	c.Before.Workspace = c.Before.Workspace.With(content)
}

// shareChartDirs keeps the folders of charts that a base can look in, and lends it those that only today's side has.
func (c *Change) shareChartDirs(base *session.Session) {
	var dirs []string
	for _, dir := range base.ChartDirs {
		if base == c.Before && c.sides != nil && filepath.IsLocal(dir) && !base.Workspace.WithPrivate().Exists(dir) {
			added, _ := c.After.Workspace.Walk(dir, nil) // today's side reports it
			c.lend(added...)
		}
		if base.Workspace.Unconfined().IsDir(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	base.ChartDirs = dirs
}

// withBaseChart applies --base-chart and --base-version.
func (c *Change) withBaseChart(chart target.Chart) target.Chart {
	if c.Base.Chart != "" {
		chart = target.Chart{Reference: c.Base.Chart, RepoURL: chart.RepoURL}
		if c.exists(c.Base.Chart) {
			chart.RepoURL = ""
		}
	}
	chart.Version = cmp.Or(c.Base.Version, chart.Version)
	return chart
}
