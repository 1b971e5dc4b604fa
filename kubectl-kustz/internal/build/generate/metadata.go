package generate

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

// maxAnnotations is the API server's limit on all the annotations of an object.
const maxAnnotations = 256 << 10

// labels checks a map of labels. It is nil if there are none.
func (g *generator) labels(texts map[string]spec.Text) map[string]string {
	labels := g.keyed(texts, func(key string) string { return key })
	for key, value := range labels {
		if content.IsLabelValue(value) != nil {
			g.findings.Add(texts[key].Errorf("label", "this is not a valid value for a label").
				Fix("use up to 63 letters, digits, dashes, underscores and dots; an annotation takes any text"))
		}
	}
	return labels
}

// relabelled lays some labels over a copy of others. One that is null is left out.
func (g *generator) relabelled(beneath map[string]string, texts map[string]spec.Text) map[string]string {
	labels := maps.Clone(beneath)
	for key := range texts {
		delete(labels, key)
	}
	maps.Copy(labels, g.labels(texts))
	return labels
}

// extraLabels is labels for those that go on the pods beside the selector's.
func (g *generator) extraLabels(texts map[string]spec.Text, selector map[string]string) map[string]string {
	labels := g.labels(texts)
	for key, value := range labels {
		if selected, ok := selector[key]; ok && selected == value {
			delete(labels, key) // or cron jobs' pods would get it too
		} else if ok {
			g.findings.Add(texts[key].Errorf("label",
				"the label %s selects the pods, and cannot be set to another value", key).
				Fix("use another key, or set selector"))
		}
	}
	return labels
}

func (g *generator) annotations(texts map[string]spec.Text) map[string]string {
	annotations, size := g.keyed(texts, strings.ToLower), 0
	for _, key := range spec.Names(texts) {
		size += len(key) + len(texts[key].Value)
		if size > maxAnnotations {
			g.findings.Add(texts[key].Errorf("limit", "the annotations are over the limit of 256 KiB").
				Fix("move the text into a ConfigMap"))
			break
		}
	}
	return annotations
}

func (g *generator) keyed(texts map[string]spec.Text, checkedAs func(string) string) map[string]string {
	var plain map[string]string
	for _, key := range spec.Names(texts) {
		text := texts[key]
		text.Node = nil // points at the key
		switch {
		case content.IsLabelKey(checkedAs(key)) != nil:
			text.Key = text.Key[:len(text.Key)-1]
			g.findings.Add(text.Errorf("key", "this is not a valid key for %s", text.Key).
				Fix("write NAME or DOMAIN/NAME, in up to 63 letters, digits, dashes, underscores and dots"))
		case !inputs.ReadsAsText(key):
			g.findings.Add(text.Errorf("key",
				"the key %s looks like a number, a boolean or a date, which kustomize cannot build", key).
				Fix("add a letter to it"))
		case plain == nil:
			plain = map[string]string{key: text.Value}
		default:
			plain[key] = text.Value
		}
	}
	return plain
}
