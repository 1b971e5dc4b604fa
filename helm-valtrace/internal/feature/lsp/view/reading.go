package view

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// fate is what becomes of a line in one app.
type fate int

const (
	wins fate = iota
	// merges is for a map, whose keys each have a fate of their own.
	merges
	// feeds is for a value from which a later step makes another, as a prefix does with a name.
	feeds
	loses
)

// mark is one key or item of an open file, as one app reads it. It holds no value.
type mark struct {
	at diag.Origin
	// route leads to it in the values or in its object, with references.Item for each step into a list.
	route values.Path
	fate  fate
	// layers are the places that set the same key, the winner first.
	layers []diag.Origin
}

// key ends at the first list, which is one key to Helm.
func (m mark) key() values.Path {
	if i := slices.Index(m.route, references.Item); i >= 0 {
		return m.route[:i]
	}
	return m.route
}

// reading is what one app makes of the open files. Unlike a study, it is small enough to keep for every app.
type reading struct {
	app   target.Target
	marks []mark
	// isWhole is false for an app that could not be built, or whose layers could not be read.
	isWhole bool
}

// readingsOf returns one for each app that reads a file, releases first.
func (v *View) readingsOf(name string) []*reading {
	apps := v.readersOf(name)
	readings := lists.Map(apps, func(app target.Target) *reading { return &reading{app: app} })
	_ = workers.Each(v.ctx, apps, func(i int, app target.Target) { // the caller sees that the view has ended
		readings[i] = v.readingOf(app)
	})
	return readings
}

func (v *View) readingOf(app target.Target) *reading {
	return v.readings.Get(app.ID, func() *reading { return v.read(app, v.studyOf(app)) })
}

func (v *View) read(app target.Target, s *study) *reading {
	r := &reading{app: app}
	switch {
	case s == nil:
	case s.user != nil:
		r.marks, r.isWhole = v.marksOfValues(s), !s.isPart
	default:
		r.marks, r.isWhole = v.marksOfObjects(s), !s.isPart
	}
	return r
}
