package objectdiff

import (
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Image is a container's image that changes. From is "" for a container that comes, and To for one that goes.
type Image struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func changedImages(pair manifest.Pair) (images []Image) {
	from, to := imagesIn(pair.From), imagesIn(pair.To)
	for _, name := range lists.Keys(from, to) {
		if from[name] != to[name] {
			images = append(images, Image{from[name], to[name]})
		}
	}
	return images
}

// imagesIn returns an object's images by their places.
func imagesIn(object manifest.Object) map[string]string {
	images := map[string]string{}
	for _, field := range ImageFields(object) {
		images[field.Named()], _ = field.In(object).(string)
	}
	return images
}

// ImageFields lists where an object has images: in its containers at any depth, and in spec.image, where operators
// take it.
func ImageFields(object manifest.Object) (fields []manifest.Field) {
	add := func(at manifest.Field, part manifest.Object) {
		if part.Text("image") != "" {
			fields = append(fields, at.Key("image"))
		}
	}
	var visit func(at manifest.Field, part manifest.Object)
	visit = func(at manifest.Field, part manifest.Object) {
		for _, name := range lists.Keys(part) {
			if name == "values" || name == "valuesObject" { // the release shows what becomes of them
				continue
			}
			visit(at.Key(name), part.Map(name))
			items, _ := part[name].([]any)
			for i, one := range items {
				item, _ := one.(map[string]any)
				below := append(at.Key(name), manifest.Step{Index: i, Name: manifest.Object(item).Text("name")})
				if name == "containers" || name == "initContainers" {
					add(below, item)
				} else {
					visit(below, item)
				}
			}
		}
	}
	spec := manifest.Field{}.Key("spec")
	add(spec, object.Map("spec"))
	visit(spec, object.Map("spec"))
	return fields
}
