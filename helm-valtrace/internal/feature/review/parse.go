package review

import (
	"cmp"
	"fmt"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/manifest"
)

func (r *rendering) parse(like *rendering, shared *blocks.Cache) (err error) {
	r.objects = make(map[string][]manifest.Object, len(r.texts))
	r.parsed = make(map[string]documents, len(r.texts))
	like = cmp.Or(like, &rendering{})
	for file, text := range r.texts {
		if like.texts[file] == text && like.parsed != nil {
			r.objects[file], r.parsed[file] = like.objects[file], like.parsed[file]
		} else if r.objects[file], r.parsed[file], err = like.parsed[file].parse(file, text, shared); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

// documents holds the objects of one template, by the text of each document.
type documents map[string][]manifest.Object

// parse takes over the documents that are known, since a loop may make hundreds of which one changes.
func (known documents) parse(file, text string, shared *blocks.Cache) ([]manifest.Object, documents, error) {
	var objects []manifest.Object
	all := documents{}
	for i, document := range engine.Split(text) {
		found, isKnown := known[document]
		if !isKnown {
			parsed, err := shared.Objects(fmt.Sprint(file, "#", i), document+"\n")
			if err != nil {
				return nil, nil, err
			}
			found = manifest.OpenLists(parsed)
		}
		objects, all[document] = append(objects, found...), found
	}
	return objects, all, nil
}
