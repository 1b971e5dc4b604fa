package release

import (
	"cmp"
	"context"
	"slices"

	"kustz-valtrace/shared/values"
)

// Defaults are a revision's chart defaults, freed of the old overrides that --reuse-values stores among them.
type Defaults struct {
	Values map[string]any
	// Reused maps each key of such an override to the revision that last had it among the user's values.
	Reused map[string]int
	// From is the revision whose chart the defaults come from.
	From *Release
	// Doubtful is set if it looks like --reuse-values, and the revisions that could tell are gone.
	Doubtful bool
}

// Stored returns the defaults as the release has them.
func (r *Release) Stored() Defaults {
	return Defaults{Values: r.Chart.Values, From: r, Doubtful: r.Revision > 1 && r.repeatsDefaults()}
}

// Defaults follows a chain of --reuse-values upgrades back to the revision whose defaults were its chart's own.
// Helm does not record the flag, but it leaves a mark:
// the stored defaults are the computed values of the revision before.
func (h *History) Defaults(ctx context.Context, r *Release) (Defaults, error) {
	var chain []*Release
	root := r
	chainBroken := false // a revision that could tell more is gone or corrupt
	for {
		original, err := h.copiedFrom(ctx, root)
		if err != nil {
			return Defaults{}, err
		}
		earlier := cmp.Or(original, h.baseOf(root.Revision))
		if h.index(earlier) < 0 {
			chainBroken = root.Revision > 1
			break
		}
		base, err := h.Get(ctx, earlier)
		if IsCorrupt(err) {
			chainBroken = true
			break
		}
		if err != nil {
			return Defaults{}, err
		}
		// Walking on through a release that merely kept its chart would read the whole history for nothing.
		if original == 0 && (len(base.User) == 0 || !root.startsFrom(base)) {
			break
		}
		chain = append(chain, base)
		root = base
	}
	defaults := Defaults{Values: r.Chart.Values, Reused: map[string]int{}, From: r}
	defaults.Doubtful = chainBroken && root.repeatsDefaults()
	for _, change := range values.Diff(root.Chart.Values, r.Chart.Values) {
		i := slices.IndexFunc(chain, func(earlier *Release) bool { return sets(earlier.User, change.Path) })
		if i < 0 {
			continue
		}
		defaults.Reused[change.Key] = chain[i].Revision
		defaults.From = root
		if original, ok := values.Lookup(root.Chart.Values, change.Path); ok {
			defaults.Values = values.Put(defaults.Values, change.Path, original)
		} else {
			defaults.Values = values.Without(defaults.Values, change.Path)
		}
	}
	return defaults, nil
}

// startsFrom reports whether all of an earlier revision's computed values are among this one's defaults.
func (r *Release) startsFrom(base *Release) bool {
	return !slices.ContainsFunc(values.Diff(base.All, r.Chart.Values), func(change values.Change) bool {
		// Helm merges the subcharts in afresh, and hands them the globals.
		handedDown := slices.Contains(change.Path[1:], "global")
		return change.Change != values.Added && change.From != nil && !handedDown
	})
}

// repeatsDefaults reports whether the user's values say nothing new, as after --reuse-values.
func (r *Release) repeatsDefaults() bool {
	repeated, all := 0, 0
	values.Walk(r.User, func(path values.Path, value any) {
		if stored, ok := values.Lookup(r.Chart.Values, path); ok && values.Equal(stored, value) {
			repeated++
		}
		all++
	})
	return repeated*2 > all
}
