package session_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/trace"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

func chartYAML(name, version string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
}

// newSession writes files into repo/ of a new working folder, and returns an offline session that is confined to it.
func newSession(t *testing.T, files map[string]string) *session.Session {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		testenv.WriteFile(t, path.Join("repo", name), content)
	}
	w, err := workspace.Rooted("repo")
	if err != nil {
		t.Fatal(err)
	}
	settings := helmcli.New()
	settings.RepositoryCache, settings.RepositoryConfig = t.TempDir(), "none"
	settings.ContentCache = t.TempDir()
	return &session.Session{Options: session.Options{HelmMajor: 4, Offline: true}, Workspace: w, Settings: settings}
}

func app(id string, chart target.Chart, layers ...target.Layer) target.Target {
	chart.Origin = diag.InFile("apps.yaml").At(1, 1)
	return target.Target{ID: id, Tool: "test", Name: id, Chart: chart, Layers: layers}
}

func local(folder string) target.Chart { return target.Chart{Reference: folder, Local: true} }

func file(name string) target.Layer {
	return target.Layer{Kind: diag.File, File: name, Origin: diag.InFile("apps.yaml").At(2, 1)}
}

// This is the scenario that CI runs under the race detector.
func TestManyTargetsAtOnce(t *testing.T) {
	files := map[string]string{
		"app/Chart.yaml":         chartYAML("app", "1.0.0") + "dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]\n",
		"app/values.yaml":        "password: changeme\nmotd: hello\nreplicas: 1\n",
		"app/values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`,
		"app/templates/a.yaml":   "kind: ConfigMap\nmetadata: {name: a}\ndata: {a: {{ .Values.motd | quote }}, b: '{{ .Values.replicas }}'}\n",
		"db/Chart.yaml":          chartYAML("db", "1.0.0"),
		"shared.yaml":            "replicas: 2\nmotdd: typo\n",
	}
	var targets []target.Target
	for i := range 24 {
		name := fmt.Sprint("app", i)
		files[name+".yaml"] = fmt.Sprintf("password: Secret%dOne\nmotd: Secret%dOne Secret%dOne\n", i, i, i+1)
		targets = append(targets, app(name, local("app"), file("shared.yaml"), file(name+".yaml")))
	}
	r := newSession(t, files)
	var charts sync.Map
	type answers struct {
		Trace trace.Report
		Lint  lint.Report
	}
	all, err := session.AskAll(workers.WithLimit(t.Context(), 16), r, targets, "",
		func(ctx context.Context, job *session.Job) (a answers, err error) {
			chart, _, _ := job.Load(ctx)
			charts.Store(chart, true)
			if job.Target.ID == "app7" {
				_ = workers.All(ctx, func() {}, func() { panic("with Secret7One") })
			}
			if a.Lint, err = (lint.Question{Render: true}).Ask(ctx, job); err == nil {
				a.Trace, err = trace.Question{}.Ask(ctx, job)
			}
			return a, err
		})
	if err != nil {
		t.Fatal(err)
	}
	for i, answer := range all {
		got := answer.Report.Report()
		if i == 7 {
			if answer.Err == nil || answer.Err.Error() != "internal fault: with <masked>" {
				t.Errorf("the panic: %v", answer.Err)
			}
			continue
		}
		// Each has its own secrets: its neighbour's password is no secret to it.
		motd := fmt.Sprint(got.Trace.Values["motd"])
		if answer.Err != nil || motd != fmt.Sprintf("<masked> Secret%dOne", i+1) || got.Lint.Findings.Count(diag.Warning) != 2 {
			t.Errorf("app%d: %v, motd %s, findings %v", i, answer.Err, motd, got.Lint.Findings)
		}
	}
	parsed := 0
	for range charts.Range {
		parsed++
	}
	if parsed != 1 {
		t.Errorf("the chart was parsed %d times", parsed)
	}
}

func TestCancellationEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	asked := 0
	_, err := session.AskAll(ctx, newSession(t, map[string]string{"a": ""}), make([]target.Target, 50), "",
		func(context.Context, *session.Job) (int, error) {
			asked++
			cancel()
			return 0, nil
		})
	if !errors.Is(err, context.Canceled) || asked != 1 {
		t.Errorf("%d were asked: %v", asked, err)
	}
}

