package random

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// findKeepers renders an upgrade under the second seed, with the objects that hold the fields in the cluster.
func (s Search) findKeepers(fields []Field, objects map[string][]manifest.Object) {
	upgrade, err := s.renderUpgrade(objects)
	if err != nil {
		return // nothing shows that the values are kept
	}
	upgraded := map[string][]manifest.Object{}
	for file := range objects {
		upgraded[file] = manifest.ObjectsIn(upgrade.Files[file])
	}
	for i, field := range fields {
		before, after := objects[field.file][field.document], upgraded[field.file]
		at := slices.IndexFunc(after, func(object manifest.Object) bool { return object.ID() == before.ID() })
		hooks := hooksOf(before)
		switch {
		case hooks != "" && !strings.Contains(hooks, "upgrade"):
			fields[i].KeptBy = ByInstall
		case at < 0 && len(after) < len(objects[field.file]):
			fields[i].KeptBy = s.keeperOfAbsent(field.file)
		case at >= 0 && values.Equal(field.path.In(asStored(before)), field.path.In(asStored(after[at]))):
			fields[i].KeptBy = ByLookup
		}
	}
}

func (s Search) renderUpgrade(objects map[string][]manifest.Object) (*engine.Pinned, error) {
	var installed []manifest.Object
	files := slices.Sorted(maps.Keys(objects))
	for _, file := range files {
		for _, object := range objects[file] {
			installed = append(installed, asStored(object))
		}
	}
	return s.Prober.Upgrade(files, installed, engine.SecondSeed)
}

// keeperOfAbsent tells why an upgrade leaves an object out: it has found the old one, or it is no install.
func (s Search) keeperOfAbsent(file string) Keeper {
	if strings.Contains(s.Trace.Template(file).Text(), "lookup") {
		return ByLookup
	}
	return ByInstall
}

// asStored adds a Secret's stringData to its data, as the API server does.
func asStored(object manifest.Object) map[string]any {
	stored := map[string]any(object)
	for name, text := range object.Map("stringData") {
		encoded := base64.StdEncoding.EncodeToString([]byte(fmt.Sprint(text)))
		stored = values.Put(stored, values.Path{"data", name}, encoded)
	}
	return stored
}
