package release

import (
	"testing"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

func TestRollbacks(t *testing.T) {
	type tree = map[string]any
	type revision struct {
		info           releasev1.Info
		defaults, user tree
	}
	upgraded := releasev1.Info{Description: "Upgrade complete"}
	// Revision 2 was made with --reuse-values, so its defaults hold the override of revision 1.
	reused := revision{upgraded, tree{"a": "mine"}, tree{"a": "mine", "b": 2}}
	past := []revision{{upgraded, tree{"a": "chart"}, tree{"a": "mine"}}, reused, {upgraded, tree{"a": "chart"}, tree{"a": "other"}}}
	for name, test := range map[string]struct {
		info       releasev1.Info
		rollbackTo int
		defaultOfA string
	}{
		"described":          {releasev1.Info{Description: "Rollback to 2"}, 2, "chart"},
		"recorded":           {releasev1.Info{Description: "INC-42", RollbackRevision: 2}, 2, "chart"},
		"failed":             {releasev1.Info{Description: `Rollback "r" failed: timed out`}, 2, "chart"},
		"pending":            {releasev1.Info{Description: "INC-42", Status: "pending-rollback"}, 2, "chart"},
		"record lost":        {releasev1.Info{Description: "INC-42"}, 0, "chart"},
		"described wrongly":  {releasev1.Info{Description: "Rollback to 1"}, 0, "chart"},
		"described as later": {releasev1.Info{Description: "Rollback to 9"}, 0, "chart"},
		"an upgrade":         {upgraded, 0, "mine"},
	} {
		h := &History{read: map[int]*Release{}}
		for i, one := range append(past, revision{test.info, reused.defaults, reused.user}) {
			ref := Ref{Revision: i + 1, Status: "superseded"}
			chart := &chartv2.Chart{Metadata: &chartv2.Metadata{Name: "c"}, Values: one.defaults}
			release, err := adopt(engine.New(4), ref, &releasev1.Release{Info: &one.info, Chart: chart, Config: one.user})
			if err != nil {
				t.Fatal(err)
			}
			h.Refs, h.read[ref.Revision] = append(h.Refs, ref), release
		}
		last, err := h.Get(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		defaults, err := h.Defaults(t.Context(), last)
		if err != nil || last.RollbackTo != test.rollbackTo || defaults.Values["a"] != test.defaultOfA {
			t.Errorf("%s: rollback to %d, defaults %v, %v", name, last.RollbackTo, defaults.Values, err)
		}
	}
}
