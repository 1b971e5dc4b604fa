package importer

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// describeConfig drafts a generator. One-line settings stand in kustz.yml, and all else goes into files.
func (d *draft) describeConfig(object manifest.Object) {
	id := object.ID()
	kind := "configmaps"
	folder := "config"
	encoded := object.Map("binaryData")
	data := map[string]string{}
	if id.Kind == inputs.Secret {
		kind = "secrets"
		folder = secretsFolder
		encoded = object.Map("data")
	} else {
		for key := range object.Map("data") {
			data[key] = object.Text("data", key)
		}
	}
	for key := range encoded {
		plain, _ := base64.StdEncoding.DecodeString(encoded.Text(key)) // the build shows what did not decode
		data[key] = string(plain)
	}
	keys := lists.Keys(data)
	// The names become paths.
	if len(keys) == 0 || grammar.ObjectName(id.Name) != nil ||
		slices.ContainsFunc(keys, func(key string) bool { return grammar.DataKey(key) != nil }) {
		return
	}
	mode, generator := "literals", section{"name": id.Name}
	put(generator, "type", object["type"])
	put(generator, "labels", d.ownLabels(object))
	put(generator, "annotations", ownAnnotations(object))
	if encoded == nil &&
		!slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(data[key], "\n") }) {
		pairs := values.Clone(object.Map("data"))
		if name := d.takePasswords(pairs, id.Name+".yml"); name != "" {
			d.sources[id] = append(d.sources[id], name)
			generator["files"] = []any{name}
		}
		put(generator, "pairs", pairs)
	} else {
		mode = "files"
		for _, key := range keys {
			wish := path.Join(folder, id.Name, key)
			if holdsPassword("data", section{key: data[key]}) {
				wish = path.Join(secretsFolder, id.Name, key)
			}
			name := d.addFile(wish, []byte(data[key]))
			d.sources[id] = append(d.sources[id], name)
			if path.Base(name) != key {
				name = key + "=" + name
			}
			add(generator, "files", name)
		}
	}
	if d.tree[kind] == nil {
		d.tree[kind] = section{}
	}
	add(d.tree[kind].(section), mode, generator)
	d.madeBy[id] = values.Path{kind, mode, id.Name}
}
