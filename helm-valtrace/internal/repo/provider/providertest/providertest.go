// Package providertest runs a provider on repositories that are written as txtar files.
package providertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Run takes each file of testdata as a repository. A member called "from PATH [NAME=VALUE]..." holds what the
// provider must find there. UPDATE=1 rewrites those members.
func Run(t *testing.T, p provider.Provider) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("there is no testdata", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			check(t, err)
			dir := t.TempDir()
			for _, file := range archive.Files {
				if !strings.HasPrefix(file.Name, "from ") {
					check(t, txtar.Write(&txtar.Archive{Files: []txtar.File{file}}, dir))
				}
			}
			for i, file := range archive.Files {
				arguments, isCase := strings.CutPrefix(file.Name, "from ")
				if !isCase {
					continue
				}
				got := find(t, p, dir, strings.Fields(arguments))
				if os.Getenv("UPDATE") != "" {
					archive.Files[i].Data = []byte(got)
					check(t, os.WriteFile(name, txtar.Format(archive), 0o600))
				} else if diff := cmp.Diff(string(file.Data), got); diff != "" {
					t.Errorf("%s (-want +got):\n%s", file.Name, diff)
				}
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, p provider.Provider, dir string, arguments []string) string {
	w, err := workspace.Rooted(dir)
	check(t, err)
	in := &provider.Input{Workspace: w, From: arguments[:1], Vars: map[string]string{}, Offline: true}
	for _, argument := range arguments[1:] {
		name, value, _ := strings.Cut(argument, "=")
		in.Vars[name] = value
	}
	targets, problems := p.Find(workers.WithLimit(t.Context(), 4), in)
	var out strings.Builder
	for _, found := range targets {
		if found.IsRelease() || found.Err != nil {
			describe(t, &out, w, found)
		}
	}
	describeFindings(&out, "", problems.Sorted())
	return out.String()
}

func describe(t *testing.T, out *strings.Builder, w *workspace.Workspace, found target.Target) {
	line := func(label string, parts ...any) {
		if text := strings.Join(strings.Fields(fmt.Sprintln(parts...)), " "); text != "" && text != "0" {
			fmt.Fprintf(out, "  %s %s\n", label, text)
		}
	}
	fmt.Fprintf(out, "%s: %s/%s at %s\n", found.ID, found.Namespace, found.Name, found.Origin)
	line("chart", found.Chart.RepoURL, found.Chart.Reference, found.Chart.Version)
	line("stored in", found.StorageNamespace)
	line("helm", found.HelmVersion)
	for _, layer := range found.Chart.Defaults {
		line("defaults", layer.File, layer.ChartFile, layer.Unreadable)
	}
	var merged *values.Node
	for _, layer := range found.Layers {
		line("layer", layer.Name, map[bool]string{true: "[secret]"}[layer.Secret], layer.Unreadable, layer.Assignment)
		merged = values.Merge(merged, read(t, w, layer))
	}
	if merged != nil {
		for _, key := range merged.Keys() {
			line(key.Key, fmt.Sprintf("= %#v", key.Value), key.Origin, key.Origin.Via)
		}
	}
	line("secrets", strings.Join(found.Secrets, " "))
	for _, note := range found.Notes {
		line("note", note)
	}
	describeFindings(out, "  ", append(found.Findings, diag.From(found.Err)...))
}

func read(t *testing.T, w *workspace.Workspace, layer target.Layer) *values.Node {
	if layer.File != "" {
		file, err := w.Read(layer.File)
		check(t, err)
		text := file.Span()
		layer.Text = &text
	}
	if layer.Text == nil {
		return layer.Values
	}
	root, err := provider.ReadYAML(*layer.Text)
	check(t, err)
	return values.WithOrigins(root, layer.Placed)
}

func describeFindings(out *strings.Builder, indent string, findings diag.List) {
	for _, f := range findings {
		fmt.Fprintf(out, "%s%s %s at %s: %s\n", indent, f.Severity, f.Rule, f.Origin, f.Message)
	}
}
