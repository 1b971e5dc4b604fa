package argocd

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

const optionsRepository = `
-- web/kustomization.yaml --
resources: [web.yaml]
namePrefix: old-
images: [{name: web, newName: mirror/web, newTag: "2"}, {name: side, newTag: "7"}]
replicas: [{name: web, count: 2}]
commonLabels: {team: a}
labels: [{pairs: {tier: back}}]
commonAnnotations: {owner: a}
components: [../parts/debug]
-- web/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}, {name: side, image: "side:1"}]}
-- parts/debug/kustomization.yaml --
kind: Component
configMapGenerator: [{name: debug, literals: [a=b]}]
-- parts/extra/kustomization.yaml --
kind: Component
configMapGenerator: [{name: extra, literals: [a=b]}]
-- app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  destination: {namespace: sales}
  source:
    repoURL: git@example.com:team/deploy.git
    path: web
    kustomize: `

// TestKustomizeOptions compares each option with the kustomize edit commands that Argo CD runs for it.
func TestKustomizeOptions(t *testing.T) {
	program := testenv.Tool(t, "kustomize")
	for options, edits := range map[string]string{
		`namePrefix: new-, nameSuffix: -x, namespace: n1`: "set nameprefix -- new-; set namesuffix -- -x; set namespace n1",

		`images: ["web:3"]`:                        "set image web:3",
		`images: ["web=*:3", "side=other:*"]`:      "set image web=*:3 side=other:*",
		`images: ["web=side"]`:                     "set image web=side",
		`images: ["side=a/b:1@sha256:ab"]`:         "set image side=a/b:1@sha256:ab",
		`images: ["web:$ARGOCD_APP_NAME"]`:         "set image web:shop",
		`images: [web]`:                            "set image web",
		`replicas: [{name: web, count: "5"}]`:      "set replicas web=5",
		`replicas: [{name: web, count: 0}]`:        "set replicas web=0",
		`replicas: [{name: web, count: many}]`:     "set replicas web=many",
		`commonLabels: {x: $ARGOCD_APP_NAMESPACE}`: "add label x:sales",
		`commonLabels: {x: ""}`:                    "add label x:",
		`commonLabels: {team: b}`:                  "add label team:b",
		`commonAnnotations: {x: $ARGOCD_APP_NAME}`: "add annotation x:$ARGOCD_APP_NAME",
		`commonAnnotations: {x: '"q"'}`:            `add annotation x:"q"`,
		`commonAnnotations: {owner: b}`:            "add annotation owner:b",
		`components: [../parts/debug]`:             "add component ../parts/debug",
		`components: ["../parts/*"]`:               "add component ../parts/*",
		`components: [../parts/gone]`:              "add component ../parts/gone",

		`commonLabels: {team: b}, forceCommonLabels: true`:    "add label --force team:b",
		`commonLabels: {x: z}, labelWithoutSelector: true`:    "add label --without-selector x:z",
		`commonLabels: {tier: z}, labelWithoutSelector: true`: "add label --without-selector tier:z",
		`commonLabels: {x: z}, labelIncludeTemplates: true`:   "add label --include-templates x:z",

		`commonLabels: {x: z}, labelWithoutSelector: true, labelIncludeTemplates: true`: "add label --without-selector " +
			"--include-templates x:z",
		`commonAnnotations: {owner: b}, forceCommonAnnotations: true`:                "add annotation --force owner:b",
		`commonAnnotations: {x: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true`:  "add annotation x:shop",
		`components: [../parts/gone, ../parts/extra], ignoreMissingComponents: true`: "add component ../parts/extra",
	} {
		t.Run(options, func(t *testing.T) {
			in := repository(t, txtar.Parse([]byte(optionsRepository+"{"+options+"}\n")))
			apps, problems := find(t.Context(), in)
			if len(apps) != 1 || apps[0].Err != nil || len(problems) > 0 {
				t.Fatal(describe(apps, problems))
			}
			built := apps[0].Manifests.Build(t.Context())
			want, err := editAndBuild(t, program, filepath.Join(in.Workspace.Dir, "web"), edits)
			if (err != nil) != (built.Err != nil) {
				t.Fatalf("kustomize gives %v, and the build %v", err, built.Err)
			}
			got := map[manifest.ID]manifest.Object{}
			for _, object := range built.Objects {
				data, _ := yaml.Marshal(object.Manifest())
				got[object.ID()] = decode(t, string(data))
			}
			if diff := gocmp.Diff(want, got); err == nil && diff != "" {
				t.Error(diff)
			}
		})
	}
}

func editAndBuild(t *testing.T, program, dir, edits string) (map[manifest.ID]manifest.Object, error) {
	t.Helper()
	run := func(arguments string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), program, strings.Fields(arguments)...)
		command.Dir = dir
		return command.Output()
	}
	for edit := range strings.SplitSeq(edits, ";") {
		if _, err := run("edit " + edit); err != nil {
			return nil, err
		}
	}
	output, err := run("build .")
	objects := map[manifest.ID]manifest.Object{}
	for document := range strings.SplitSeq(string(output), "---\n") {
		object := decode(t, document)
		objects[object.ID()] = object
	}
	return objects, err
}

func decode(t *testing.T, document string) (object manifest.Object) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(document), &object))
	return object
}
