package postrender

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
)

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
	return engine.Documents(texts)
}

// NeedsCRDs reports whether the steps see the crds/, so that a patch may depend on them.
func NeedsCRDs(after target.After) bool { return after.CRDs.ArePatched && len(after.Steps) > 0 }
