package target

import (
	"bytes"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Footprint is the lines that a target's layers are read from, by file. A file that is read whole has no set of lines.
type Footprint map[string]map[int]bool

// Footprint needs no chart, so it can tell who else reads a line without computing them.
func (t Target) Footprint() Footprint {
	f := Footprint{}
	for _, layer := range t.Layers {
		switch {
		case layer.File != "":
			f[layer.File] = nil
		case layer.Text != nil:
			for i := range bytes.Count(layer.Text.Data, []byte("\n")) + 2 {
				f.add(layer.Placed(layer.Text.Origin.At(layer.Text.Origin.Line+i, 0)))
			}
		case layer.Values != nil:
			f.addNode(layer.Values)
		case layer.Assignment != "":
			f.add(layer.Origin)
		}
	}
	return f
}

func (f Footprint) addNode(node *values.Node) {
	node.Each(func(part *values.Node) {
		f.add(part.Origin)
		for _, use := range part.Uses {
			f.addNode(use.Definition)
		}
	})
}

func (f Footprint) add(at diag.Origin) {
	lines, known := f[at.Source]
	switch {
	case at.Line == 0:
	case !known:
		f[at.Source] = map[int]bool{at.Line: true}
	case lines != nil:
		lines[at.Line] = true
	}
}

// Has reports whether the target reads the line at an origin.
func (f Footprint) Has(at diag.Origin) bool {
	lines, known := f[at.Source]
	return known && (lines == nil || lines[at.Line])
}

// Files lists the files in order.
func (f Footprint) Files() []string { return slices.Sorted(maps.Keys(f)) }
