package kustomize

import (
	"slices"

	"kustz-valtrace/shared/values"
)

func overlay(own, over *values.Node) *values.Node {
	merged := own
	for name, field := range over.Fields {
		if field.Kind == values.List {
			field = withItems(field, slices.Concat(own.ItemsAt(name), field.Items))
			if name == "images" {
				field.Items = mergeImages(field.Items)
			}
		}
		merged = merged.WithField(name, field)
	}
	return merged
}

func mergeImages(images []*values.Node) (merged []*values.Node) {
	for _, image := range images {
		i := slices.IndexFunc(merged, func(other *values.Node) bool {
			return other.TextAt("name") == image.TextAt("name")
		})
		switch {
		case i < 0:
			merged = append(merged, image)
		case image.TextAt("newTag")+image.TextAt("digest") != "":
			merged[i] = values.Merge(merged[i].WithField("newTag", nil).WithField("digest", nil), image)
		default:
			merged[i] = values.Merge(merged[i], image)
		}
	}
	return merged
}
