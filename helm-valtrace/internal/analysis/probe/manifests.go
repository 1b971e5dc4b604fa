package probe

import (
	"errors"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Manifest is one document of the real render.
type Manifest struct {
	engine.Manifest
	// document is nil for one that holds only comments.
	*document
	// pinned is the same object in the baseline, or nil.
	pinned *document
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
	manifests := make([]*Manifest, len(rendered))
	byFile := map[string][]*Manifest{}
	for i, one := range rendered {
		manifests[i] = &Manifest{Manifest: one}
		documents, _ := parse(one.Text) // what only Helm can read is printed without marks
		if len(documents) > 0 {
			manifests[i].document = documents[0]
			byFile[one.File] = append(byFile[one.File], manifests[i])
		}
	}
	base, _ := a.baseline() // without one, every key is undetermined
	for file, inFile := range byFile {
		linkToBaseline(inFile, base.of(file))
	}
	return manifests, nil
}

func linkToBaseline(manifests []*Manifest, pinned []*document) {
	documents := lists.Map(manifests, func(one *Manifest) *document { return one.document })
	for i, j := range matchDocuments(documents, pinned) {
		if j != manifest.NoMatch {
			manifests[i].pinned = pinned[j]
		}
	}
}
