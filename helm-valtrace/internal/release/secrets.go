package release

import (
	"regexp"
	"strings"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

var secretKind = regexp.MustCompile(`kind"?: *["']?Secret\b`)

// teach gives a masker the release's values, and the Secrets that they were rendered into.
func (r *Release) teach(masker *secret.Masker, stored *releasev1.Release) {
	masker.Learn(nil, r.User)
	masker.Learn(nil, r.Chart.Values)
	documents := strings.Split(stored.Manifest, "\n---\n")
	for _, hook := range stored.Hooks {
		if hook != nil {
			documents = append(documents, hook.Manifest)
		}
	}
	var public secret.Public
	for _, text := range documents {
		if !secretKind.MatchString(text) {
			continue
		}
		if public == nil {
			public = secret.Public{r.Name: true, r.Namespace: true, r.Chart.Metadata.Name: true}
			values.Walk(r.Chart.Values, func(_ values.Path, value any) { public.Add(value) })
		}
		span := source.Span{Data: []byte(text)}
		roots, _ := span.Documents(1) // Helm has read it
		if len(roots) == 1 && span.CheckLimits(roots...) == nil {
			object, _ := values.Dialect{}.Read(span, roots[0])
			masker.LearnRendered(object, public)
		}
	}
}
