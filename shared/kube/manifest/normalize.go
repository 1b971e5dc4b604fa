package manifest

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// GroupVersionKind returns the object's type.
func (o Object) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.Text("apiVersion"), o.Text("kind"))
}

// Normalize spells an object as the API server would store it, but adds no defaults. Nulls, unknown fields and zero
// values that mean "not set" are gone, and a Secret's stringData is part of its data.
// A custom resource, or an object that does not fit its type, is returned as it is.
func Normalize(object Object) Object { return normalize(object, false) }

// NormalizeWhole is Normalize, except that an object with an unknown field is returned as it is.
func NormalizeWhole(object Object) Object { return normalize(object, true) }

func normalize(object Object, whole bool) Object {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return object
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, typed, whole) != nil {
		return object
	}
	if secret, ok := typed.(*corev1.Secret); ok {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for key, text := range secret.StringData {
			secret.Data[key] = []byte(text)
		}
		secret.StringData = nil
	}
	normal, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return object
	}
	return normal
}

// SameQuantity reports whether a change only respells an amount of a resource, such as 1Gi as 1073741824.
func (c FieldChange) SameQuantity() bool {
	holdsQuantities := func(step Step) bool {
		return slices.Contains([]string{"requests", "limits", "capacity", "hard", "sizeLimit"}, step.Name)
	}
	if !slices.ContainsFunc(c.Path(), holdsQuantities) {
		return false
	}
	from, fromErr := resource.ParseQuantity(fmt.Sprint(c.From))
	to, toErr := resource.ParseQuantity(fmt.Sprint(c.To))
	return fromErr == nil && toErr == nil && from.Cmp(to) == 0
}
