package view

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// maxDetailed is how many apps a hover renders. Of the others it tells only whether the line wins.
const maxDetailed = 3

// Hover is the story of one key.
type Hover struct {
	At diag.Origin
	// Doc is empty for a field of an object.
	Doc      Doc
	Outcomes []Outcome
}

// Doc is what a chart says of a key.
type Doc struct {
	Key     string   `secret:"key"`
	Comment []string `secret:"comment"`
	// Default counts only if DefaultAt is set.
	Default   any
	DefaultAt diag.Origin
	Schema    string
}

// Outcome is what becomes of a line in one app.
type Outcome struct {
	App  string `secret:"none"`
	fate fate
	// Winner is the line that wins, where that is another.
	Winner diag.Origin
	Detail Detail
}

// Detail is what takes a render, or the app's secrets.
type Detail struct {
	Key string `secret:"key"`
	// Value is the winner's. It counts only with HasValue.
	Value    any
	HasValue bool
	// Fields are those that the line decides, and Why says why there are none.
	Fields []Field
	Why    string
}

// Field is a field of an object, or without a Name the whole object.
type Field struct{ Object, Name, Note string }

// Hover reports false if no app reads a key at the place.
func (v *View) Hover(ctx context.Context, name string, at buffer.Place) (Hover, bool) {
	uses := v.usesAt(name, at)
	if len(uses) == 0 {
		return Hover{}, false
	}
	// The apps in which the line wins come first, so that its fields are among the details.
	slices.SortStableFunc(uses, func(a, b use) int { return int(a.fate - b.fate) })
	h := Hover{At: uses[0].at}
	for i, one := range uses {
		outcome := Outcome{App: one.app.ID, fate: one.fate}
		if one.fate == loses || one.fate == feeds {
			outcome.Winner = v.masked(one.app, one.layers[:1])[0]
		}
		if i < maxDetailed {
			h.addDetail(ctx, v.studyOf(one.app), one.mark, &outcome)
		}
		h.Outcomes = append(h.Outcomes, outcome)
	}
	return h, true
}

// Prepare does the renders that each hover in a file starts from.
func (v *View) Prepare(name string) {
	apps := v.readersOf(name)
	for _, app := range apps[:min(maxDetailed, len(apps))] {
		s := v.studyOf(app)
		if s == nil || s.trace == nil || v.ctx.Err() != nil {
			continue
		}
		// Only a probe has the analysis learn what each template reads.
		if keys := s.user.Root.Keys(); len(keys) > 0 {
			s.decidedBy(v.ctx, keys[0])
		}
	}
}

func (h *Hover) addDetail(ctx context.Context, s *study, m mark, outcome *Outcome) {
	switch {
	case s == nil:
	case s.user == nil:
		outcome.Detail = s.detailOfField(m)
	default:
		outcome.Detail = s.detailOfKey(ctx, m)
		if h.Doc.DefaultAt.Source == "" {
			h.Doc = s.doc(m.key())
		}
	}
}

func (s *study) doc(key values.Path) Doc {
	doc := Doc{Key: key.String()}
	if s.trace == nil {
		return redact(s, doc)
	}
	if defaults := lint.Defaults(s.trace, key); len(defaults) > 0 {
		doc.Default, doc.DefaultAt = defaults[0].Plain(), defaults[0].Origin
	}
	for _, view := range s.trace.Views(key) {
		if len(doc.Comment) == 0 && len(view.Path) > 0 {
			doc.Comment = s.trace.Chart.Comment(view.Chart, view.Path)
		}
		if doc.Schema == "" && len(view.Path) > 0 {
			doc.Schema = s.job.Schemas().Constraint(view.Chart, view.Path)
		}
	}
	return redact(s, doc)
}

func (s *study) detailOfKey(ctx context.Context, m mark) Detail {
	key := m.key()
	d, winner := Detail{Key: key.String()}, s.winner(key)
	switch {
	case winner == nil || m.fate == merges:
	case m.fate == loses:
		// A value that stands higher up would be masked by the wrong key.
		if s.winner(key[:len(key)-1]) != winner {
			d.Value, d.HasValue = winner.Plain(), true
		}
	case s.trace == nil:
		d.Why = "its fields are not known without the chart"
	default:
		d.Fields, d.Why = s.decidedBy(ctx, winner.AsKey(key))
	}
	return redact(s, d)
}

func (s *study) decidedBy(ctx context.Context, key values.Key) (fields []Field, why string) {
	verdicts, err := s.job.Judge(ctx, s.analysis(), []values.Key{key}, func(values.Key) bool { return true })
	if err != nil {
		return nil, "its fields are not known, because the chart does not render"
	}
	return lists.Map(verdicts[0].Effects, func(e probe.Effect) Field {
		return Field{Object: e.Object, Name: e.Field, Note: e.Note(key.Value)}
	}), verdicts[0].Status.Why()
}

func (s *study) detailOfField(m mark) (d Detail) {
	isHere := func(at diag.Origin) bool { return spotOf(at) == spotOf(m.at) }
	isBeaten := func(loser *values.Node) bool { return isHere(loser.Origin) }
	var objects []objecttrace.Object
	for _, object := range objecttrace.List(s.objects, nil, s.job.Secrets) {
		object.Fields = lists.Filter(object.Fields, func(f objecttrace.Field) bool {
			return isHere(f.Origin) || slices.ContainsFunc(f.Node().Replaced, isBeaten)
		})
		if len(object.Fields) > 0 {
			objects = append(objects, object)
		}
	}
	for _, object := range redact(s, objects) {
		for _, f := range object.Fields {
			if m.fate != loses {
				d.Fields = append(d.Fields, Field{Object: object.Object, Name: f.Name})
			}
			if !isHere(f.Origin) {
				d.Value, d.HasValue = f.Value, true
			}
		}
	}
	d.Fields = redact(s, d.Fields)
	return d
}
