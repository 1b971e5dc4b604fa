package where

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// deepestPlace is enough for a field of a CronJob's container, such as the port of a probe.
const deepestPlace = 12

// place is where an object has, or could have, the field. shape is nil if Kubernetes' own types do not describe it.
type place struct {
	field manifest.Field
	shape *strict.Shape
}

func (p place) name() string { return p.field[len(p.field)-1].Name }

func (p place) takesText() bool { return p.shape == nil || p.shape.Type == strict.Text }

func (p place) isScalar() bool {
	return p.shape == nil || p.shape.Type != strict.Map && p.shape.Type != strict.List
}

func (p place) isLike(other place) bool {
	return other.shape == p.shape && other.tail().Equal(p.tail())
}

// tail returns the names after the last list.
func (p place) tail() values.Path {
	var names values.Path
	for _, step := range p.field {
		if names = append(names, step.Name); step.IsItem() {
			names = nil
		}
	}
	return names
}

func listsOnTheWay(field manifest.Field) int {
	return len(slices.DeleteFunc(slices.Clone(field), func(step manifest.Step) bool { return !step.IsItem() }))
}

// usualKinds stand in for the objects that a chart renders only once a switch is on.
func usualKinds() []manifest.Object {
	var objects []manifest.Object
	for _, kind := range []string{
		"apps/v1 Deployment", "apps/v1 StatefulSet", "batch/v1 CronJob", "v1 Service", "networking.k8s.io/v1 Ingress",
		"v1 PersistentVolumeClaim", "autoscaling/v2 HorizontalPodAutoscaler", "policy/v1 PodDisruptionBudget",
		"v1 ServiceAccount", "networking.k8s.io/v1 NetworkPolicy", "v1 ConfigMap", "v1 Secret",
	} {
		apiVersion, kind, _ := strings.Cut(kind, " ")
		objects = append(objects, manifest.Object{"apiVersion": apiVersion, "kind": kind})
	}
	return objects
}

// walkShape visits the fields that a kind may have. It goes into a free-form map only by the name that is given.
func walkShape(at manifest.Field, shape *strict.Shape, freeName string, visit func(place)) {
	visit(place{field: at, shape: shape})
	switch {
	case len(at) > deepestPlace:
	case shape.Type == strict.List && shape.Item() != nil:
		walkShape(at.Item(0), shape.Item(), freeName, visit)
	case shape.Type == strict.Map && shape.Element != nil && freeName != "":
		visit(place{field: at.Key(freeName), shape: shape.Element})
	}
	for name, below := range shape.Fields {
		if name != "status" && name != "managedFields" && name != "ephemeralContainers" && len(at) <= deepestPlace {
			walkShape(at.Key(name), below, freeName, visit)
		}
	}
}

// placesOfKind returns the plainest places of the field in an object's kind: those behind the fewest lists.
func (f *finder) placesOfKind(object manifest.Object) []place {
	kind := object.Text("apiVersion") + " " + object.Text("kind")
	if places, isKnown := f.placesByKind[kind]; isKnown || !f.checker.Knows(object) {
		return places
	}
	anyItem, freeName := make(Query, len(f.query)), ""
	for i, segment := range f.query {
		anyItem[i].name = segment.name
	}
	if len(f.query) > 1 {
		freeName = f.query.last()
	}
	var places []place
	shape := f.checker.Shape(object)
	fromRoot := f.query.isWholePath(shape)
	walkShape(nil, shape, freeName, func(p place) {
		if anyItem.matches(p.field, fromRoot) {
			places = append(places, p)
		}
	})
	slices.SortFunc(places, func(a, b place) int { return compareFields(a.field, b.field) })
	if len(places) > 0 {
		fewest := listsOnTheWay(places[0].field)
		places = slices.DeleteFunc(places, func(p place) bool { return listsOnTheWay(p.field) > fewest })
	}
	f.placesByKind[kind] = places
	return places
}

// placesIn returns the places of the field in a rendered object: where it stands, or else where it could.
func (f *finder) placesIn(object manifest.Object) []place {
	var places []place
	shape := f.checker.Shape(object)
	for _, field := range f.query.fieldsIn(object, shape) {
		p := place{field: field}
		if p.shape = shape.At(field); p.shape != nil && p.shape.Type == strict.Anything {
			p.shape = nil
		}
		places = append(places, p)
	}
	return append(places, f.placesOfKind(object)...)
}

// allPlaces returns the places in the chosen objects and in the usual kinds, one for each tail and shape.
// A field that is in none of them may still be one of a custom resource, and so has the query for its place.
func (f *finder) allPlaces() []place {
	chosen := lists.FlatMap(f.chosen, func(one rendered) []place { return f.placesIn(one.Object) })
	var distinct []place
	for _, p := range append(chosen, lists.FlatMap(usualKinds(), f.placesOfKind)...) {
		if !slices.ContainsFunc(distinct, p.isLike) {
			distinct = append(distinct, p)
		}
	}
	if len(distinct) > 0 {
		return distinct
	}
	return []place{{field: manifest.Field{}.Key(f.query.names()...)}}
}

// unknownField is the error for a field that no object has, and no kind could have.
func (f *finder) unknownField() error {
	names := map[string]bool{}
	for _, object := range usualKinds() {
		walkShape(nil, f.checker.Shape(object), "", func(p place) {
			for name := range p.shape.Fields {
				names[name] = true
			}
		})
	}
	subject := "no object of this chart"
	if f.Chooses != nil {
		subject = "no chosen object"
	}
	finding := diag.Errorf(diag.Origin{}, "%s has a field %s, and no key adds one", subject, f.query)
	for _, segment := range f.query {
		if near, ok := diag.Nearest(segment.name, slices.Sorted(maps.Keys(names))); ok && !names[segment.name] {
			return finding.Fix("did you mean %s for %s?", near, segment.name)
		}
	}
	return finding.Fix("name it as it stands in a manifest, such as tolerations; for a key of the values, use explain")
}

// String spells the query without its items.
func (q Query) String() string { return q.names().String() }

func (q Query) names() values.Path { return lists.Map(q, func(s segment) string { return s.name }) }

// listAround returns the query for the list that a place lies in, such as tolerations for effect, or nil.
// A list of containers is never the answer, because one more container changes none that is there.
func listAround(p place) Query {
	for i, step := range slices.Backward(p.field) {
		if step.IsItem() && i > 0 && !strings.HasSuffix(strings.ToLower(p.field[i-1].Name), "containers") {
			return Query{{name: p.field[i-1].Name}}
		}
	}
	return nil
}
