package probe

import (
	"slices"
	"sync"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// baseline is the pinned render of the user's own values.
type baseline struct {
	*engine.Pinned
	// documents parses a file when it is first needed: most never change.
	documents map[string]func() ([]*document, error)
	blocks    map[string]func() *blocks.Reader
	// broken says that one of the files that were needed is not YAML.
	broken atomic.Bool
}

func (a *Analysis) renderBaseline() (*baseline, error) {
	pinned, err := a.render(a.trace.User.Values, engine.FirstSeed)
	base := &baseline{Pinned: pinned, documents: map[string]func() ([]*document, error){}}
	base.blocks = map[string]func() *blocks.Reader{}
	for name, text := range pinned.Files {
		base.documents[name] = sync.OnceValues(func() ([]*document, error) {
			documents, err := parse(text)
			for _, one := range documents {
				one.file = name
			}
			return documents, err
		})
		if len(text) > blocks.Small {
			base.blocks[name] = learnIfOftenAsked(text)
		}
	}
	return base, err
}

// learnIfOftenAsked returns nil the first few times, because learning takes as long as to parse the text that often.
func learnIfOftenAsked(text string) func() *blocks.Reader {
	const few = 3
	var asked atomic.Int32
	learn := sync.OnceValue(func() *blocks.Reader { return blocks.Learn(text, blocks.ByNodes(asText)) })
	return func() *blocks.Reader {
		if asked.Add(1) <= few {
			return nil
		}
		return learn()
	}
}

// of returns the objects of one template.
func (b *baseline) of(file string) []*document {
	parsed := b.documents[file]
	if parsed == nil {
		return nil
	}
	documents, err := parsed()
	if err != nil {
		b.broken.Store(true)
	}
	return documents
}

// parseVariant reads a probe's text of one template.
func (b *baseline) parseVariant(file, text string) ([]*document, error) {
	var known *blocks.Reader
	if b.blocks[file] != nil {
		known = b.blocks[file]()
	}
	if known != nil {
		if trees, ok := known.Documents(text); ok {
			return lists.Map(trees, func(tree map[string]any) *document { return newDocument(nil, tree) }), nil
		}
	}
	return parse(text)
}

// changedFiles lists the templates whose text is not the baseline's.
func (b *baseline) changedFiles(files map[string]string) []string {
	var changed []string
	for file, text := range files {
		if text != b.Files[file] {
			changed = append(changed, file)
		}
	}
	for file, text := range b.Files {
		if _, isRendered := files[file]; !isRendered && text != "" {
			changed = append(changed, file)
		}
	}
	return changed
}

// hit is a difference in one object.
type hit struct {
	difference
	// object is the baseline's, unless only the probe has it.
	object *document
}

// evidence is what probes have shown.
type evidence struct {
	hits []hit
	// otherText says that text changed which is no field: a comment, or the notes.
	otherText bool
	// failed says that there were no manifests, for any reason.
	failed bool
	// refused says that the reason was fail or required.
	refused bool
}

func (e *evidence) changed() bool { return len(e.hits) > 0 || e.otherText }

func (e *evidence) add(more evidence) {
	e.hits = append(e.hits, more.hits...)
	e.otherText = e.otherText || more.otherText
	e.failed = e.failed || more.failed
	e.refused = e.refused || more.refused
}

// outcome is what one probe showed.
type outcome struct {
	evidence
	// markers holds, by the index of a key, the fields in which its marker turned up.
	markers map[int][]hit
	// unexplained says that more changed than the markers.
	unexplained bool
}

// probe renders other values, and compares the result with the baseline.
func (a *Analysis) probe(user map[string]any) outcome {
	return a.compareWithBaseline(a.render(user, engine.FirstSeed))
}

func (a *Analysis) compareWithBaseline(pinned *engine.Pinned, err error) outcome {
	base, baseErr := a.baseline()
	if err != nil || baseErr != nil {
		return outcome{evidence: evidence{failed: true, refused: pinned.Refused && baseErr == nil}}
	}
	result := outcome{markers: map[int][]hit{}}
	for _, file := range base.changedFiles(pinned.Files) {
		hitsBefore := len(result.hits)
		if !engine.IsNotes(file) {
			documents, err := base.parseVariant(file, pinned.Files[file])
			if err != nil {
				return outcome{evidence: evidence{failed: true}}
			}
			result.compareTemplate(base.of(file), documents)
		}
		if len(result.hits) == hitsBefore {
			result.otherText = true
		}
	}
	return result
}

func (o *outcome) compareTemplate(base, probed []*document) {
	matches := matchDocuments(base, probed)
	for i, j := range matches {
		if j == manifest.NoMatch {
			o.hits = append(o.hits, hit{object: base[i]})
			o.unexplained = true
		} else {
			o.compareObject(base[i], probed[j])
		}
	}
	for j, object := range probed {
		if !slices.Contains(matches, j) {
			o.hits = append(o.hits, hit{difference{absent: true}, object})
			o.unexplained = true
		}
	}
}

func (o *outcome) compareObject(base, probed *document) {
	found := differences(base.tree, probed.tree)
	for _, one := range found {
		o.hits = append(o.hits, hit{one, base})
	}
	if len(found) == 0 || o.unexplained {
		return
	}
	clean := removeMarkers(map[string]any(probed.tree), nil, func(key int, at manifest.Field) {
		o.markers[key] = append(o.markers[key], hit{difference{field: at, rewritten: true}, base})
	})
	o.unexplained = !values.Equal(map[string]any(base.tree), clean)
}
