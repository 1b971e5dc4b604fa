package tidy_test

import (
	"os"
	"path/filepath"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/tidy"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// run tidies base.yaml, which lies under prod.yaml.
func run(t *testing.T, base string, complete bool) (*provenancetest.Folder, *tidy.Result) {
	t.Helper()
	folder := provenancetest.New(t, 3, provenancetest.Files{
		"app/values.yaml": "# How many\na: 1\nm:\n  b: 1\n  c: 1\nblank: null\ntop: 1\n",
		"base.yaml":       base,
		"prod.yaml":       "top: 3\n",
	})
	layers := folder.Layers(target.Flags{Files: []string{"base.yaml", "prod.yaml"}})
	result, err := tidy.Run(t.Context(), tidy.Input{
		Workspace: folder.Workspace,
		Uses:      []tidy.Use{{Chart: folder.Chart(), Target: target.Target{Layers: layers}}},
		Complete:  complete,
		Pinned:    func(diag.Origin, tidy.Reason) bool { return false },
		Open: func(edited map[string][]byte) tidy.Read {
			reader := folder.Reader(folder.Workspace.Files.With(edited))
			return func(use tidy.Use) (*layer.Stack, error) { return reader.Read(folder.Engine, use.Target.Layers) }
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return folder, result
}

func TestRun(t *testing.T) {
	for name, test := range map[string]struct {
		before, after, kept string
		complete            bool
	}{
		"a default":                      {before: "a: 1\nz: 2\n", after: "z: 2\n"},
		"a map that is emptied":          {before: "m:\n  b: 1\nz: 2\n", after: "z: 2\n"},
		"a part of a map":                {before: "m:\n  b: 1\n  c: 2\n", after: "m:\n  c: 2\n"},
		"the chart's comment":            {before: "# How many\na: 1\nz: 2\n", after: "z: 2\n"},
		"BOM and CRLF":                   {before: "\ufeffa: 1\r\nz: 2\r\n", after: "\ufeffz: 2\r\n"},
		"a loser, in every use":          {before: "top: 2\nz: 2\n", after: "z: 2\n", complete: true},
		"a loser that may win elsewhere": {before: "top: 2\n"},
		"the user's comment":             {before: "a: 1 # pinned\n", kept: "a entangled"},
		"a shared line":                  {before: "m: {b: 1, c: 2}\n", kept: "m.b entangled"},
		"an anchor":                      {before: "a: &one 1\nz: *one\n", kept: "a entangled"},
		"a copied null":                  {before: "blank: null\n", kept: "blank copied-null"},
	} {
		_, result := run(t, test.before, test.complete)
		var after, kept string
		for _, edit := range result.Edits {
			after += string(edit.Data())
		}
		for _, entry := range result.Kept {
			kept += entry.Key + " " + string(entry.Reason)
		}
		provenancetest.Equal(t, name, []string{test.after, test.kept}, []string{after, kept})
	}
}

func TestWriteSparesAFileThatHasChanged(t *testing.T) {
	for onDisk, want := range map[string]string{"a: 1\nz: 2\n": "z: 2\n", "a: 1\nz: 9\n": "a: 1\nz: 9\n"} {
		folder, result := run(t, "a: 1\nz: 2\n", false)
		path := filepath.Join(folder.Workspace.Dir, "base.yaml")
		if err := os.WriteFile(path, []byte(onDisk), 0o600); err != nil {
			t.Fatal(err)
		}
		_, refusal := tidy.Write(folder.Workspace, result.Edits)
		got, err := os.ReadFile(path)
		if err != nil || string(got) != want || (refusal != nil) != (onDisk == want) {
			t.Errorf("%q became %q: %v, %v", onDisk, got, refusal, err)
		}
	}
}
