// Package reference tells whether one object depends on a ConfigMap, a Secret or a ServiceAccount.
//
// It goes by the names of fields and not by a list of paths, so it also reads custom resources and
// the templates inside them. In doubt it says yes, because a wrong no deletes what is in use.
package reference

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/shared/kube/manifest"
)

// fieldWords returns the words that mark a field as a reference to a kind.
func fieldWords(id manifest.ID) []string {
	if id.Group != "" {
		return nil
	}
	switch id.Kind {
	case "ConfigMap":
		return []string{"configmap"}
	case "Secret":
		return []string{"secret", "credential", "certificateref"}
	case "ServiceAccount":
		return []string{"serviceaccount"}
	}
	return nil
}

// Tracked reports whether Refers can find the users of an object.
func Tracked(id manifest.ID) bool { return fieldWords(id) != nil }

// Finished reports whether an object is a Pod or a Job that will start no more containers.
func Finished(object manifest.Object) bool {
	switch id := object.ID(); {
	case id.Group == "" && id.Kind == "Pod":
		phase := object.Text("status", "phase")
		return phase == "Succeeded" || phase == "Failed"
	case id.Group == "batch" && id.Kind == "Job":
		return slices.ContainsFunc(object.Items("status", "conditions"), func(condition manifest.Object) bool {
			kind := condition.Text("type")
			return condition.Text("status") == "True" && (kind == "Complete" || kind == "Failed")
		})
	}
	return false
}

// Refers reports whether an object names the target.
func Refers(object manifest.Object, target manifest.ID) bool {
	s := search{target: target, words: fieldWords(target), hashed: target.Stem() != target.Name}
	// An object outside all namespaces may mean any of them.
	s.namespace = cmp.Or(object.ID().Namespace, target.Namespace)
	for field, value := range object {
		if field != "status" && field != "metadata" && s.finds(object, "", field, value) {
			return true
		}
	}
	// Ingress controllers take references in annotations. Others only quote an earlier state there.
	s.hashed = false
	return s.finds(nil, "metadata", "annotations", object.Map("metadata")["annotations"])
}

type search struct {
	target    manifest.ID
	words     []string
	namespace string
	// hashed says that the name ends in a hash, and so cannot turn up by chance.
	hashed bool
}

// finds looks at one field of the map holder, which is itself the value of the field parent.
func (s search) finds(holder manifest.Object, parent, field string, value any) bool {
	switch value := value.(type) {
	case string:
		return field != corev1.LastAppliedConfigAnnotation && s.names(holder, parent, field, value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return s.finds(holder, parent, field, item) })
	case map[string]any:
		for name, below := range value {
			if s.finds(value, field, name, below) {
				return true
			}
		}
	}
	return false
}

func (s search) names(holder manifest.Object, parent, field, text string) bool {
	// A controller may take it as an argument, as in --default-ssl-certificate=NAMESPACE/NAME.
	if field != "image" && strings.HasSuffix("="+text, "="+s.target.Namespace+"/"+s.target.Name) {
		return true
	}
	mentioned := text == s.target.Name || s.hashed && strings.Contains(text, s.target.Name)
	if !mentioned || cmp.Or(holder.Text("namespace"), holder.Text("secretNamespace"),
		s.namespace) != s.target.Namespace {
		return false
	}
	return s.hashed || s.marks(field) || field == "name" && (s.marks(parent) || holder.Text("kind") == s.target.Kind)
}

func (s search) marks(field string) bool {
	field = strings.ToLower(field)
	return slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(field, word) })
}

// SchemaAllows reports whether objects with this OpenAPI schema, in JSON, have room for such a reference.
func SchemaAllows(schema []byte, target manifest.ID) bool {
	s := search{words: append(fieldWords(target), "x-kubernetes-preserve-unknown-fields")}
	return s.marks(string(schema))
}
