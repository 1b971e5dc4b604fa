package argocd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// TestRepositories reads each archive in testdata as a repository. Its file "want" holds the result, "from" the
// path to start at, and "stdin" what is piped in. UPDATE=1 rewrites "want".
func TestRepositories(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			check(t, err)
			got := describe(find(workers.WithLimit(t.Context(), 4), repository(t, archive)))
			want := &archive.Files[len(archive.Files)-1]
			if os.Getenv("UPDATE") != "" {
				want.Data = []byte(got)
				check(t, os.WriteFile(name, txtar.Format(archive), 0o600))
			}
			if diff := gocmp.Diff(string(want.Data), got); diff != "" {
				t.Error(diff)
			}
			if strings.Contains(strings.Join(messages(got), "\n"), "hunter2") {
				t.Error("a message quotes a value")
			}
		})
	}
}

func messages(described string) (lines []string) {
	for line := range strings.Lines(described) {
		if strings.HasPrefix(strings.TrimSpace(line), "!") {
			lines = append(lines, line)
		}
	}
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func repository(t *testing.T, archive *txtar.Archive) *provider.Input {
	t.Helper()
	dir := t.TempDir()
	check(t, txtar.Write(archive, dir))
	w, err := workspace.Rooted(dir)
	check(t, err)
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return string(data)
	}
	return &provider.Input{
		Workspace:  w,
		From:       strings.Fields(cmp.Or(read("from"), ".")),
		Stdin:      strings.NewReader(read("stdin")),
		Repository: provider.Repository{URLs: []string{"git@example.com:team/deploy.git"}},
		Render: func(_ context.Context, release target.Target) ([]provider.RenderedFile, error) {
			return render(w, release)
		},
	}
}

// render runs Helm's engine on a chart of the repository, with the release's files and valuesObject.
func render(w *workspace.Workspace, t target.Target) ([]provider.RenderedFile, error) {
	e := engine.New(4)
	chart, err := engine.Load(e, filepath.Join(w.Dir, t.Chart.Reference), t.Chart.Reference, w.Files)
	if err != nil {
		return nil, err
	}
	user := values.FromPlain(map[string]any{}, diag.Origin{})
	for _, layer := range t.Layers {
		if layer.File != "" {
			file, err := w.Read(layer.File)
			if err != nil {
				return nil, err
			}
			layer.Values, _ = provider.ReadYAML(file.Span())
		}
		user = values.Merge(user, layer.Values)
	}
	manifests, err := engine.NewProber(e, chart, user.Tree(), engine.RenderOptions{Name: t.Name}).Template()
	var files []provider.RenderedFile
	for _, m := range manifests {
		files = append(files, provider.RenderedFile{Template: m.File, Text: m.Text})
	}
	return files, err
}

func place(at diag.Origin) string { return strings.TrimSpace(at.String() + " " + string(at.Via)) }

func describe(targets []target.Target, problems diag.List) string {
	var out strings.Builder
	report := func(indent string, findings diag.List) {
		for _, f := range findings.Sorted() {
			fmt.Fprintf(&out, "%s! %s %s %s: %s\n", indent, f.Severity, f.Rule, f.Origin, f.Message)
		}
	}
	for _, t := range targets {
		if !t.IsRelease() {
			fmt.Fprintf(&out, "%s: %s %s (%s)\n", t.ID, t.Source(), t.Manifests.Path, t.Origin)
			continue
		}
		chart := strings.Fields(fmt.Sprintln(t.Chart.Reference, t.Chart.RepoURL, t.Chart.Version, t.Chart.Unreachable))
		fmt.Fprintf(&out, "%s: %s/%s, chart %s, Helm %s (%s)\n",
			t.ID, t.Namespace, t.Name, strings.Join(chart, " "), max(t.HelmVersion, "0"), place(t.Origin))
		for _, layer := range t.Layers {
			describeLayer(&out, layer)
		}
		for _, note := range t.Notes {
			fmt.Fprintf(&out, "  ! note: %s\n", note)
		}
		report("  ", append(diag.From(t.Err), t.Findings...))
	}
	report("", problems)
	return out.String()
}

func describeLayer(out *strings.Builder, layer target.Layer) {
	if layer.Text != nil {
		root, _ := provider.ReadYAML(*layer.Text)
		layer.Values = values.WithOrigins(root, layer.Placed)
	}
	what := cmp.Or(layer.File, layer.Assignment, layer.Name)
	switch {
	case layer.ChartFile != "":
		what += " in the chart"
	case layer.Unreadable != "":
		what += ", unreadable: " + layer.Unreadable
	}
	fmt.Fprintf(out, "  %s %s (%s)\n", layer.Kind, what, place(layer.Origin))
	if layer.Values != nil {
		for _, key := range layer.Values.Keys() {
			fmt.Fprintf(out, "    %s = %#v (%s)\n", key.Key, key.Value, place(key.Origin))
		}
	}
}

