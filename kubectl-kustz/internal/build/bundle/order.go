package bundle

import (
	"fmt"
	"regexp"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Order is a member's place among the others, as Argo CD's sync waves.
type Order struct {
	// Offset is added to the wave of each of its objects.
	Offset int
	// IsNeeded says that another member waits for it.
	IsNeeded bool
	Objects  []manifest.Object
}

// patches give the objects their waves in the list of all apps. The app's own folder stays as it is.
func (o Order) patches() (patches []types.Patch) {
	if o.Offset != 0 {
		patches = append(patches, annotating(&types.Selector{AnnotationSelector: "!" + waves.Annotation},
			map[string]string{waves.Annotation: strconv.Itoa(o.Offset)}))
	}
	for _, object := range o.Objects {
		annotations := map[string]string{}
		switch hasWave := object.Text("metadata", "annotations", waves.Annotation) != ""; {
		case o.Offset == 0:
		case object.ID().Kind == "Namespace": // earlier apps may live in it too
			annotations[waves.Annotation] = strconv.Itoa(waves.Of(object))
		case hasWave:
			annotations[waves.Annotation] = strconv.Itoa(waves.Of(object) + o.Offset)
		}
		// Argo CD runs a PostSync hook after all waves, and so after the apps that wait for it.
		if o.IsNeeded && waves.When(object) == waves.After {
			annotations[waves.HookAnnotation] = "Sync"
		}
		if len(annotations) > 0 {
			patches = append(patches, annotating(selecting(object.ID()), annotations))
		}
	}
	return patches
}

// selecting finds an object before its name has a hash, and after.
func selecting(id manifest.ID) *types.Selector {
	name := regexp.QuoteMeta(id.Name)
	if id.Stem() != id.Name {
		name += "|" + regexp.QuoteMeta(id.Stem())
	}
	return &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Kind: id.Kind}, Name: name, Namespace: id.Namespace}}
}

func annotating(target *types.Selector, annotations map[string]string) types.Patch {
	patch := "kind: any\nmetadata:\n  name: any\n  annotations:\n"
	for _, key := range lists.Keys(annotations) {
		patch += fmt.Sprintf("    %s: %q\n", key, annotations[key])
	}
	return types.Patch{Target: target, Patch: patch}
}
