package layer

import (
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// readings holds what each major version of Helm makes of a file.
type readings struct {
	byMajor workers.Results[int, reading]
}

type reading struct {
	root     *values.Node
	repeated diag.List
}

// readFile parses a file once for all apps, and for both sides of a change.
func (r *Reader) readFile(e engine.Engine, file *source.File) (*values.Node, diag.List, error) {
	known := workspace.Derive(r.Workspace, file, func(*source.File) *readings { return &readings{} })
	read, err := known.byMajor.Get(e.Major(), func() (read reading, err error) {
		read.root, read.repeated, err = engine.Read(e, file.Span())
		return read, err
	})
	return read.root, read.repeated.Copy(), diag.CopyError(err)
}

// readText parses a layer's Text, with each place in a real file. The findings are keys that are given twice.
func readText(e engine.Engine, layer target.Layer) (*values.Node, diag.List, error) {
	placed := func(findings diag.List) diag.List {
		return findings.Edited(func(f *diag.Finding) {
			f.Origin = layer.Placed(f.Origin)
			for i, related := range f.Related {
				f.Related[i].Origin = layer.Placed(related.Origin)
			}
		})
	}
	root, repeated, err := engine.Read(e, *layer.Text)
	if err != nil {
		return nil, nil, placed(diag.From(err))
	}
	return values.WithOrigins(root, layer.Placed), placed(repeated), nil
}
