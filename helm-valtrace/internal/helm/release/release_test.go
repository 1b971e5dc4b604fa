package release

import (
	"fmt"
	"strings"
	"testing"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
)

// revisionOf makes a revision from its stored defaults, the user's values and the subcharts that rendered something.
func revisionOf(t *testing.T, defaults, user string, subcharts ...string) *Release {
	t.Helper()
	stored := &releasev1.Release{
		Info:   &releasev1.Info{Description: "Upgrade complete"},
		Chart:  &chartv2.Chart{Metadata: &chartv2.Metadata{Name: "app"}, Values: provenancetest.Tree(t, defaults)},
		Config: provenancetest.Tree(t, user),
	}
	for _, name := range subcharts {
		stored.Manifest += "# Source: app/charts/" + name + "/templates/a.yaml\n"
	}
	r, err := adopt(engine.New(4), Ref{Revision: 1}, stored)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestStatusOfAKey(t *testing.T) {
	for user, want := range map[string]map[string]Status{
		"{}":        {"a": Default},
		"a: 1":      {"a": Redundant},
		"a: 2":      {"a": Overridden},
		"a: null":   {"a": Deleted},
		"b: {c: 1}": {"a": Default, "b.c": Added},
	} {
		r := revisionOf(t, "a: 1", user)
		got := map[string]Status{}
		for _, key := range r.Keys(r.Stored(), r.All) {
			got[key.Key] = key.Status
		}
		provenancetest.Equal(t, user, want, got)
	}
}

func TestCauseOfAChange(t *testing.T) {
	const withDB = "db: {size: 1, global: {}}"
	for name, test := range map[string]struct {
		from, to *Release
		want     map[string]Cause
	}{
		"nothing":     {revisionOf(t, "a: 1", "a: 2"), revisionOf(t, "a: 3", "a: 2"), nil},
		"set":         {revisionOf(t, "a: 1", ""), revisionOf(t, "a: 1", "a: 2"), map[string]Cause{"a": ByUser}},
		"dropped":     {revisionOf(t, "a: 1", "a: 2"), revisionOf(t, "a: 1", ""), map[string]Cause{"a": ByDropping}},
		"default":     {revisionOf(t, "a: 1", ""), revisionOf(t, "a: 2", ""), map[string]Cause{"a": ByDefault}},
		"subchart on": {revisionOf(t, "", ""), revisionOf(t, withDB, "", "db"), map[string]Cause{"db.size": BySubchart, "db.global": BySubchart}},
		"global": {
			revisionOf(t, withDB, "global: {g: 1}", "db"), revisionOf(t, withDB, "global: {g: 2}", "db"),
			map[string]Cause{"global.g": ByUser, "db.global.g": ByUser}},
	} {
		got := map[string]Cause{}
		for _, change := range Changes(test.from, test.to) {
			got[change.Key] = change.Cause
		}
		provenancetest.Equal(t, name, test.want, got)
	}
}

func TestDrift(t *testing.T) {
	for _, test := range []struct{ defaults, user, want string }{
		{"a: 1", "b: 2", ""},
		{"a: 1", "b: 3", "b both prod.yaml:1"},
		{"a: 1", "", "b files prod.yaml:1"},
		{"a: 1", "{b: 2, c: 1}", "c release revision 1"},
		{"a: 0", "b: 2", "a both app/values.yaml:1"},
	} {
		folder := provenancetest.New(t, 4, provenancetest.Files{"app/values.yaml": "a: 1", "prod.yaml": "b: 2"})
		var got []string
		for _, drift := range revisionOf(t, test.defaults, test.user).Drift(folder.Trace(target.Flags{Files: []string{"prod.yaml"}})) {
			got = append(got, fmt.Sprintf("%s %s %s", drift.Key, drift.In, drift.Origin))
		}
		provenancetest.Equal(t, test.defaults+" under "+test.user, test.want, strings.Join(got, "; "))
	}
}

func TestUpgradeBase(t *testing.T) {
	// 0 stands for a refusal.
	for statuses, want := range map[string]int{
		"superseded deployed":      2,
		"deployed failed":          1,
		"failed failed":            2,
		"deployed pending-upgrade": 0,
		"superseded uninstalled":   0,
	} {
		h := &History{store: &Store{}, read: map[int]*Release{}}
		for i, status := range strings.Fields(statuses) {
			r := revisionOf(t, "", "")
			r.Ref = Ref{Revision: i + 1, Status: status}
			h.Refs = append(h.Refs, r.Ref)
			h.read[r.Revision] = r
		}
		got := 0
		if base, err := h.UpgradeBase(t.Context()); err == nil {
			got = base.Revision
		}
		provenancetest.Equal(t, statuses, want, got)
	}
}
