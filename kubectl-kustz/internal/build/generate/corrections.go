package generate

import (
	"encoding/json"
	"fmt"
	"regexp"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Corrections are kustomize's last steps. They follow from the objects that it builds without them, because
// resources, components and patches can each decide what a claim, a subject or an image ends up as.
type Corrections struct {
	Images       []types.Image
	Transformers []string
	Findings     diag.List
}

// Needed reports whether a build with the corrections gives other objects.
func (c Corrections) Needed() bool { return len(c.Images)+len(c.Transformers) > 0 }

// patch adds a strategic merge patch or a JSON patch for one object.
func (c *Corrections) patch(purpose string, id manifest.ID, patch any) {
	c.Transformers = append(c.Transformers, patchTransformer(fmt.Sprint(purpose, "-", len(c.Transformers)), id, patch))
}

func patchTransformer(name string, id manifest.ID, patch any) string {
	text, _ := json.Marshal(patch) // maps, lists and texts
	return fmt.Sprintf(`apiVersion: builtin
kind: PatchTransformer
metadata: {name: %s}
target: {kind: %s, name: '%s', namespace: '%s'}
patch: |
  %s
`, name, id.Kind, regexp.QuoteMeta(id.Name), id.Namespace, text)
}
