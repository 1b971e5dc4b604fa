package probe

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// AfterSteps moves marks to the manifests as the steps after Helm leave them. objects holds those by their manifests.
// A field that a step writes gets a key with no name, at that step's line.
func AfterSteps(manifests []*Manifest, marks []Mark, objects map[*Manifest][]postrender.Object) ([]*Manifest, []Mark) {
	var final []*Manifest
	var moved []Mark
	for _, one := range manifests {
		own := slices.DeleteFunc(slices.Clone(marks), func(mark Mark) bool { return mark.In != one })
		for _, object := range objects[one] {
			if object.Traced.Node == nil {
				final, moved = append(final, one), append(moved, own...)
				continue
			}
			p := newPatched(object)
			final, moved = append(final, p.Manifest), append(moved, p.marks(own)...)
		}
	}
	return final, append(moved, slices.DeleteFunc(slices.Clone(marks), func(mark Mark) bool { return mark.In != nil })...)
}

// patched is a manifest that has been through the steps.
type patched struct {
	*Manifest
	object postrender.Object
}

func newPatched(object postrender.Object) patched {
	text := strings.TrimSuffix(object.Traced.AsInput().Text, "\n")
	return patched{newManifest(engine.Manifest{File: object.File, Text: text}), object}
}

func (p patched) marks(own []Mark) (marks []Mark) {
	byPlace := map[string]Mark{}
	for _, mark := range own {
		if node := mark.field.NodeIn(mark.In.root); !mark.Absent && node != nil && node.Kind <= values.Scalar {
			byPlace[placeOf(node)] = mark
		} else if field, isKept := p.find(mark); isKept {
			marks = append(marks, p.mark(mark, field))
		}
	}
	postrender.Leaves(p.object.Traced.Node, func(field manifest.Field, leaf *values.Node) {
		var mark Mark
		if postrender.IsWritten(leaf) {
			mark.Keys = append(survivors(byPlace, field, leaf), values.Key{Origin: leaf.Origin})
		} else {
			mark = byPlace[placeOf(leaf)]
		}
		if len(mark.Keys) > 0 {
			marks = append(marks, p.mark(mark, field))
		}
	})
	slices.SortStableFunc(marks, func(a, b Mark) int { return cmp.Compare(a.Line, b.Line) })
	return marks
}

// placeOf tells the values of one manifest apart.
func placeOf(node *values.Node) string {
	return diag.Origin{Source: "-"}.At(node.Origin.Line, node.Origin.Column).Position()
}

// survivors are the keys that still show in an image or a name of which a step has changed another part.
func survivors(byPlace map[string]Mark, field manifest.Field, leaf *values.Node) []values.Key {
	i := slices.IndexFunc(leaf.Replaced, func(old *values.Node) bool { return !postrender.IsWritten(old) })
	if name := field[len(field)-1].Name; i < 0 || name != "image" && name != "name" || leaf.Replaced[i].Text == leaf.Text {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(byPlace[placeOf(leaf.Replaced[i])].Keys), func(key values.Key) bool {
		text := values.FromPlain(key.Value, key.Origin).Text
		return text == "" || !strings.Contains(leaf.Text, text)
	})
}

// find returns the field of a mark on an object, a map, a list or an absent field, unless a step has taken that over.
func (p patched) find(mark Mark) (manifest.Field, bool) {
	node, exists := p.object.Traced.At(mark.field)
	if mark.Absent {
		return mark.field, p.object.Writer(mark.field).Source == ""
	}
	isHelms := len(mark.field) == 0
	postrender.Leaves(node, func(_ manifest.Field, leaf *values.Node) { isHelms = isHelms || !postrender.IsWritten(leaf) })
	return mark.field, exists && isHelms
}

func (p patched) mark(mark Mark, field manifest.Field) Mark {
	mark.In, mark.Object, mark.Field, mark.field, mark.Line = p.Manifest, p.Object(), field.String(), field, 0
	if len(field) == 0 {
		field = field.Key("kind")
	}
	if node, exists := (kustomize.Object{Node: p.root}).At(field); exists && !mark.Absent {
		mark.Line = node.Origin.Line
	}
	return mark
}
