package commits

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// compare describes a commit by the versions on both sides of it. Its values are not masked yet.
func compare(entry workspace.LogEntry, older, newer *version, keys []string) Commit {
	c := Commit{Commit: entry.ID, Author: entry.Author, Date: entry.Date, Subject: entry.Subject}
	c.Changes = append(changedKeys(older, newer, keys), changedFields(older, newer)...)
	for i, change := range c.Changes {
		// A value also changes when the line that overrode it is taken out.
		if old := change.Previous; old != nil && !entry.Touches(change.Origin.Source) && entry.Touches(old.Source) {
			c.Changes[i].Uncovered = true
		}
	}
	if older.app == nil {
		return c
	}
	if older.app.ID != newer.app.ID {
		c.RenamedFrom = older.app.ID
	}
	from, to := chartOf(older), chartOf(newer)
	if from != to && (len(keys) == 0 || len(c.Changes) > 0 || older.LacksChart || newer.LacksChart) {
		c.Chart = &ChartChange{From: from, To: to, Origin: newer.app.Chart.Origin}
	}
	return c
}

func (c Commit) isEmpty() bool { return len(c.Changes) == 0 && c.Chart == nil }

// chartOf is "" for a chart in the repository, whose edits show as those of its values.
func chartOf(v *version) string {
	if v.app.Chart.Local {
		return ""
	}
	return strings.TrimSpace(layer.Redact(v.app.Chart.Reference) + " " + v.app.Chart.Version)
}

func changedKeys(older, newer *version, keys []string) []Change {
	from, to := older.Root, newer.Root
	// The defaults of a new app's chart would bury the few values that somebody chose.
	if older.LacksChart || newer.LacksChart || older.app == nil && len(keys) == 0 {
		from, to = older.User, newer.User
	}
	from, to = cmp.Or(from, &values.Node{}), cmp.Or(to, &values.Node{})
	changes, glob := []Change{}, values.NewGlob(keys...)
	for _, one := range values.Diff(from.Tree(), to.Tree()) {
		if glob.Match(one.Path) {
			change := Change{Key: one.Key, Change: one.Change, From: one.From, To: one.To, path: one.Path}
			changes = append(changes, change.between(from.Find(one.Path...), to.Find(one.Path...)))
		}
	}
	return changes
}

// between sets the lines of a change. One of the nodes may be nil.
func (c Change) between(old, now *values.Node) Change {
	if c.Change == values.Removed {
		c.Origin = old.Origin
		return c
	}
	c.Origin, c.Definitions = now.Origin, now.Definitions()
	if c.Change == values.Changed {
		c.Previous = new(old.Origin)
	}
	return c
}

// fieldsOf returns each field in an object of its own, under a name that outlasts a move within its list.
func fieldsOf(v *version) map[string]objecttrace.Object {
	all := map[string]objecttrace.Object{}
	for _, object := range v.objects {
		for field := range slices.Chunk(object.Fields, 1) {
			if alone := object; field[0].Node().IsLeaf() && len(field[0].Node().Items) == 0 {
				alone.Fields = field
				all[object.Object+"\x00"+object.Namespace+"\x00"+field[0].Path().Named()] = alone
			}
		}
	}
	return all
}

func changedFields(older, newer *version) (changes []Change) {
	from, to := fieldsOf(older), fieldsOf(newer)
	for _, name := range lists.Keys(from, to) {
		change := Change{Change: values.Changed, sides: []objecttrace.Object{from[name], to[name]}}
		var nodes [2]*values.Node
		for i, side := range change.sides {
			if side.Fields == nil {
				change.Change = []values.ChangeKind{values.Added, values.Removed}[i]
				continue
			}
			nodes[i], change.Object, change.Field = side.Fields[0].Node(), side.Object, side.Fields[0].Field
		}
		if change.Change != values.Changed || !values.Equal(nodes[0].Plain(), nodes[1].Plain()) {
			changes = append(changes, change.between(nodes[0], nodes[1]))
		}
	}
	return changes
}

// mask waits for the end of the walk, because a value that is secret in one version is masked in all.
func (r Report) mask(redactor *secret.Redactor) {
	for _, commit := range r.Commits {
		for i := range commit.Changes {
			c := &commit.Changes[i]
			for side, value := range []*any{&c.From, &c.To} {
				if c.sides == nil && *value != nil {
					*value, _ = redactor.Value(c.path, *value)
				} else if c.sides != nil && c.sides[side].Fields != nil {
					field := secret.Redact(redactor, c.sides[side]).Report().Fields[0]
					*value, c.Name = field.Value, field.Name
				}
			}
		}
	}
}
