package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// pool lets the sides of a change share the work that is the same in both. A nil pool shares nothing.
type pool struct {
	runs workers.Memo[[sha256.Size]byte, *pastRun]
}

// pastRun is an outcome, with the answers that led to it.
type pastRun struct {
	outcome
	asked []question
}

// question is a look at one name, and what it found.
type question struct {
	name   string
	isRead bool
	answer answer
}

type answer struct {
	name          string
	isDir, failed bool
	content       [sha256.Size]byte
}

func (p *pool) outcome(t *Trace) outcome {
	if p == nil {
		return t.run(t.standIns)
	}
	var own *pastRun
	past := p.runs.Get(t.digest(), func() *pastRun {
		files := &witness{standIns: t.standIns}
		own = &pastRun{outcome: t.run(files)}
		own.asked = files.asked
		return own
	})
	// A failure names the lines of its own side.
	if past == own || past.err == nil && len(past.problems) == 0 && !slices.ContainsFunc(past.asked, t.differsAt) {
		return past.outcome
	}
	return t.run(t.standIns)
}

// digest sums up all that a run depends on, but the real files.
func (t *Trace) digest() [sha256.Size]byte {
	s := t.standIns
	sum := sha256.New()
	encoder := json.NewEncoder(sum) // these types always encode, and a hash takes every write
	_ = encoder.Encode([]string{t.builder.root, t.dir})
	_ = encoder.Encode([]bool{t.request.Unrestricted, t.isSorted, s.hasInput})
	_ = encoder.Encode(s.kustomizations)
	_ = encoder.Encode(s.files)
	_ = encoder.Encode(t.fetched)
	return [sha256.Size]byte(sum.Sum(nil))
}

func (t *Trace) differsAt(q question) bool {
	if q.isRead {
		return q.answer != readAnswer(t.standIns.Read(q.name))
	}
	return q.answer != placeAnswer(t.standIns.Locate(q.name))
}

// witness notes what a run asks for.
type witness struct {
	standIns standIns
	asked    []question
}

func (w *witness) Locate(name string) Place {
	found := w.standIns.Locate(name)
	w.asked = append(w.asked, question{name: name, answer: placeAnswer(found)})
	return found
}

func (w *witness) Read(name string) (*source.File, error) {
	file, err := w.standIns.Read(name)
	if w.standIns.kustomizations[name] == nil { // those are in the digest, and each read moves on to the next visit
		w.asked = append(w.asked, question{name: name, isRead: true, answer: readAnswer(file, err)})
	}
	return file, err
}

func placeAnswer(found Place) answer {
	return answer{name: found.Name, isDir: found.IsDir, failed: found.Err != nil}
}

func readAnswer(file *source.File, err error) answer {
	if err != nil {
		return answer{failed: true}
	}
	return answer{content: sha256.Sum256(file.Data)}
}
