package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// load reads text in a repository that has a link to the folder above it.
func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	root := t.TempDir()
	check(t, os.WriteFile(filepath.Join(root, FileName), []byte(text), 0o600),
		os.Mkdir(filepath.Join(root, "linked"), 0o700), os.Symlink("../..", filepath.Join(root, "linked/up")))
	w, err := workspace.Rooted(root)
	check(t, err)
	return Load(w)
}

func TestTheFrozenSampleOpensWhole(t *testing.T) {
	w, err := workspace.Rooted("testdata/frozen-v1")
	check(t, err)
	got, err := Load(w)
	check(t, err)
	want := &Config{
		From: []string{"clusters/prod", "apps"}, Apps: []string{"shop-*"}, Charts: []string{"vendor/charts"},
		Offline: true, Vars: map[string]string{"CLUSTER": "prod", "MINOR": "1.30"},
		RepoURLs:  []string{"https://git.example.com/platform/deploy.git"},
		HelmMajor: 3, KubeVersion: "1.30", APIVersions: []string{"monitoring.coreos.com/v1"},
		Lint: Lint{
			Disable: []string{"redundant"}, DenySources: []string{"*staging*"},
			FailOn: "error", Baseline: ".valtrace-baseline.json",
		},
		Releases: []target.Target{{
			Name: "shop", Namespace: "prod", Chart: target.Chart{Reference: "charts/shop", Local: true},
			Layers: []target.Layer{
				{Kind: diag.File, Name: "values/base.yaml", File: "values/base.yaml"},
				{
					Kind: diag.File, Name: "https://example.com/prod.yaml",
					File: "https://ci:hunter2@example.com/prod.yaml?key=k",
				},
				{Kind: diag.Set, Name: "set replicas", Assignment: "replicas=3"},
				{Kind: diag.SetString, Name: "set-string image.tag", Assignment: "image.tag=1.10"},
			},
		}, {
			ID: "shared-cache", Name: "cache",
			Chart: target.Chart{Reference: "cache", RepoURL: "https://charts.example.com", Version: "2.10"},
		}},
	}
	places := cmp.Options{cmpopts.IgnoreTypes(diag.Origin{}), cmpopts.IgnoreFields(target.Chart{}, "VersionField")}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Config{}), places); diff != "" {
		t.Error(diff)
	}
	if at := got.Releases[0].Layers[2].Origin.String(); at != ".valtrace.yaml:25" {
		t.Errorf("the assignment is at %s", at)
	}
}

func TestMistakesAreReportedAtTheirLine(t *testing.T) {
	release := "releases:\n- name: a\n  chart: a\n  "
	for text, want := range map[string]string{
		"offline: true\nofline: true":             ":2:1: there is no field \"ofline\"",
		"apiVersion: valtrace/v2\nnew: 1":         ":1:1: this release of valtrace reads only",
		"offline: maybe":                          ":1:1: this should be one of true, false",
		"helmMajor: 2":                            ":1:1: this should be one of 3, 4",
		"kubeVersion: new":                        ":1:1: this is not a version",
		"vars: {A: }":                             ":1:8: A has no value",
		"lint: [a]":                               ":1:1: this should be a map",
		"apps: ['[a']":                            ":1:8: this is not a valid glob",
		"offline: true\noffline: false":           ":2:1: offline is given twice",
		"offline: true\n---\nfrom: a":             ":3:1: .valtrace.yaml holds one document",
		"releases:\n- name: a":                    ":2:3: this release has no chart",
		release + "set: [hunter2]":                ":4:9: this should be KEY=VALUE",
		`from: a\b`:                               ":1:1: this path holds a backslash",
		"from: '-'":                               ":1:1: this should name a file",
		"from: ../a":                              ":1:1: this path leads out",
		"from: linked/up/a":                       ":1:1: this path leads out",
		"lint: {baseline: /tmp/a}":                ":1:8: this path leads out",
		"lint: {baseline: .git/hooks/pre-commit}": ":1:8: this path leads into git's",
		"releases: {name: a, chart: /etc}":        ":1:21: this path leads out",
		release + "values: ../a.yaml":             ":4:3: this path leads out",
		release + "values: secrets://a.yaml":      ":4:3: this should be a URL",
		release + "repo: s3://bucket":             ":4:3: this should be a URL",
		"clusters: [{server: 'https://a'}]":       ":1:12: this cluster has no name",
		"clusters: [{name: a}, {name: a}]":        ":1:23: two clusters have this name",
		"clusters: [a]":                           ":1:12: this should be a map",
		"exclude: ['{a']":                         ":1:11: this is not a valid glob",
		"exclude: /tests":                         ":1:1: this path leads out",
		"exclude: ./":                             ":1:1: this would exclude the whole",
		"exclude: '**'":                           ":1:1: this would exclude the whole",
		"helmfile: true":                          ":1:1: helmfile can run commands",
		"from: deploy/helmfile.yaml":              ":1:1: helmfile can run commands",
	} {
		_, err := load(t, text)
		if found := diag.From(err); len(found) != 1 || !strings.HasPrefix(err.Error(), FileName+want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAnEmptyFileChangesNothing(t *testing.T) {
	for _, text := range []string{"", "# later\n", "---\n", "lint:\nreleases:\n"} {
		got, err := load(t, text)
		if err != nil || !cmp.Equal(got, &Config{}, cmpopts.IgnoreUnexported(Config{})) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestAnUnknownRuleIsReportedAtItsLine(t *testing.T) {
	c, err := load(t, "lint:\n  disable:\n  - lock\n  - shadowd\n")
	check(t, err)
	found := diag.From(c.CheckRules([]string{"lock", "shadowed"}))
	if len(found) != 1 || found[0].Origin.Line != 4 || found[0].Hint != "did you mean shadowed?" {
		t.Errorf("%+v", found)
	}
}

// The reader lists its fields when it meets an unknown one, so the schema is compared with that list.
func TestTheSchemaHasTheReadersFields(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../../schemas/valtrace.json")
	check(t, err)
	for text, object := range map[string]*jsonschema.Schema{
		"qqqqqqqq: 1":                                schema,
		"lint: {qqqqqqqq: 1}":                        schema.Properties["lint"],
		"clusters: {name: a, qqqqqqqq: 1}":           schema.Properties["clusters"].AnyOf[1].Ref,
		"releases: {name: a, chart: a, qqqqqqqq: 1}": schema.Properties["releases"].AnyOf[1].Ref,
	} {
		_, err := load(t, text)
		got := strings.Split(strings.TrimPrefix(diag.From(err)[0].Hint, "the fields are "), ", ")
		var want []string
		for name := range object.Properties {
			want = append(want, name)
		}
		if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
	data, err := os.ReadFile("testdata/frozen-v1/" + FileName)
	var sample any
	check(t, err, yaml.Unmarshal(data, &sample))
	check(t, schema.Validate(sample))
}
