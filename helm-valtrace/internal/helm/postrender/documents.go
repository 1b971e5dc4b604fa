package postrender

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
)

// Split cuts a template's output where Helm does, which is not always where YAML would.
func Split(text string) (documents []string) {
	byName := releaseutil.SplitManifests(text)
	names := slices.Collect(maps.Keys(byName))
	sort.Sort(releaseutil.BySplitManifestsOrder(names))
	return lists.Map(names, func(name string) string { return strings.TrimSpace(byName[name]) })
}

// Documents cuts the files of a render, in the order of their names.
func Documents(files map[string]string) (documents []engine.Manifest) {
	for _, file := range lists.Keys(files) {
		if !engine.IsNotes(file) {
			for _, text := range Split(files[file]) {
				documents = append(documents, engine.Manifest{File: file, Text: text})
			}
		}
	}
	return documents
}

var crdFile = regexp.MustCompile(`^[^/]+(/charts/[^/]+)*/crds/`)

// IsCRDFile tells a file of a crds/ folder from a template, by the name that Helm has for it.
func IsCRDFile(file string) bool { return crdFile.MatchString(file) }

// CRDFiles returns the crds/ of a chart and of the subcharts that are on, by the names that Helm has for them.
func CRDFiles(chart *engine.Chart, mounts []engine.Mount) map[string][]byte {
	files, seen := map[string][]byte{}, map[*engine.File]bool{} // two aliases share their files
	var visit func(prefix string, chart *engine.Chart, mounts []engine.Mount)
	visit = func(prefix string, chart *engine.Chart, mounts []engine.Mount) {
		for _, file := range chart.Files {
			isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name)))
			if isManifest && strings.HasPrefix(file.Name, "crds/") && !seen[file] {
				files[prefix+"/"+file.Name], seen[file] = file.Data, true
			}
		}
		for _, mount := range mounts {
			visit(prefix+"/charts/"+mount.Name, mount.Chart, mount.Mounts)
		}
	}
	visit(chart.Metadata.Name, chart, mounts)
	return files
}

// CRDs returns the documents of CRDFiles.
func CRDs(chart *engine.Chart, mounts []engine.Mount) []engine.Manifest {
	texts := map[string]string{}
	for file, data := range CRDFiles(chart, mounts) {
		texts[file] = string(data)
	}
	return Documents(texts)
}

// NeedsCRDs reports whether the steps see the crds/, so that a patch may depend on them.
func NeedsCRDs(after target.After) bool { return after.CRDs.ArePatched && len(after.Steps) > 0 }
