package engine_test

import (
	"fmt"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

func TestRead(t *testing.T) {
	for name, test := range map[string]struct {
		major             int
		text, want, fails string
	}{
		"YAML 1.1 keys":             {major: 4, text: "on: yes\n1.10: x\n", want: `{"true": true, "1.1": x}`},
		"Helm 3 reads one document": {major: 3, text: "a: 1\n---\nb: 2\n", want: "a: 1"},
		"Helm 4 reads them all":     {major: 4, text: "a: 1\n---\nb: 2\n", want: "{a: 1, b: 2}"},
		"a list":                    {major: 4, text: "- a\n", fails: "v.yaml:1:1: a values file holds a map, and this is a list"},
		"no JSON for it":            {major: 3, text: "a: .inf\n", fails: "v.yaml:1:4: Helm cannot turn this value into JSON"},
		"UTF-16 in Helm 3":          {major: 3, text: "\xff\xfea\x00:\x00 \x001\x00\n\x00", want: "a: 1"},
		"UTF-16 in Helm 4":          {major: 4, text: "\xff\xfea\x00:\x00 \x001\x00\n\x00", fails: "v.yaml: the file is saved as UTF-16, which Helm 4 cannot read"},
	} {
		root, _, err := engine.Read(engine.New(test.major), source.Span{Data: []byte(test.text), Origin: diag.InFile("v.yaml")})
		provenancetest.Equal(t, name, test.fails, diag.From(err).Error())
		if err != nil {
			continue
		}
		provenancetest.Equal(t, name, provenancetest.Tree(t, test.want), root.Tree())
		for _, key := range root.Keys() {
			if key.Origin.Line == 0 {
				t.Errorf("%s: %s has no line", name, key.Key)
			}
		}
	}
}

func umbrella() provenancetest.Files {
	return provenancetest.Files{
		"app/Chart.yaml":                provenancetest.ChartYAML("app") + "dependencies:\n- {name: db, version: 1.0.0, alias: store, condition: store.enabled}\n",
		"app/values.yaml":               "a: 1\n",
		"app/charts/folder/Chart.yaml":  provenancetest.ChartYAML("db"),
		"app/charts/folder/values.yaml": "size: 1\n",
	}
}

func TestCompute(t *testing.T) {
	for _, major := range []int{3, 4} {
		folder := provenancetest.New(t, major, umbrella())
		chart := folder.Chart().Chart
		provenancetest.Equal(t, "the subchart's place", "app/charts/folder/", chart.Subcharts[0].Prefix)
		// One chart serves every case, so a run that changed it would show.
		for _, test := range []struct {
			user, want string
			mounts     int
		}{
			{"store: {enabled: false}", "{a: 1, store: {enabled: false}}", 0},
			{"{}", "{a: 1, store: {size: 1, global: {}}}", 1},
			{"{a: null, global: {g: 2}}", "{global: {g: 2}, store: {size: 1, global: {g: 2}}}", 1},
		} {
			what := fmt.Sprintf("Helm %d, %s", major, test.user)
			user := provenancetest.Tree(t, test.user)
			result, err := folder.Engine.Compute(chart, user)
			if err != nil {
				t.Fatal(what, err)
			}
			provenancetest.Equal(t, what, provenancetest.Tree(t, test.want), result.Values)
			provenancetest.Equal(t, what+": mounts", test.mounts, len(result.Mounts))
			provenancetest.Equal(t, what+": the input", provenancetest.Tree(t, test.user), user)
		}
	}
}

func TestLoadPlacesWhatIsBroken(t *testing.T) {
	for _, major := range []int{3, 4} {
		for _, file := range []string{"app/values.yaml", "app/charts/folder/values.yaml"} {
			_, err := provenancetest.New(t, major, umbrella().With(provenancetest.Files{file: "a: 1\npassword: \"hunter2\n"})).Load()
			provenancetest.Equal(t, fmt.Sprint("Helm ", major), file+":2:11: invalid YAML: this quote is never closed", diag.From(err).Error())
		}
	}
}

func TestTemplate(t *testing.T) {
	files := provenancetest.Files{
		"app/Chart.yaml":          provenancetest.ChartYAML("app") + "kubeVersion: '>=1.30.0'\n",
		"app/templates/NOTES.txt": "hello",
		"app/templates/a.yaml":    "kind: Job\nmetadata: {annotations: {helm.sh/hook: pre-install}}",
		"app/templates/b.yaml":    "kind: Deployment\nname: {{ .Release.Name }}",
		"app/templates/c.yaml":    "kind: ConfigMap",
	}
	for _, major := range []int{3, 4} {
		chart := provenancetest.New(t, major, files).Chart()
		manifests, err := engine.NewProber(chart.Engine, chart.Chart, nil, engine.RenderOptions{Name: "r", KubeVersion: "1.34.0"}).Template()
		provenancetest.Equal(t, "error", "", diag.From(err).Error())
		provenancetest.Equal(t, "install order, then hooks", []engine.Manifest{
			{File: "app/templates/c.yaml", Text: "kind: ConfigMap"},
			{File: "app/templates/b.yaml", Text: "kind: Deployment\nname: r"},
			{File: "app/templates/a.yaml", Text: files["app/templates/a.yaml"]},
		}, manifests)
		_, err = engine.NewProber(chart.Engine, chart.Chart, nil, engine.RenderOptions{KubeVersion: "v1.29.0"}).Template()
		provenancetest.Equal(t, "an old cluster", "app/Chart.yaml: the chart needs Kubernetes >=1.30.0, and is rendered for v1.29.0", diag.From(err).Error())
	}
}
