package monorepo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

func build(t *testing.T, w *workspace.Workspace, scope monorepo.Scope) (*monorepo.Selection, monorepo.Apps) {
	t.Helper()
	s, err := monorepo.Select(w, scope)
	testenv.Check(t, err)
	apps, err := monorepo.Load(t.Context(), s.Targets, w, &secret.Collector{Files: w.Files})
	testenv.Check(t, err)
	testenv.Check(t, apps.Each(t.Context(), func(_ int, app *monorepo.App) error { return app.Build(t.Context()) }))
	return s, apps
}

func app(name, more string) string {
	return "name: " + name + "\nservice: {image: '" + name + ":1'}\n" + more + "\n"
}

func TestSelect(t *testing.T) {
	w := apptest.Workspace(t, apptest.Files{
		"kustz.yml": "labels: {team: a}", "a/kustz.yml": app("a", "extends: [../kustz.yml]"),
		"a/kustz.prod.yml": "", "a/kustz.dev.yaml": "", "b/kustz.yml": app("b", ""),
		"b/db.yml": "", "b/db.test.yml": "", "node_modules/c/kustz.yml": app("c", ""),
	})
	named := []string{"b/kustz.yml", "b/db.yml"}
	for want, scope := range map[string]monorepo.Scope{
		"a b":            {Root: "."},
		"a@prod -b":      {Root: ".", Layers: spec.Layers{Env: "prod"}},
		"a@dev a@prod b": {Root: ".", AllEnvs: true},
		"b@test":         {AllEnvs: true, Layers: spec.Layers{Files: named}},
	} {
		s, err := monorepo.Select(w, scope)
		testenv.Check(t, err)
		var got []string
		for _, target := range s.Targets {
			got = append(got, target.ID)
		}
		for _, skipped := range s.Skipped {
			got = append(got, "-"+skipped.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestNoFileOfAnEnvironmentIsSkipped(t *testing.T) {
	w := apptest.Workspace(t, apptest.Files{
		"kustz.yml": app("a", "extends: [shared.yml]"), "kustz.prod.yml": "namespace: prod", "kustz.dev.yml": "",
		"db.yml": "labels: {db: dev}", "db.prod.yml": "labels: {db: prod}", "shared.yml": "",
	})
	testenv.Check(t, os.Symlink("gone.yml", filepath.Join(w.Dir, "shared.dev.yml")))
	_, apps := build(t, w, monorepo.Scope{AllEnvs: true, Layers: spec.Layers{Files: []string{"kustz.yml", "db.yml"}}})
	if got := apptest.Summary(apps[0].Findings); got != "error unreadable shared.dev.yml" {
		t.Errorf("a link that leads nowhere gives %q", got)
	}
	object := apps[1].Objects[0]
	if got := object.ID().Namespace + " " + object.Text("metadata", "labels", "db"); got != "prod prod" {
		t.Errorf("the namespace and the label are %q", got)
	}
}

func TestConflicts(t *testing.T) {
	const (
		config = "configmaps: {literals: [{name: c, pairs: {A: a}}]}\n"
		hashed = config + "generatorOptions: {hashSuffix: true}\n"
		user   = "name: b\nservice: {image: b, envs: {configmaps: [c]}}\n"
	)
	for name, c := range map[string]struct{ a, b, want string }{
		"one name":            {app("a", ""), app("a", ""), "duplicate-app"},
		"two clusters":        {app("a", "context: x"), app("a", "context: y"), ""},
		"a shared object":     {app("a", config), app("b", config), ""},
		"two versions":        {app("a", config), app("b", strings.Replace(config, "A: a", "A: b", 1)), "duplicate-object"},
		"another's hash":      {app("a", hashed), user, "unhashed-reference"},
		"another's name":      {app("a", config), user, ""},
		"a hash of its own":   {app("a", hashed), user + hashed, ""},
		"a name of its own":   {app("a", hashed), user + config, ""},
		"in two namespaces":   {app("a", hashed+"namespace: a"), user + "namespace: b", ""},
		"an app of that name": {app("a", hashed), app("c", ""), ""},
	} {
		w := apptest.Workspace(t, apptest.Files{"a/kustz.yml": c.a, "b/kustz.yml": c.b})
		_, apps := build(t, w, monorepo.Scope{Root: "."})
		testenv.Check(t, apps.Findings().Err())
		got := ""
		for _, finding := range apps.Conflicts("") {
			got += finding.Rule
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestStreamKeepsWhatDiffersBetweenClusters(t *testing.T) {
	_, apps := build(t, apptest.Workspace(t, apptest.Files{
		"a/kustz.yml": app("a", "context: x"), "b/kustz.yml": app("a", "context: y\nlabels: {b: b}"),
		"c/kustz.yml": app("a", "context: z"),
	}), monorepo.Scope{Root: "."})
	if got := strings.Count(apps.Stream(), "kind: Deployment"); got != 2 {
		t.Errorf("got %d Deployments, want 2", got)
	}
}

func TestTags(t *testing.T) {
	for _, c := range []struct{ second, tags, want string }{
		{"db:15", "17", "a and b run different images, and both would get this tag"},
		{"a:client", "17", "a and b run different images, and both would get this tag"},
		{"a:1", "17", "[a:17] [a:17]"},
		{"db:15", "a=17", "[a:17] [db:15]"},
		{"a:2", "a=17", "[a:17] [a:17]"},
		{"db:15", "a=17 db=16", "[a:17] [db:16]"},
		{"db:15", "a=17 bd=16", "no container runs the image bd"},
	} {
		_, apps := build(t, apptest.Workspace(t, apptest.Files{
			"a/kustz.yml": app("a", ""), "b/kustz.yml": "name: b\nservice: {image: '" + c.second + "'}",
		}), monorepo.Scope{Root: ".", Layers: spec.Layers{Tags: strings.Fields(c.tags)}})
		got := fmt.Sprint(generate.Images(apps[0].Objects), generate.Images(apps[1].Objects))
		if conflicts := apps.Conflicts(""); conflicts.Err() != nil {
			got = conflicts[0].Message
		}
		if got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.tags, c.second, got, c.want)
		}
	}
}

func TestTheListOfAllAppsChangesNoObject(t *testing.T) {
	for namespace, want := range map[string]string{"default": "error output b/binding.yml:1", "shop": ""} {
		w := apptest.Workspace(t, apptest.Files{
			"a/kustz.yml": app("a", "namespace: shop\nserviceAccount: {}"), "a/kustz.prod.yml": "",
			"b/kustz.yml": app("b", "resources: [binding.yml]"), "b/kustz.prod.yml": "",
			"b/binding.yml": "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, " +
				"subjects: [{kind: ServiceAccount, name: a, namespace: " + namespace + "}]}",
		})
		t.Chdir(w.Dir)
		s, apps := build(t, w, monorepo.Scope{Root: ".", AllEnvs: true})
		rendering, err := monorepo.PlanRender(t.Context(), s, apps, w, monorepo.RenderOptions{})
		testenv.Check(t, err)
		if got := apptest.Summary(rendering.Findings); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("a subject in %s: got %q, want %q", namespace, got, want)
		}
	}
}
