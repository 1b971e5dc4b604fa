package oracles_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

const workload = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {chart: app}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          env: [{name: NAMESPACE, value: {{ .Release.Namespace }} }]
          envFrom: [{configMapRef: {name: {{ .Release.Name }} }}, {configMapRef: {name: generated}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, labels: {chart: app}}
data: {level: info}
`

const hook = `apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-%s
  labels: {chart: app}
  annotations: {helm.sh/hook: %[1]s}
spec:
  containers: [{name: web, image: "example.com/web:1"}]
`

func (r *repository) writeWorkloadChart(dir string) {
	r.Write(dir+"/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	r.Write(dir+"/values.yaml", "replicas: 1\n")
	r.Write(dir+"/templates/workload.yaml", workload)
	r.Write(dir+"/templates/install.yaml", fmt.Sprintf(hook, "pre-install"))
	r.Write(dir+"/templates/test.yaml", fmt.Sprintf(hook, "test"))
}

func (r *repository) mergePatch(name string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: " + r.pick(
		"{replicas: 3}",
		"{template: {spec: {containers: [{name: web, env: [{name: MORE, value: "+r.word()+"}]}]}}}",
		"{template: {spec: {containers: [{name: side, image: example.com/web}]}}}",
	) + "}"
}

func (r *repository) operation() string {
	return "{op: add, path: /metadata/labels/" + r.pick("a", "b") + ", value: " + r.word() + "}"
}

// patchesAndImages returns the two fields that a kustomization shares with a post-renderer.
func (r *repository) patchesAndImages() string {
	return "patches:\n  - target: {kind: Deployment}\n    patch: '" + r.mergePatch("any") + "'\n" +
		"  - target: {labelSelector: chart=app}\n    patch: |\n      - " + r.operation() + "\n" +
		r.pick("", "images: [{name: example.com/web, newTag: "+r.word()+"}]\n",
			"images: [{name: example.com/web, newName: example.org/web}]\n")
}

// checkObjects compares the manifests that blame prints for some apps with the chart's objects in an oracle's output.
func (r *repository) checkObjects(output, from string, apps ...string) {
	r.t.Helper()
	var ours string
	for _, app := range apps {
		ours += r.Run("helm", "valtrace", "blame", "--offline", "--show-secrets", "--from", from, "--app", app)
	}
	objects := func(text string) []manifest.Object {
		all, err := manifest.Parse([]byte(text))
		if err != nil || len(all) == 0 {
			r.t.Fatalf("%v in\n%s", err, text)
		}
		all = slices.DeleteFunc(all, func(o manifest.Object) bool { return o.Text("metadata", "labels", "chart") == "" })
		slices.SortFunc(all, func(a, b manifest.Object) int { return a.ID().Compare(b.ID()) })
		return all
	}
	if diff := cmp.Diff(objects(output), objects(ours)); diff != "" {
		r.t.Errorf("(-oracle +ours):\n%s", diff)
	}
}

func TestHelmChartsObjects(t *testing.T) {
	eachSeed(t, "kustomize", func(r *repository) {
		r.writeWorkloadChart("base/charts/app")
		r.Write("base/chart.yaml", "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: queue}\n"+
			"name: app\nreleaseName: queue\n"+r.pick("", "skipHooks: true\n"))
		r.Write("base/kustomization.yaml", "generators: [chart.yaml]\n"+
			"helmCharts:\n  - name: app\n    releaseName: shop\n"+r.pick("", "    skipTests: true\n")+
			"configMapGenerator: [{name: generated, literals: [a="+r.word()+"]}]\n"+
			"replicas: [{name: shop, count: 5}]\n"+r.pick("", "namePrefix: my-\n")+r.patchesAndImages())
		r.Write("prod/kustomization.yaml", "resources: [../base]\n"+r.pick("", "namespace: prod\n")+
			r.pick("", "labels: [{pairs: {env: prod}, includeSelectors: true}]\n")+
			r.pick("", "configMapGenerator: [{name: queue, behavior: merge, literals: [level=warn]}]\n")+
			r.pick("", "patches: [{patch: '"+r.mergePatch("queue")+"'}]\n", r.patchesAndImages())+
			r.pick("", "replacements:\n  - source: {kind: ConfigMap, name: shop, fieldPath: data.level}\n"+
				"    targets: [{select: {kind: Deployment, name: shop}, fieldPaths: [metadata.labels.chart]}]\n"))
		r.checkObjects(r.Run("kustomize", "build", "--enable-helm", "prod"), ".", "prod/shop", "prod/queue")
	})
}

func TestHelmfileObjects(t *testing.T) {
	eachSeed(t, "helmfile", func(r *repository) {
		r.Link("kustomize", testenv.Tool(r.t, "kustomize"))
		r.writeWorkloadChart("chart")
		r.Write("kustomization.yml", "namePrefix: unrelated-\n")
		r.Write("merge.yaml", r.mergePatch("shop")+"\n")
		patch := func() string {
			return "{target: {version: v1, kind: " + r.pick("Deployment", "Pod") + "}, patch: [" + r.operation() + "]}"
		}
		r.Write("json.yaml", patch()+"\n")
		r.Write("helmfile.yaml", "releases:\n  - name: shop\n    namespace: shop\n    chart: ./chart\n"+
			"    strategicMergePatches: [merge.yaml, "+r.mergePatch("shop")+"]\n"+
			"    jsonPatches:\n      - json.yaml\n      - "+patch()+"\n"+
			"      - {target: {kind: Deployment}, patch: [{op: replace, path: /spec/replicas, value: 9}]}\n"+
			r.pick("", "    transformers:\n      - {apiVersion: builtin, kind: LabelTransformer, metadata: {name: x}, "+
				"labels: {a: last}, fieldSpecs: [{path: metadata/labels, create: true}]}\n"))
		r.checkObjects(r.Run("helmfile", "template", "--skip-deps"), "helmfile.yaml", "shop")
	})
}

// helm-controller writes a kustomization of Helm's output for each post-renderer, and so does this test.
func TestPostRendererObjects(t *testing.T) {
	eachSeed(t, "kustomize", func(r *repository) {
		r.writeWorkloadChart("chart")
		output := r.Run("helm", "template", "shop", "chart", "--namespace", "shop")
		release := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: shop, namespace: shop}\n" +
			"spec:\n  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: fleet}}}\n  postRenderers:\n"
		for range 1 + r.IntN(3) {
			fields := r.patchesAndImages()
			release += "    - kustomize:\n" + indented(fields, 8)
			r.Write("oracle/input.yaml", output)
			r.Write("oracle/kustomization.yaml", "resources: [input.yaml]\n"+fields)
			output = r.Run("kustomize", "build", "oracle")
		}
		r.Write("apps/release.yaml", strings.Join([]string{release,
			"apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: fleet, namespace: shop}\n" +
				"spec: {url: https://git.example.com/fleet}\n"}, "---\n"))
		r.checkObjects(output, "apps", "shop")
	})
}
