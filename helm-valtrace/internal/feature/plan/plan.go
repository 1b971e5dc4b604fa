// Package plan predicts the values that helm upgrade will hand to templates, the objects that come of them,
// and what is dangerous about both.
package plan

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/values"
)

// Mode is what an upgrade does with the release's values.
type Mode string

// The modes. Without a flag, Helm keeps the old values only if it is given no new ones.
const (
	Reset          Mode = "reset-values"
	Reuse          Mode = "reuse-values"
	ResetThenReuse Mode = "reset-then-reuse-values"
	Keep           Mode = "keep"
	Replace        Mode = "replace"
	Install        Mode = "install"
)

// Flags are those of helm upgrade.
type Flags struct {
	Reset, Reuse, ResetThenReuse        bool
	Install, SkipSchema, ForceConflicts bool
}

func (f Flags) mode(given *layer.Stack) Mode {
	switch {
	case f.Reset:
		return Reset
	case f.Reuse:
		return Reuse
	case f.ResetThenReuse:
		return ResetThenReuse
	case len(given.Values) == 0:
		return Keep
	}
	return Replace
}

// Plan is one upgrade.
type Plan struct {
	Mode Mode
	// From is empty for an install.
	From  *release.Release
	Trace *provenance.Trace

	flags Flags
	given *layer.Stack
	// fresh is Trace with the new chart's own defaults, which --reuse-values sets aside.
	fresh *provenance.Trace
}

// New follows the steps of helm upgrade. from is nil for an install.
func New(
	ctx context.Context, from *release.Release, chart *provenance.Chart, given *layer.Stack, flags Flags,
) (*Plan, error) {
	p := &Plan{Mode: flags.mode(given), From: from, flags: flags, given: given}
	if from == nil {
		p.Mode, p.From = Install, &release.Release{}
	}
	user := given
	if p.Mode == Keep || p.Mode == Reuse || p.Mode == ResetThenReuse {
		placed := values.Merge(values.FromPlain(from.User, from.Origin()), given.Root)
		user = layer.Of(values.Bind(chart.Engine.Reuse(given.Values, from.User), placed, from.Origin()))
	}
	var err error
	p.fresh, err = provenance.Run(ctx, chart, user)
	if err != nil || p.Mode != Reuse {
		p.Trace = p.fresh
		return p, err
	}
	p.Trace, err = provenance.Run(ctx, chart.WithDefaults(values.FromPlain(from.All, from.Origin())), user)
	return p, err
}

// Changes lists the values that differ. For an install those are the user's.
func (p *Plan) Changes() []release.Change {
	if p.Mode != Install {
		return p.From.ChangesTo(p.Trace)
	}
	changes := []release.Change{}
	for _, change := range values.Diff(nil, p.given.Values) {
		one := release.Change{Change: change, Cause: release.ByUser}
		if node := p.given.Root.Find(change.Path...); node != nil {
			one.Origin = &node.Origin
		}
		changes = append(changes, one)
	}
	return changes
}
