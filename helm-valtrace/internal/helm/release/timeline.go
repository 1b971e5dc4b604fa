package release

import (
	"context"
	"time"

	"kustz-valtrace/shared/values"
)

// Revision is one step in a release's history.
type Revision struct {
	Revision int       `json:"revision"`
	Chart    string    `json:"chart"`
	Status   string    `json:"status"`
	Updated  time.Time `json:"updated,omitzero"`
	// Description is Helm's own, or that of --description. Helm's may quote the values that the API server refused.
	Description string `json:"description" secret:"data"`
	// Base is the revision that the changes are counted from. It is 0 for the first, whose changes are
	// the user's values, and where the earlier ones are gone.
	Base       int      `json:"base"`
	RollbackTo int      `json:"rollbackTo,omitempty"`
	Changes    []Change `json:"changes"`
	// Regenerated is empty for a rollback, which restores the old values.
	Regenerated []Regenerated `json:"regenerated"`
	// Error says why the revision cannot be read.
	Error string `json:"error,omitempty"`

	release *Release
}

// Has reports whether any of the revision's keys matches.
func (r Revision) Has(glob values.Glob) bool {
	return r.release != nil && len(glob.Select(r.release.All))+len(glob.Select(r.release.User)) > 0
}

// Timeline lists what each revision changed. An upgrade is compared with the revision that it started from,
// which passes over failed ones, and a rollback with the revision that it undid.
func (h *History) Timeline(ctx context.Context) ([]Revision, error) {
	releases, faults, err := h.readAll(ctx)
	if err != nil {
		return nil, err
	}
	revisions := make([]Revision, len(h.Refs))
	for i, ref := range h.Refs {
		h.read[ref.Revision] = releases[i]
		revisions[i] = Revision{Revision: ref.Revision, Status: ref.Status, Changes: []Change{}, release: releases[i]}
		revisions[i].Regenerated = []Regenerated{}
	}
	for i, release := range releases {
		if release == nil {
			revisions[i].Error = faults[i].Error()
			continue
		}
		if err := h.settleRollback(ctx, release); err != nil {
			return nil, err
		}
		revision := &revisions[i]
		revision.Chart = release.Chart.Label()
		revision.Updated = release.Deployed.UTC()
		revision.Description = release.Description
		revision.RollbackTo = release.RollbackTo
		base := h.index(h.baseOf(release.Revision))
		if release.RollbackTo > 0 {
			base = i - 1
		}
		for base >= 0 && releases[base] == nil {
			base--
		}
		switch {
		case base >= 0:
			revision.Base = releases[base].Revision
			revision.Changes = Changes(releases[base], release)
			if release.RollbackTo == 0 {
				revision.Regenerated = regenerated(releases[base], release, revision.Changes)
			}
		case release.Revision == 1:
			revision.Changes = release.installed()
		}
	}
	return revisions, nil
}

// installed lists what the user changed in the chart's defaults.
func (r *Release) installed() []Change {
	bare := *r
	bare.User = map[string]any{}
	var err error
	if bare.All, err = r.engine.Coalesce(r.Chart, bare.User); err != nil {
		bare.All = values.Clone(r.Chart.Values)
	}
	return Changes(&bare, r)
}
