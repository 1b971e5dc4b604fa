package kustomize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

const workload = `
-- base/kustomization.yaml --
resources: [web.yaml]
labels: [{pairs: {env: base}, includeSelectors: true}]
images: [{name: shop, newTag: two}]
-- base/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    spec:
      containers:
        - {name: side, image: proxy}
        - {name: main, image: "shop:one", env: [{name: A, value: a}, {name: B, value: b}]}
`

const ofWeb = "apiVersion: apps/v1, kind: Deployment, metadata: {name: web}"

func buildApp(t *testing.T, kustomization string) kustomize.Result {
	t.Helper()
	w := write(t, workload+"-- app/kustomization.yaml --\nresources: [../base]\n"+kustomization)
	result, err := kustomize.New(w).Build(t.Context(), kustomize.Request{Dir: "app"})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// fieldOf reads key.key.[name].
func fieldOf(path string) (field manifest.Field) {
	for name := range strings.SplitSeq(path, ".") {
		if item, isItem := strings.CutPrefix(name, "["); isItem {
			field = append(field, manifest.Step{Name: strings.TrimSuffix(item, "]")})
		} else {
			field = field.Key(name)
		}
	}
	return field
}

func TestAFieldKnowsWhatItOverrode(t *testing.T) {
	const main = "spec.template.spec.containers.[main]"
	for _, c := range []struct{ kustomization, field, want string }{
		{
			"replicas: [{name: web, count: 3}]\npatches: [{patch: '{" + ofWeb + ", spec: {replicas: 3}}'}]",
			"spec.replicas", "3 app:2, 3 app:3, 1 web:5",
		},
		{
			"images: [{name: shop, newName: store}]",
			main + ".image", "store:two app:2, shop:two base:3, shop:one web:11",
		},
		{"namePrefix: a-\nnameSuffix: -z", "metadata.name", "a-web-z app:3, a-web app:2, web web:3"},
		{"namespace: prod", "metadata.namespace", "prod app:2"},
		{"commonLabels: {app: web}", "spec.selector.matchLabels.app", "web app:2, web web:6"},
		{"labels: [{pairs: {app: web}}]", "spec.selector.matchLabels.app", "web web:6"},
		// kustomize changes the selector too, because the base's label has created both fields.
		{"labels: [{pairs: {env: prod}}]", "spec.selector.matchLabels.env", "prod app:2, base base:2"},
		{"commonAnnotations: {a: b}", "spec.template.metadata.annotations.a", "b app:2"},
		{
			// The merge patch moves its container to the front, where the JSON patch then finds it.
			"patches:\n- patch: '{" + ofWeb + ", spec: {template: {spec: {containers: [{name: main}]}}}}'\n" +
				"- {target: {name: web}, patch: '[{\"op\": \"replace\", " +
				"\"path\": \"/spec/template/spec/containers/0/env/1/value\", \"value\": \"b\"}]'}",
			main + ".env.[B].value", "b app:4, b web:11",
		},
		{
			"replacements:\n- source: {name: web, fieldPath: 'spec.template.spec.containers.[name=main].env.0.value'}\n" +
				"  targets: [{select: {name: web}, options: {delimiter: ':', index: 1}, " +
				"fieldPaths: ['spec.template.spec.containers.[name=main].image']}]",
			main + ".image", "shop:a web:11, shop:two base:3, shop:one web:11",
		},
		{
			"patches: [{target: {kind: Deployment}, patch: '{" + ofWeb + ", spec: {replicas: null}}'}]",
			"spec.replicas", "removed by app:2",
		},
		{
			"patches: [{target: {name: web}, patch: '- {op: remove, path: /spec/template/spec/containers/1/env/0}'}]",
			main + ".env.[A].value", "removed by app:2",
		},
	} {
		object := buildApp(t, c.kustomization).Objects[0]
		node, exists := object.At(fieldOf(c.field))
		got := "removed by " + object.RemovedBy(fieldOf(c.field)).String()
		if exists {
			var writes []string
			for _, write := range append([]*values.Node{node}, node.Replaced...) {
				writes = append(writes, write.Text+" "+write.Origin.String())
			}
			got = strings.Join(writes, ", ")
		}
		if got = strings.NewReplacer("/kustomization.yaml", "", "base/web.yaml", "web").Replace(got); got != c.want {
			t.Errorf("%s\n%s: got %s, want %s", c.kustomization, c.field, got, c.want)
		}
	}
}

func TestAPatchSaysWhetherItMatched(t *testing.T) {
	for target, want := range map[string]string{
		"{labelSelector: env=base}": "true ",
		"{labelSelector: env=prod}": "false ",
		"{name: wep}":               "false did you mean name: web?",
		"{name: a-web}":             "false did you mean name: web?",
	} {
		patch := "- {op: add, path: /spec/paused, value: true}"
		result := buildApp(t, "namePrefix: a-\npatches: [{target: "+target+", patch: '"+patch+"'}]")
		outcome := result.Patches[0]
		isPatched := result.Objects[0].Find("spec", "paused") != nil
		if got := fmt.Sprint(outcome.Matched, " ", outcome.Hint); got != want || isPatched != outcome.Matched {
			t.Errorf("%s: got %q, want %q; the object is patched: %v", target, got, want, isPatched)
		}
	}
}

// A component's patch may miss its object on one visit, where a remote base is left out, and meet it on the next.
func TestEachVisitToAFolderHasItsOwnPatches(t *testing.T) {
	w := write(t, workload+`-- part/kustomization.yaml --
kind: Component
patches: [{patch: '{`+ofWeb+`, spec: {replicas: 9}}'}]
-- one/kustomization.yaml --
{resources: ["git::unfetched"], components: [../part]}
-- two/kustomization.yaml --
{resources: [../base], components: [../part]}
-- app/kustomization.yaml --
resources: [../one, ../two]
`)
	result, err := kustomize.New(w).Build(t.Context(), kustomize.Request{Dir: "app"})
	if err != nil || len(result.Objects) != 1 || result.Objects[0].TextAt("spec", "replicas") != "9" {
		t.Errorf("got %v, error %v", result.Objects, err)
	}
}

func TestDeprecatedFieldsPrintNothing(t *testing.T) {
	captured, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer captured.Close()
	defer func(own *os.File) { os.Stderr = own }(os.Stderr)
	os.Stderr = captured
	buildApp(t, `bases: []
commonLabels: {a: b}
imageTags: [{name: shop, newTag: three}]
patchesStrategicMerge: ['{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {c: d}}}']
patchesJson6902: [{target: {name: web}, patch: '- {op: add, path: /spec/paused, value: true}'}]
`)
	if printed, _ := os.ReadFile(captured.Name()); len(printed) > 0 {
		t.Errorf("kustomize has printed %s", printed)
	}
}
