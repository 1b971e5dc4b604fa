package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// pair matches the apps of both sides: by ID, then as one release under another ID, and then as one declaration
// under another name. The pairs are in the order of their IDs.
func (c *Change) pair(before, after []target.Target) []Pair {
	m := matcher{before: pointers(before), after: pointers(after)}
	id := func(t *target.Target) string { return t.ID }
	m.match(id, id)
	release := func(t *target.Target) string { return fmt.Sprint([]string{t.Tool, t.Namespace, t.Name}) }
	m.match(release, release)
	declaration := func(file string, t *target.Target) string {
		return fmt.Sprint([]string{t.Tool, file, path.Base(t.Chart.Reference)})
	}
	if len(m.before) > 0 {
		m.match(func(t *target.Target) string { return declaration(t.Origin.Source, t) }, func(t *target.Target) string {
			old, _ := c.oldName(t.Origin.Source)
			return declaration(old, t)
		})
	}
	for _, t := range m.before {
		m.pairs = append(m.pairs, Pair{From: t})
	}
	for _, t := range m.after {
		m.pairs = append(m.pairs, Pair{To: t})
	}
	slices.SortFunc(m.pairs, func(a, b Pair) int { return cmp.Compare(a.Target().ID, b.Target().ID) })
	return m.pairs
}

// matcher holds the pairs so far, and the apps that have none yet.
type matcher struct {
	pairs         []Pair
	before, after []*target.Target
}

// match pairs two apps that have a key in common, unless a third one has it too.
func (m *matcher) match(oldKey, newKey func(*target.Target) string) {
	old, now := groupBy(m.before, oldKey), groupBy(m.after, newKey)
	isPaired := map[*target.Target]bool{}
	for key, apps := range now {
		if len(apps) == 1 && len(old[key]) == 1 {
			m.pairs = append(m.pairs, Pair{From: old[key][0], To: apps[0]})
			isPaired[old[key][0]], isPaired[apps[0]] = true, true
		}
	}
	m.before = slices.DeleteFunc(m.before, func(t *target.Target) bool { return isPaired[t] })
	m.after = slices.DeleteFunc(m.after, func(t *target.Target) bool { return isPaired[t] })
}

func groupBy(apps []*target.Target, keyOf func(*target.Target) string) map[string][]*target.Target {
	groups := map[string][]*target.Target{}
	for _, app := range apps {
		key := keyOf(app)
		groups[key] = append(groups[key], app)
	}
	return groups
}

func pointers(apps []target.Target) []*target.Target {
	all := make([]*target.Target, len(apps))
	for i := range apps {
		all[i] = &apps[i]
	}
	return all
}
