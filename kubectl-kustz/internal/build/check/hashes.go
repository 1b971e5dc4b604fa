package check

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// hashes finds the references that still have a generator's plain name. kustomize adds the hash only in the fields
// that it knows, and only within one namespace.
func (a App) hashes() diag.List {
	var findings diag.List
	for _, generated := range a.Objects {
		plain := generated.ID()
		plain.Name = a.Stem(plain)
		// That is the object itself, if it has no hash.
		if slices.ContainsFunc(a.Objects, func(other manifest.Object) bool { return other.ID() == plain }) {
			continue
		}
		for _, object := range a.Objects {
			for _, field := range References(object, plain, generated) {
				findings.Add(a.missedHash(object, field, generated.ID()))
			}
		}
	}
	return findings
}

// References returns the fields of an object that name a generated ConfigMap or Secret by its plain name.
func References(object manifest.Object, plain manifest.ID, generated manifest.Object) []manifest.Field {
	search := referenceSearch{target: plain, data: generated.Map("data"), namespace: object.ID().Namespace}
	search.visit(nil, nil, map[string]any(object))
	return search.found
}

func (a App) missedHash(object manifest.Object, field manifest.Field, generated manifest.ID) *diag.Finding {
	id := object.ID()
	finding := diag.Warnf(a.line(object, field), "%s names the %s %s, which does not exist: its name gets a hash",
		id, generated.Kind, a.Stem(generated)).
		Under("unhashed-reference", "").See(a.Cause(generated, nil), "it is generated here")
	if id.Namespace != generated.Namespace {
		return finding.Fix("kustomize follows a name only within one namespace, so write namespace: %s in kustz.yml",
			cmp.Or(id.Namespace, generated.Namespace))
	}
	path := field.Keys()
	for i, name := range path {
		path[i] = strings.ReplaceAll(name, "/", `\/`)
	}
	return finding.Fix("add this to generatorOptions.references: {kind: %s, path: %s, to: %s}",
		id.Kind, strings.Join(path, "/"), generated.Kind)
}

// referenceSearch goes through one object. An app and its config often share a name, so the name alone proves
// nothing: the fields around it must say that a ConfigMap or a Secret is meant.
type referenceSearch struct {
	target manifest.ID
	// data is the target's, and namespace that of the object that is searched.
	data      manifest.Object
	namespace string
	found     []manifest.Field
}

func (s *referenceSearch) visit(field manifest.Field, holder manifest.Object, value any) {
	switch value := value.(type) {
	case string:
		if value == s.target.Name && s.isReference(field, holder) {
			s.found = append(s.found, field)
		}
	case []any:
		for i, item := range value {
			s.visit(field.Item(i), holder, item)
		}
	case map[string]any:
		for name, inner := range value {
			if !slices.Contains([]string{"labels", "matchLabels", corev1.LastAppliedConfigAnnotation}, name) {
				s.visit(field.Key(name), value, inner)
			}
		}
	}
}

// isReference takes the map that holds the field.
func (s *referenceSearch) isReference(field manifest.Field, holder manifest.Object) bool {
	keys := field.Keys()
	if len(keys) < 2 {
		return s.marks(keys[0])
	}
	parent, name := keys[len(keys)-2], keys[len(keys)-1]
	switch namespace := holder.Text("namespace"); {
	case namespace != "" && namespace != cmp.Or(s.target.Namespace, s.namespace, namespace):
		return false
	case name == "value" && parent == "env":
		return s.marks(holder.Text("name")) && strings.HasSuffix(holder.Text("name"), "NAME")
	case name != "name":
		return s.marks(name)
	case holder.Text("kind") != "":
		return holder.Text("kind") == s.target.Kind
	case s.marks(parent):
		return true
	}
	// Kubernetes' way to pick one key has the fields name and key.
	return s.data[holder.Text("key")] != nil && !mentions(parent, inputs.Secret) && !mentions(parent, inputs.ConfigMap)
}

func (s *referenceSearch) marks(name string) bool {
	if s.target.Kind == inputs.Secret {
		// A secret store or a provider class is an object of another kind.
		return (mentions(name, "secret") || mentions(name, "credential") || mentions(name, "certificateRef")) &&
			!mentions(name, "store") && !mentions(name, "class")
	}
	return mentions(name, inputs.ConfigMap)
}

func mentions(name, word string) bool {
	return strings.Contains(strings.ToLower(strings.ReplaceAll(name, "_", "")), strings.ToLower(word))
}
