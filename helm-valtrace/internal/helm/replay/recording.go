package replay

import (
	"slices"
	"sync"
)

// Recording is one render, from which others are made by running only some of the templates again.
//
// A template that reads nothing which differs takes the same steps, and so gives the same text. What it writes to the
// shared state is followed too: such a write can make later templates differ, and later ones may need it.
type Recording struct {
	program *Program
	before  *snapshot
	mode    Mode
	outputs outputs
	// hasFailed says that a template has come to fail, or to a required that lacks its value.
	hasFailed bool
	// watched returns nil if the reads are not known, and then every template runs each time.
	watched func() *watched
	// states holds copies of before that are not in use.
	states sync.Pool
}

// watched is what a second run of the same render showed, in which the templates reported their access.
type watched struct {
	outputs outputs
	// readers holds indexes into outputs.
	readers map[place][]int
	calls   *calls
}

// Edit gives one key of the root chart's values another value. The tables on the way to it must exist.
type Edit struct {
	Path  []string
	Value any
}

// Record renders every template, and keeps dot, which must not change afterwards.
func (p *Program) Record(dot map[string]any, mode Mode) *Recording {
	r := &Recording{program: p, before: newSnapshot(dot), mode: mode}
	r.outputs = p.run(p.outputs, r.before.copy().tables[0], mode)
	r.hasFailed = slices.ContainsFunc(r.outputs, func(one output) bool { return one.hasFailed })
	r.states.New = func() any { return r.before.copy() }
	r.watched = sync.OnceValue(r.watch)
	return r
}

func (r *Recording) watch() *watched {
	if r.outputs.result(r.program.outputs).Err != nil {
		return nil
	}
	shared := r.before.copy()
	w := &watched{readers: map[place][]int{}, calls: newCalls()}
	m := r.program.newMachine(true)
	m.calls = w.calls
	w.outputs = m.runAll(r.program.outputs, shared.tables[0], r.mode, shared)
	for i, one := range w.outputs {
		if one.err != nil || one.lost || one.text != r.outputs[i].text {
			return nil
		}
		for read := range one.reads {
			w.readers[read] = append(w.readers[read], i)
		}
		w.outputs[i].text, w.outputs[i].reads = r.outputs[i].text, nil
	}
	return w
}

// Values returns the root chart's values as they were before any template ran. They must not be changed.
func (r *Recording) Values() map[string]any {
	tree, _ := asTable(r.before.tables[0]["Values"])
	return tree
}

// Fits reports whether the recorded values give the same under a mode, which must have the same cluster.
// Leniency matters only once a template fails.
func (r *Recording) Fits(mode Mode) bool {
	return mode.Seed == r.mode.Seed && (mode.Lenient == r.mode.Lenient || !r.hasFailed)
}

// Reads reports whether some template may see any of the edited keys, whatever value they get.
func (r *Recording) Reads(edits []Edit) bool {
	w := r.watched()
	return w == nil || slices.ContainsFunc(edits, func(edit Edit) bool {
		return slices.ContainsFunc(r.changeOf(edit).places(), func(p place) bool { return len(w.readers[p]) > 0 })
	})
}

func (r *Recording) changeOf(edit Edit) change {
	parent := r.Values()
	last := len(edit.Path) - 1
	for _, name := range edit.Path[:last] {
		parent = parent[name].(table)
	}
	number, _ := r.before.numberOf(parent)
	_, wasSet := parent[edit.Path[last]]
	return change{table: number, key: edit.Path[last], resizes: !wasSet || edit.Value == nil}
}

// Edit renders the recorded values with some keys changed.
func (r *Recording) Edit(edits []Edit, mode Mode) Result {
	if r.before.tables[0] == nil || r.Fits(mode) && (len(edits) == 0 || !r.Reads(edits)) {
		return r.outputs.result(r.program.outputs)
	}
	shared := r.states.Get().(*state)
	changes := r.apply(edits, shared)
	if r.watched() == nil {
		return r.program.Run(shared.tables[0], mode)
	}
	result := r.replay(shared, changes, mode)
	if !shared.lost {
		shared.restore()
		r.states.Put(shared)
	}
	return result
}

func (r *Recording) apply(edits []Edit, shared *state) []change {
	changes := make([]change, len(edits))
	for i, edit := range edits {
		changes[i] = r.changeOf(edit)
		shared.put(shared.tables[changes[i].table], changes[i].key, copyValue(edit.Value, copyTable))
	}
	return changes
}

// Rerun renders another dot of the same Program. The templates may change it.
func (r *Recording) Rerun(dot map[string]any, mode Mode) Result {
	if r.watched() != nil {
		if shared, changes := r.before.match(dot); shared != nil {
			return r.replay(shared, changes, mode)
		}
	}
	return r.program.Run(dot, mode)
}

// replay runs the templates that are stale: those that read a change, or what a stale one wrote differently.
func (r *Recording) replay(shared *state, changes []change, mode Mode) Result {
	w, files, fits := r.watched(), r.program.outputs, r.Fits(mode)
	stale := make([]bool, len(files))
	spread := func(c change) {
		for _, read := range c.places() {
			for _, reader := range w.readers[read] {
				stale[reader] = true
			}
		}
	}
	for _, one := range changes {
		spread(one)
	}

	m := r.program.machines.Get().(*machine)
	m.calls = w.calls
	defer r.program.release(m)
	done, dots := slices.Clone(w.outputs), dotsOf(files, shared.tables[0])
	next := 0
	for i, recorded := range w.outputs {
		if !stale[i] && !shared.lost && (fits || !recorded.Random) {
			continue
		}
		// The templates that were passed over leave their writes, and the name of each chart's last one.
		for ; next < i; next++ {
			if len(done[next].writes) > 0 {
				files[next].enter(dots[next], shared)
				m.run(files[next], dots[next], mode, shared)
			} else if files[next].basePath != files[next+1].basePath {
				files[next].enter(dots[next], shared)
			}
		}
		files[i].enter(dots[i], shared)
		done[i], next = m.run(files[i], dots[i], mode, shared), i+1
		if done[i].err != nil {
			break
		}
		if !done[i].writesAs(recorded.access) {
			for _, one := range slices.Concat(done[i].writes, recorded.writes) {
				spread(one.change)
			}
		}
	}
	return done.result(r.program.outputs)
}
