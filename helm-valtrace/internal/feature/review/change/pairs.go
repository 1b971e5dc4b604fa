package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/review"
)

// pair matches the apps of both sides: by ID, then as one release under another ID, and then as one declaration
// under another name. The pairs are in the order of their IDs.
func (c *Change) pair(before, after []target.Target) (pairs []Pair) {
	id := func(t *target.Target, _ bool) string { return fmt.Sprint(t.IsRelease(), t.ID) }
	release := func(t *target.Target, _ bool) string {
		return fmt.Sprint(t.IsRelease(), []string{t.Tool, t.Namespace, t.Name})
	}
	declaration := func(t *target.Target, inBase bool) string {
		file := t.Origin.Source
		if !inBase {
			file, _ = c.oldName(file)
		}
		if !t.IsRelease() {
			return fmt.Sprint([]string{t.Tool, t.Cluster, t.Manifests.Path})
		}
		return fmt.Sprint([]string{t.Tool, file, path.Base(t.Chart.Reference)})
	}
	for _, apps := range review.PairApps(pointers(before), pointers(after), id, release, declaration) {
		pairs = append(pairs, Pair{From: apps.From, To: apps.To})
	}
	slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Compare(a.ID(), b.ID()) })
	return pairs
}

func pointers(apps []target.Target) []*target.Target {
	all := make([]*target.Target, len(apps))
	for i := range apps {
		all[i] = &apps[i]
	}
	return all
}