const header = "apiVersion: argoproj.io/v1alpha1\nkind: "

func findIn(t *testing.T, files string) ([]target.Target, diag.List) {
	t.Helper()
	return find(t.Context(), repository(t, txtar.Parse([]byte(files))))
}

func TestTheHelmVersionFollowsTheInstallation(t *testing.T) {
	app := "-- app.yaml --\n" + header +
		"Application\nmetadata: {name: a}\nspec: {source: {repoURL: r.example, chart: a}}\n"
	dependency := "dependencies: [{name: argo-cd, repository: 'https://argoproj.github.io/argo-helm', version: %s}]\n"
	for text, want := range map[string]string{
		"a: argoproj/argocd:v3.0.0\nb: argoproj/argocd:v3.3.1\n":                             "3.19.4",
		"image: quay.io/argoproj/argocd:v3.4.7\n":                                            "3.19.4",
		"image: quay.io/argoproj/argocd:v3.10.0\n":                                           "4",
		"# image: quay.io/argoproj/argocd:v2.1.0\n":                                          "",
		"a: argoproj/argocd:v3.5.0\nb: argoproj/argocd:v2.14.1\n":                            "",
		"resources:\n- https://example.com/argoproj/argo-cd/v3.5.1/manifests/install.yaml\n": "4.2.1",
		"resources:\n- example.com/argoproj/argo-cd/manifests/ha?ref=v2.13.0\n":              "3.16.3",
		fmt.Sprintf(dependency, "7.8.0"):                                                     "3.16.3",
		fmt.Sprintf(dependency, "10.4.0"):                                                    "4.2.1",
		fmt.Sprintf(dependency, "'>=9'"):                                                     "",
	} {
		targets, _ := findIn(t, app+"-- argocd/install.yaml --\n"+text)
		if len(targets) != 1 || targets[0].HelmVersion != want {
			t.Errorf("%q gives %+v, want Helm %s", text, targets, want)
		}
	}
}

func TestGeneratorsStopAtTheLimit(t *testing.T) {
	list := func(key string) string {
		return "{list: {elements: [" + strings.Repeat("{"+key+": x}, ", 2000) + "]}}"
	}
	targets, problems := findIn(t, "-- set.yaml --\n"+header+"ApplicationSet\nspec:\n  template: {}\n"+
		"  generators:\n  - matrix: {generators: ["+list("a")+", "+list("b")+"]}\n")
	if len(targets) != 0 || len(problems) != 1 || problems[0].Rule != "limit" || problems[0].Origin.Line != 6 {
		t.Errorf("%d targets, and %v", len(targets), problems)
	}
}

func TestNoLinkLeavesTheRepository(t *testing.T) {
	in := repository(t, txtar.Parse([]byte("-- chart/Chart.yaml --\n-- app.yaml --\n"+header+`Application
metadata: {name: a}
spec:
  sources:
  - {repoURL: "https://example.com/team/deploy", path: out, helm: {releaseName: a}}
  - {repoURL: "https://example.com/team/deploy", path: chart, helm: {releaseName: b, valueFiles: [../out/v.yaml]}}
  - {repoURL: "https://example.com/team/deploy", path: chart, helm: {releaseName: c, valueFiles: [/out/*.yaml]}}
  - {repoURL: "https://example.com/team/deploy", path: chart, helm: {releaseName: d, valueFiles: [/l*.yaml]}}
  - {repoURL: "https://example.com/team/deploy", path: chart, helm: {releaseName: e, fileParameters: [{name: a, path: /link.yaml}]}}
  - {repoURL: "https://example.com/team/deploy", path: chart, helm: {releaseName: f, fileParameters: [{name: a, path: /.git/config}]}}
-- .git/config --
`)))
	outside := t.TempDir()
	check(t, os.WriteFile(filepath.Join(outside, "v.yaml"), nil, 0o600))
	check(t, os.Symlink(outside, filepath.Join(in.Workspace.Dir, "out")))
	check(t, os.Symlink("out/v.yaml", filepath.Join(in.Workspace.Dir, "link.yaml")))
	targets, _ := find(t.Context(), in)
	if len(targets) != 6 {
		t.Fatalf("%d targets", len(targets))
	}
	for i, release := range targets {
		found := diag.From(release.Err)
		isRefused := len(found) == 1 && found[0].Rule == "outside-root" && found[0].Origin.Line == 6+i
		if !isRefused || len(release.Layers) > 0 {
			t.Errorf("%s: %v, with the layers %v", release.ID, release.Err, release.Layers)
		}
	}
}
