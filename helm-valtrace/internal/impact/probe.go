package impact

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/values"
)

// baseline is the pinned render of the user's own values.
type baseline struct {
	*engine.Pinned
	// documents parses a file when it is first needed: most never change.
	documents map[string]func() ([]*document, error)
	// broken says that one of the files that were needed is not YAML.
	broken atomic.Bool
}

func (a *Analysis) renderBaseline() (*baseline, error) {
	pinned, err := a.render(context.Background(), a.trace.User.Values, engine.FirstThrow)
	base := &baseline{Pinned: pinned, documents: map[string]func() ([]*document, error){}}
	for name, text := range pinned.Files {
		base.documents[name] = sync.OnceValues(func() ([]*document, error) { return parse(text) })
	}
	return base, err
}

func (b *baseline) of(file string) []*document {
	if parsed := b.documents[file]; parsed != nil {
		documents, err := parsed()
		if err != nil {
			b.broken.Store(true)
		}
		return documents
	}
	return nil
}

// render waits for a free core.
func (a *Analysis) render(ctx context.Context, user map[string]any, throw engine.Throw) (*engine.Pinned, error) {
	if err := a.cores.Acquire(ctx, 1); err != nil {
		return &engine.Pinned{}, err
	}
	defer a.cores.Release(1)
	return engine.RenderPinned(a.trace.Chart.Engine, a.trace.Chart.Chart, user, a.options, throw)
}

// hit is a difference in one object.
type hit struct {
	difference
	// object is the baseline's, unless only the probe has it.
	object *document
}

// outcome is what one probe showed.
type outcome struct {
	hits []hit
	// marked holds, by key, the fields in which a marker turned up.
	marked map[int][]hit
	// unexplained says that more changed than the markers.
	unexplained bool
	// outside says that text changed which is no field: a comment, or the notes.
	outside bool
	// refused says that fail or required stopped it, and failed that it gave no manifests for any reason.
	refused, failed bool
}

func (o outcome) changed() bool { return len(o.hits) > 0 || o.outside }

// probe renders other values, and compares the result with the baseline.
func (a *Analysis) probe(ctx context.Context, user map[string]any) outcome {
	return a.against(a.render(ctx, user, engine.FirstThrow))
}

func (a *Analysis) against(pinned *engine.Pinned, err error) outcome {
	base, baseErr := a.baseline()
	if err != nil || baseErr != nil {
		return outcome{failed: true, refused: pinned.Refused && baseErr == nil}
	}
	o := outcome{marked: map[int][]hit{}}
	files := maps.Clone(base.Files)
	maps.Copy(files, pinned.Files)
	for file := range files {
		text := pinned.Files[file]
		if text == base.Files[file] {
			continue
		}
		before := len(o.hits)
		if !engine.IsNotes(file) {
			documents, err := parse(text)
			if err != nil {
				return outcome{failed: true}
			}
			o.compare(base.of(file), documents)
		}
		o.outside = o.outside || len(o.hits) == before
	}
	return o
}

func (o *outcome) compare(base, probed []*document) {
	matches := pairDocuments(base, probed)
	for i, j := range matches {
		if j < 0 {
			o.hits, o.unexplained = append(o.hits, hit{object: base[i]}), true
			continue
		}
		found := differences(nil, nil, base[i].root, probed[j].root)
		for _, one := range found {
			o.hits = append(o.hits, hit{one, base[i]})
		}
		if len(found) > 0 && !o.unexplained {
			o.unexplained = !same(base[i].root, unmarked(probed[j].root, nil, func(key int, at manifest.Field) {
				o.marked[key] = append(o.marked[key], hit{difference{field: at, rewritten: true}, base[i]})
			}))
		}
	}
	for j, object := range probed {
		if !slices.Contains(matches, j) {
			o.hits, o.unexplained = append(o.hits, hit{difference{absent: true}, object}), true
		}
	}
}

// with returns the user's values with some of the keys changed.
func (a *Analysis) with(group []*subject, change func(*subject) (any, bool)) map[string]any {
	user := a.trace.User.Values
	for _, s := range group {
		if value, ok := change(s); ok {
			user = values.Put(user, s.path, value)
		}
	}
	return user
}
