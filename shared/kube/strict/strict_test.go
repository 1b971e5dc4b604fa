package strict_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
)

func parse(t testing.TB, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// validObjects starts with the definition of Widget.
func validObjects(t testing.TB) []manifest.Object {
	t.Helper()
	data, err := os.ReadFile("testdata/objects.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(data))
}

func TestValidObjectsHaveNoProblems(t *testing.T) {
	objects := validObjects(t)
	checker := strict.New(objects...)
	for i, object := range objects {
		if problems := checker.Check(object); len(problems) > 0 {
			t.Errorf("object %d: %v", i, problems)
		}
	}
}

func TestProblems(t *testing.T) {
	const pod, widget = "apiVersion: v1\nkind: Pod\n", "apiVersion: example.com/v1\nkind: Widget\n"
	checker := strict.New(validObjects(t)...)
	for name, test := range map[string]struct {
		object string
		want   []string
	}{
		"every problem, in order": {pod + "spec: {tolerations: [{efect: a, kye: b}], nodeSelector: [a]}", []string{
			"Kubernetes wants a map in spec.nodeSelector, and gets a list; write a map",
			"Kubernetes knows no field spec.tolerations[0].efect; did you mean effect?",
			"Kubernetes knows no field spec.tolerations[0].kye; did you mean key?",
		}},
		"letter case": {pod + "spec: {hostnetwork: true}", []string{
			"Kubernetes knows no field spec.hostnetwork; did you mean hostNetwork?",
		}},
		"a level too deep": {pod + "spec: {containers: [{volumes: []}]}", []string{
			"Kubernetes knows no field spec.containers[0].volumes; move it to spec.volumes",
		}},
		"a level too high": {pod + "spec: {containers: [{limits: {}}]}", []string{
			"Kubernetes knows no field spec.containers[0].limits; move it to spec.containers[0].resources.limits",
		}},
		"a number for text": {pod + "spec: {containers: [{env: [{name: A, value: 4}]}]}", []string{
			"Kubernetes wants text in spec.containers[0].env[0].value, and gets a number; put it in quotes",
		}},
		"a bad quantity": {pod + "spec: {overhead: {memory: 2GB}}", []string{
			"Kubernetes wants a quantity such as 500m or 2Gi in spec.overhead.memory; write a quantity such as 500m or 2Gi",
		}},
		"a custom resource": {widget + "spec: {sise: 1, paused: 'no'}", []string{
			"Kubernetes wants a boolean in spec.paused, and gets text; write a boolean",
			"Kubernetes knows no field spec.sise; did you mean size?",
		}},
		"only the metadata of an unknown kind": {"apiVersion: example.com/v2\nkind: Widget\nmetadata: {labels: {a: true}}\nspec: {sise: 1}", []string{
			"Kubernetes wants text in metadata.labels.a, and gets a boolean; put it in quotes",
		}},
		"the items of a List": {"apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Pod, colour: red}]", []string{
			"Kubernetes knows no field items[0].colour; remove it; kubectl explain lists the fields",
		}},
		"nulls": {pod + "metadata: {labels: null}\nspec: {containers: [null]}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, problem := range checker.Check(parse(t, test.object)[0]) {
				got = append(got, problem.String()+"; "+problem.Hint())
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestKnows(t *testing.T) {
	objects := validObjects(t)
	widget, deployment := objects[1], objects[2]
	if strict.New().Knows(widget) || !strict.New().Knows(deployment) || !strict.New(objects...).Knows(widget) {
		t.Error("a checker must know the built-in kinds, and a custom one only with its definition")
	}
}

func BenchmarkCheck(b *testing.B) {
	objects := validObjects(b)
	for b.Loop() {
		checker := strict.New(objects...)
		for _, object := range objects {
			checker.Check(object)
		}
	}
}
