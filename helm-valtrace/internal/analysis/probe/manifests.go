package probe

import (
	"errors"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Manifest is one document of the real render.
type Manifest struct {
	engine.Manifest
	Parsed values.Rendered
	// document is nil for one that holds only comments.
	*document
	// pinned returns the same object in the baseline, or nil. It is nil where the document is.
	pinned func() *document
}

func newManifest(one engine.Manifest) *Manifest {
	m := &Manifest{Manifest: one, Parsed: values.NewRendered(one.Text)}
	if documents, _ := documentsIn(m.Parsed); len(documents) > 0 { // what only Helm can read is printed without marks
		m.document = documents[0]
	}
	return m
}

// Object is Kind/name, or "" if the document is empty.
func (m *Manifest) Object() string {
	if m.document == nil {
		return ""
	}
	return m.id.String()
}

func renderByHelm(t *provenance.Trace, prober *engine.Prober) ([]engine.Manifest, error) {
	rendered, err := prober.Template()
	if _, isFinding := errors.AsType[*diag.Finding](err); err != nil && !isFinding {
		return nil, renderFailure(t, err)
	}
	return rendered, err
}

func (a *Analysis) parseManifests() ([]*Manifest, error) {
	rendered, err := a.Rendered()
	if err != nil {
		return nil, err
	}
	manifests := lists.Map(rendered, newManifest)
	byFile := map[string][]*Manifest{}
	for _, one := range manifests {
		if one.document != nil {
			byFile[one.File] = append(byFile[one.File], one)
		}
	}
	base, _ := a.baseline() // without one, every key is undetermined
	for file, inFile := range byFile {
		documents := lists.Map(inFile, func(one *Manifest) *document { return one.document })
		matches := sync.OnceValue(func() []int { return matchDocuments(documents, base.of(file)) })
		for i, one := range inFile {
			one.pinned = func() *document {
				if matches()[i] == manifest.NoMatch {
					return nil
				}
				return base.of(file)[matches()[i]]
			}
		}
	}
	return manifests, nil
}
