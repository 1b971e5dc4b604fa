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

// imagesIn returns an object's images by their places: those of its containers at any depth, and spec.image, where
// operators take it.
func imagesIn(object manifest.Object) map[string]string {
	images := map[string]string{"": object.Text("spec", "image")}
	var visit func(place string, part manifest.Object)
	visit = func(place string, part manifest.Object) {
		for name := range part {
			if name == "values" || name == "valuesObject" { // the release shows what becomes of them
				continue
			}
			visit(place+"."+name, part.Map(name))
			for _, item := range part.Items(name) {
				below := place + "." + name + "." + item.Text("name")
				if name == "containers" || name == "initContainers" {
					images[below] = item.Text("image")
				} else {
					visit(below, item)
				}
			}
		}
	}
	visit("", object.Map("spec"))
	return images
}
