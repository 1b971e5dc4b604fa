package explain_test

import (
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/feature/explain"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

func traced(t *testing.T, set string) *provenance.Trace {
	return provenancetest.New(t, 4, provenancetest.Files{
		"app/Chart.yaml":            provenancetest.ChartYAML("app") + "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]",
		"app/values.yaml":           "# -- How many pods\nreplicas: 1\nimage: {name: web, tag: latest}\nports: [1]\nglobal: {zone: a}\n",
		"app/charts/db/Chart.yaml":  provenancetest.ChartYAML("db"),
		"app/charts/db/values.yaml": "size: 1\n",
		"prod.yaml":                 "ports: [2, 3]\n",
	}).Trace(target.Flags{Files: []string{"prod.yaml"}, Set: strings.Fields(set)})
}

func TestStories(t *testing.T) {
	for _, test := range []struct {
		key, set     string
		rule         explain.Rule
		steps, notes string
	}{
		{"replicas", "", explain.First, "app/values.yaml:2", ""},
		{".Values.replicas", "replicas=2", explain.Replaced, "app/values.yaml:2, --set replicas", ""},
		{"replicas", "replicas=null", explain.NullDeleted, "app/values.yaml:2, --set replicas", ""},
		{"image.name", "image.tag=x", explain.MapMerged, "app/values.yaml:3", ""},
		{"image.name", "image=x", explain.Replaced, "app/values.yaml:3, --set image", "image.name went with the map image."},
		{"ports[0]", "", explain.ListReplaced, "app/values.yaml:4, prod.yaml:1", ""},
		{"ports", "ports[1]=4", explain.ListEdited, "app/values.yaml:4, prod.yaml:1, --set ports[1]", ""},
		{"db.global.zone", "", explain.GlobalPushedDown, "app/values.yaml:5", ""},
		{"db.size", "db.enabled=false", explain.First, "app/charts/db/values.yaml:1", "Subchart db is off: db.enabled is false (--set db.enabled)."},
	} {
		what := test.key + " with " + test.set
		subject, err := explain.Find(traced(t, test.set), test.key)
		if err != nil {
			t.Fatal(what, err)
		}
		story := subject.Stories(&schema.Set{})[0]
		var steps []string
		for _, step := range story.Steps {
			steps = append(steps, step.Origin.String())
		}
		provenancetest.Equal(t, what, test.rule, story.Rule)
		provenancetest.Equal(t, what, test.steps, strings.Join(steps, ", "))
		provenancetest.Equal(t, what, test.notes, strings.Join(subject.Notes, " "))
		if story.Key.Key == "replicas" {
			provenancetest.Equal(t, what, []string{"How many pods"}, story.Comment)
		}
	}
}

func TestHintsForAnUnknownKey(t *testing.T) {
	for key, want := range map[string]string{
		"replica":               "did you mean replicas?",
		"tag":                   "did you mean image.tag?",
		"image.digest":          "the nearest keys are image.name, image.tag; trace --all lists every key",
		"nothing.like.this.one": "trace --all lists every key",
	} {
		_, err := explain.Find(traced(t, ""), key)
		if found := diag.From(err); len(found) != 1 || found[0].Hint != want {
			t.Errorf("%s: got %v, want the hint %q", key, err, want)
		}
	}
}
