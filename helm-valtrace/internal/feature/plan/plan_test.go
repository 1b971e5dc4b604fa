package plan_test

import (
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/plan"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
)

func TestUpgrade(t *testing.T) {
	const oldDefaults, oldUser = "{tag: one, size: 1, old: 1}", "{size: 5, old: 2}"
	from := &release.Release{
		Ref:  release.Ref{Revision: 1},
		User: provenancetest.Tree(t, oldUser),
		All:  provenancetest.Tree(t, "{tag: one, size: 5, old: 2}"),
	}
	const obsolete = "override-obsolete old"
	for _, test := range []struct {
		flags   plan.Flags
		given   string
		mode    plan.Mode
		values  string
		dangers []string
	}{
		{plan.Flags{}, "", plan.Keep, "{tag: two, size: 5, old: 2}", []string{obsolete}},
		{plan.Flags{}, "tag: mine", plan.Replace, "{tag: mine, size: 1}", []string{"override-lost size"}},
		{plan.Flags{Reset: true, Reuse: true}, "", plan.Reset, "{tag: two, size: 1}", []string{"override-lost size"}},
		{plan.Flags{Reuse: true}, "size: 6", plan.Reuse, "{tag: one, size: 6, old: 2}", []string{"default-held-back tag", obsolete}},
		{plan.Flags{ResetThenReuse: true}, "size: 6", plan.ResetThenReuse, "{tag: two, size: 6, old: 2}", []string{obsolete}},
		{plan.Flags{ResetThenReuse: true}, "size: null", plan.ResetThenReuse, "{tag: two, size: 1, old: 2}", []string{"null-ignored size", obsolete}},
	} {
		what := fmt.Sprintf("%+v with %q", test.flags, test.given)
		folder := provenancetest.New(t, 4, provenancetest.Files{"app/values.yaml": "tag: two\nsize: 1\n", "given.yaml": test.given})
		given := folder.Trace(target.Flags{Files: []string{"given.yaml"}})
		p, err := plan.New(t.Context(), from, given.Chart, given.User, test.flags)
		if err != nil {
			t.Fatal(what, err)
		}
		var changes []release.Change
		if p.Trace.User.Values["size"] == nil {
			changes = []release.Change{{Change: values.Change{Key: "size", Path: values.Path{"size"}}, Cause: release.ByDropping}}
		}
		var dangers []string
		for _, f := range p.Dangers(t.Context(), changes, provenancetest.Tree(t, oldDefaults), &schema.Set{}, provenancetest.Show) {
			dangers = append(dangers, f.Rule+" "+f.Key)
		}
		provenancetest.Equal(t, what, test.mode, p.Mode)
		provenancetest.Equal(t, what, provenancetest.Tree(t, test.values), p.Trace.Values)
		provenancetest.Equal(t, what, test.dangers, dangers)
	}
}
