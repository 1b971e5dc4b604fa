// Package provenancetest builds charts, layers and traces from a few lines of text, for the tests beside the code.
package provenancetest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Files maps names to content. The chart is the folder app.
type Files map[string]string

// With returns a copy that has more files, or other content in some.
func (f Files) With(more Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// ChartYAML is the least Chart.yaml for a name.
func ChartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// Folder is a temporary folder, as one major of Helm reads it.
type Folder struct {
	Engine    engine.Engine
	Workspace *workspace.Workspace

	t testing.TB
}

// New writes the files, and app/Chart.yaml if they have none.
func New(t testing.TB, major int, files Files) *Folder {
	t.Helper()
	content := fstest.MapFS{"app/Chart.yaml": {Data: []byte(ChartYAML("app"))}}
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, content))
	w, err := workspace.Rooted(dir)
	check(t, err)
	return &Folder{Engine: engine.New(major), Workspace: w, t: t}
}

// Load reads the chart.
func (f *Folder) Load() (*engine.Chart, error) {
	return engine.Load(f.Engine, filepath.Join(f.Workspace.Dir, "app"), "app", f.Workspace.Files)
}

// Chart reads the chart, with the positions of its defaults.
func (f *Folder) Chart() *provenance.Chart {
	f.t.Helper()
	chart, err := f.Load()
	check(f.t, err)
	placed, err := provenance.Place(f.t.Context(), f.Engine, chart, nil)
	check(f.t, err)
	return placed
}

// Reader reads layers from the folder. Files that are in the set are taken from there.
func (f *Folder) Reader(files *source.Set) *layer.Reader {
	w := *f.Workspace
	w.Files = files
	return &layer.Reader{Workspace: &w, Secrets: &secret.Collector{}, Offline: true}
}

// Read builds the stack of some flags.
func (f *Folder) Read(e engine.Engine, flags target.Flags) (*layer.Stack, error) {
	return f.Reader(f.Workspace.Files).Read(e, f.Layers(flags))
}

// Layers lists the layers of some flags, whose -f names files in the folder.
func (f *Folder) Layers(flags target.Flags) []target.Layer {
	layers := flags.Layers()
	for i := range flags.Files {
		layers[i].File = filepath.Join(f.Workspace.Dir, layers[i].File)
	}
	return layers
}

// Trace traces the chart under some flags.
func (f *Folder) Trace(flags target.Flags) *provenance.Trace {
	f.t.Helper()
	user, err := f.Read(f.Engine, flags)
	check(f.t, err)
	traced, err := provenance.Run(f.t.Context(), f.Chart(), user)
	check(f.t, err)
	return traced
}

// Tree parses YAML as Helm 4 does.
func Tree(t testing.TB, text string) map[string]any {
	t.Helper()
	tree, err := engine.New(4).Parse([]byte(text))
	check(t, err)
	return tree
}

// Show spells a value for a message, with no mask.
func Show(_ values.Path, value any) string { return fmt.Sprint(value) }

// Equal fails the test on any difference but that between nil and empty.
func Equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
