// Package apptest gives the tests of kustz's packages an app to work on.
package apptest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// Smallest is the least that builds.
const Smallest = "name: app\nservice: {image: \"app:1\"}\n"

// Files maps names to content.
type Files map[string]string

// Workspace writes files into a folder of their own. It is not the working folder, as a git revision is not.
func Workspace(t *testing.T, files Files) *workspace.Workspace {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		testenv.WriteFile(t, filepath.Join(dir, name), content)
	}
	w, err := workspace.Rooted(dir)
	testenv.Check(t, err)
	return w
}

// Load reads the app in kustz.yml, with some --set flags.
func Load(t *testing.T, files Files, sets ...string) (*project.Project, *secret.Collector) {
	t.Helper()
	w := Workspace(t, files)
	secrets := &secret.Collector{Files: w.Files}
	p, err := project.Load(t.Context(), spec.Layers{Files: []string{spec.DefaultFile}, Sets: sets}, w, secrets)
	testenv.Check(t, err)
	return p, secrets
}

// Objects builds an app.
func Objects(t *testing.T, p *project.Project) []manifest.Object {
	t.Helper()
	yaml, err := p.Build(t.Context())
	testenv.Check(t, err)
	objects, err := project.Parse(yaml)
	testenv.Check(t, err)
	return objects
}

// Print returns a report in its default format.
func Print[R interface{ Formats() []output.Format[R] }](t *testing.T, secrets *secret.Collector, report R) string {
	t.Helper()
	var out strings.Builder
	stream := output.NewStream(&out, output.ColorNever)
	testenv.Check(t, output.Write(stream, report.Formats()[0], secret.Redact(secrets.Freeze(), report)))
	return out.String()
}

// Summary spells findings as "severity rule file:line".
func Summary(findings diag.List) string {
	var parts []string
	for _, f := range findings.Sorted() {
		parts = append(parts, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Origin))
	}
	return strings.Join(parts, "; ")
}