func TestChartsAndLayersOfARepository(t *testing.T) {
	depending := func(dependency string) string {
		return chartYAML("a", "1.0.0") + "dependencies: [" + dependency + "]\n"
	}
	r := newSession(t, map[string]string{
		"../outside/Chart.yaml":  chartYAML("outside", "1.0.0"),
		"../outside/values.yaml": "from: outside\n",
		"copies/db/Chart.yaml":   chartYAML("db", "2.1.0"),
		"copies/db/values.yaml":  "from: copy\nport: 1\n",
		"copies/db/prod.yaml":    "from: prod\n",
		"old/Chart.yaml":         depending("{name: db, version: 1.0.0, repository: 'https://charts.example.com'}"),
		"folder/Chart.yaml":      depending("{name: db, version: 1.0.0, repository: 'file://../copies/db'}"),
		"alias/Chart.yaml":       depending("{name: db, alias: main, version: 2.x, repository: 'https://charts.example.com'}"),
		"escapes/Chart.yaml":     depending("{name: outside, version: 1.0.0, repository: 'file://../../outside'}"),
		"cycle/Chart.yaml":       depending("{name: a, version: 1.0.0, repository: 'file://../cycle'}"),
		"linked/Chart.yaml":      chartYAML("linked", "1.0.0"),
	})
	r.ChartDirs = []string{"copies"}
	if err := os.Symlink("../../outside/values.yaml", "repo/linked/values.yaml"); err != nil {
		t.Fatal(err)
	}
	db := func(version string) target.Chart {
		return target.Chart{Reference: "oci://registry.example.com/db", Version: version}
	}
	replaced := db("")
	replaced.Defaults = []target.Layer{{ChartFile: "prod.yaml"}}
	optional := file("none.yaml")
	optional.Optional = true
	for name, c := range map[string]struct {
		target target.Target
		want   string
	}{
		"a copy in range":    {app("a", db("2.x")), "map[from:copy port:1] []"},
		"another version":    {app("a", db("3.0.0")), "no copy of the chart db 3.0.0, and --offline downloads nothing; copies/db is version 2.1.0"},
		"another build":      {app("a", db("2.1.0+b")), "no copy of the chart db 2.1.0+b"},
		"the wanted tag":     {app("a", target.Chart{Reference: "oci://h/db:2.1.0"}), "map[from:copy port:1] []"},
		"another tag":        {app("a", target.Chart{Reference: "oci://h/db:3.0.0"}), "no copy of the chart db 3.0.0"},
		"a digest":           {app("a", target.Chart{Reference: "oci://h/db@sha256:0a"}), "no copy of the chart db sha256:0a"},
		"the wanted git tag": {app("a", target.Chart{Reference: "db", Version: "db-2.1.0", Unreachable: "afar"}), "port:1] []"},
		"another git tag":    {app("a", target.Chart{Reference: "db", Version: "v3.0.0", Unreachable: "afar"}), "no copy of the chart db v3.0.0"},
		"an old dependency":  {app("a", local("old")), "old/Chart.yaml:4:17: there is no copy of the chart db 1.0.0"},
		"an old folder":      {app("a", local("folder")), "db 1.0.0 is wanted, and copies/db is version 2.1.0"},
		"another repository": {app("a", target.Chart{Reference: "db", Unreachable: "it lies afar"}), "afar. Version 2.1.0 from copies/db is used"},
		"no copy":            {app("a", target.Chart{Reference: "x", RepoURL: "https://h"}), "apps.yaml:1:1: there is no copy of the chart x"},
		"a dependency":       {app("a", local("alias")), "map[main:map[from:copy"},
		"a file in a chart":  {app("a", db(""), target.Layer{ChartFile: "./prod.yaml"}), "map[from:prod port:1]"},
		"replaced defaults":  {app("a", replaced), "map[from:prod] []"},
		"an optional file":   {app("a", db(""), optional), "map[from:copy port:1] []"},
		"a missing file":     {app("a", db(""), file("none.yaml")), "apps.yaml:2:1: none.yaml: cannot read"},
		"a file outside":     {app("a", db(""), file("../outside/values.yaml")), "leads out of the repository"},
		"a dependency out":   {app("a", local("escapes")), "leads out of the repository"},
		"a link out":         {app("a", local("linked")), "leads out of the repository"},
		"a cycle":            {app("a", local("cycle")), "over the limit of 10 levels"},
		"a URL, offline":     {app("a", db(""), file("https://h/v.yaml")), "is left out: --offline downloads nothing"},
		"a getter plugin":    {app("a", db(""), file("secrets://v.yaml")), "cannot make valtrace run the Helm plugin"},
		"a --set-file out":   {app("a", db(""), target.Layer{Kind: diag.SetFile, Assignment: "a=../outside/values.yaml", Origin: optional.Origin}), "leads out"},
		"the user's own -f":  {app("a", db(""), target.Flags{Files: []string{"outside/values.yaml"}}.Layers()...), "map[from:outside port:1]"},
		"an encrypted layer": {app("a", db(""), target.Layer{Name: "x", Unreadable: "it is encrypted"}), "port:1] [The layer x"},
	} {
		answer := session.Ask(t.Context(), r, c.target, func(ctx context.Context, job *session.Job) (string, error) {
			chart, user, err := job.Load(ctx)
			if err != nil {
				return "", err
			}
			traced, err := provenance.Run(ctx, chart, user)
			return fmt.Sprint(traced.Values, job.Notes()), err
		})
		if got := fmt.Sprint(answer.Report.Report(), answer.Err); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
