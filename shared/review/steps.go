package review

import (
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kustomize"
)

// Causes is for a caller that compares the objects itself. It returns the edited line behind a changed field or, if
// one side has no Node, behind the object's coming or going. Both sides of the Builds must be set.
func (b Builds) Causes(from, to kustomize.Object, change manifest.FieldChange) []manifest.Cause {
	finder := causeFinder{Builds: b, from: b.From, to: b.To}
	if from.Node == nil || to.Node == nil {
		return finder.ofObject(versions{from, to})
	}
	return finder.ofField(versions{from, to}, change)
}

// Overridden is for the same caller. It lists the edited lines that a later step overrides.
func (b Builds) Overridden(from, to []kustomize.Object, changed []objectdiff.Object) []Ineffective {
	return b.overridden(pairObjects(from, to), changed)
}
