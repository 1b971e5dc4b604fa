package kustomize_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/remote"
)

const shop = `
-- base/kustomization.yaml --
resources: [web.yaml]
configMapGenerator: [{name: settings, envs: [linked.env]}]
-- base/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template: {spec: {containers: [{name: web, image: "web:1"}]}}
-- base/real.env --
A=1
-- base/linked.env --
link real.env
-- prod/kustomization.yaml --
resources: [../base, "URL/public/library?ref=v1"]
replicas: [{name: web, count: 3}]
-- part/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
commonAnnotations: {part: "yes"}
`

const library = `
-- kustomization.yaml --
resources: [account.yaml]
-- account.yaml --
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
`

const served = `
-- service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: web}}
-- install --
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
-- patch.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}
-- more.env --
B=2
-- names.yaml --
namePrefix: [{path: spec/x, kind: Service}]
-- copy.yaml --
{source: {kind: Service}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.x], options: {create: true}}]}
-- suffix.yaml --
{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -s, fieldSpecs: [{path: metadata/name}]}
`

func newServer(t *testing.T) *testenv.GitServer {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	testenv.WriteFile(t, home+"/.netrc", "machine 127.0.0.1 login me password "+testenv.GitPassword+"\n")
	server := testenv.NewGitServer(t)
	server.Commit("public/shop", "v1", shop)
	server.Commit("public/library", "v1", library)
	server.Commit("files/all", "v1", served)
	return server
}

func spell(object any) string {
	text, _ := yaml.Marshal(object)
	return string(text)
}

func TestRemoteBasesEqualKustomizes(t *testing.T) {
	program, server := testenv.Tool(t, "kustomize"), newServer(t)
	host := strings.TrimPrefix(server.URL, "http://")
	for name, c := range map[string]struct{ text, key, origin string }{
		"nested": {`
resources: ["URL/public/shop//prod?ref=v1"]
components: [URL/public/shop/part]
images: [{name: web, newTag: "2"}]`, "Deployment.spec.replicas", host + "/public/shop@v1!/prod/kustomization.yaml:2 patch"},
		"origins": {`
buildMetadata: [originAnnotations]
resources: ["URL/public/shop//prod?ref=v1", URL/files/all/service.yaml]`, "ConfigMap.data.A", host + "/public/shop@v1!/base/real.env:1"},
		"files": {`
bases: ["URL/public/shop/base?version=main"]
resources: [URL/files/all/service.yaml, URL/files/all/install]
patches: [{path: URL/files/all/patch.yaml}]
configurations: [URL/files/all/names.yaml]
replacements: [{path: URL/files/all/copy.yaml}]
transformers: [URL/files/all/suffix.yaml]
configMapGenerator: [{name: more, envs: [URL/files/all/more.env], files: [key=URL/files/all/more.env]}]`,
			"Deployment.spec.paused", server.URL + "/files/all/patch.yaml:1 patch"},
	} {
		t.Run(name, func(t *testing.T) {
			archive, cache := "-- app/kustomization.yaml --"+strings.ReplaceAll(c.text, "URL", server.URL), t.TempDir()
			want := map[string]any{}
			for document := range strings.SplitSeq(testenv.NewSandbox(t).Run(program, "build", write(t, archive).Dir+"/app"), "---\n") {
				var object map[string]any
				if err := yaml.Unmarshal([]byte(document), &object); err != nil {
					t.Fatal(err)
				}
				want[fmt.Sprint(object["kind"], object["metadata"].(map[string]any)["name"])] = spell(object)
			}
			for _, offline := range []bool{false, true} {
				server.Requests()
				remotes := &kustomize.Remotes{Cache: &remote.Cache{Dir: cache, Offline: offline}}
				result, err := kustomize.Fetching(write(t, archive), remotes).Build(t.Context(), kustomize.Request{Dir: "app"})
				if err != nil || len(result.Problems)+len(result.Notes) > 0 {
					t.Fatal(err, result.Problems, result.Notes)
				}
				got := map[string]any{}
				for _, object := range result.Objects {
					got[object.TextAt("kind")+object.TextAt("metadata", "name")] = spell(object.Plain())
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("offline %t (-kustomize +ours):\n%s", offline, diff)
				}
				if origin := originOf(result.Objects, c.key); origin != c.origin {
					t.Errorf("%s is from %s", c.key, origin)
				}
				if requests := server.Requests(); offline && requests != "" {
					t.Errorf("offline:\n%s", requests)
				}
			}
		})
	}
}

func TestNothingLeavesARemoteBase(t *testing.T) {
	server := newServer(t)
	const up = "../../../../app/local.yaml"
	cases := map[string]string{
		"path":     "resources: [" + up + "]",
		"folder":   "resources: [../../../../app]",
		"link":     "resources: [out.yaml]\n-- link/out.yaml --\nlink " + up,
		"absolute": "resources: [out.yaml]\n-- absolute/out.yaml --\nlink /app/local.yaml",
		"plugin":   "transformers: ['{apiVersion: builtin, kind: PatchStrategicMergeTransformer, metadata: {name: p}, Paths: [" + up + "]}']",
		"chart":    "helmCharts: [{name: c, valuesFile: " + up + "}]",
		"above":    "resources: [../link/kustomization.yaml]",
	}
	var archive string
	for name, text := range cases {
		archive += "-- " + name + "/kustomization.yaml --\n" + text + "\n"
	}
	server.Commit("public/odd", "v1", archive)
	remotes := &kustomize.Remotes{Cache: &remote.Cache{Dir: t.TempDir()}}
	for name := range cases {
		w := write(t, "-- app/local.yaml --\n{apiVersion: v1, kind: Service, metadata: {name: local}}\n"+
			"-- top/kustomization.yaml --\nresources: ["+server.URL+"/public/odd/"+name+"]")
		result, err := kustomize.Fetching(w, remotes).Build(t.Context(), kustomize.Request{Dir: "top", Unrestricted: true})
		message := fmt.Sprint(errors.Join(err, result.Problems.Err()))
		if len(result.Objects)+len(result.Charts) > 0 || !strings.Contains(message, "leads out") && !strings.Contains(message, "outside") {
			t.Errorf("%s: %d objects, %s", name, len(result.Objects), message)
		}
	}
}

func TestAChangeFetchesWhatItReachesAndIsTrustedWithWhatItsBaseNames(t *testing.T) {
	server := newServer(t)
	server.Commit("private/known", "v1", library)
	server.Commit("private/known", "v2", "-- account.yaml --\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: second}}")
	server.Commit("private/other", "v1", library)
	server.Commit("public/outer", "v1", "-- kustomization.yaml --\nresources: [URL/private/known/]\nnamePrefix: a-")
	server.Commit("public/outer", "v2", "-- kustomization.yaml --\nresources: [URL/private/known/]\nnamePrefix: b-")
	server.Commit("public/outer", "v3", "-- kustomization.yaml --\nresources: [URL/private/other/]")
	for _, c := range []struct{ from, to, want, neverAsked string }{
		{"private/known?ref=v1", "private/known?ref=v1", "[] []", "private"},
		{"private/known?ref=v1", "private/known?ref=v2", "[web] [second]", "shop"},
		{"private/known?ref=v1", "private/known?ref=v9", "[] []", "shop"},
		{"private/known?ref=v1", "public/library", "[web] [web]", "library/info/refs " + testenv.GitPassword},
		{"private/known?ref=v1", "private/other", "[] []", "other/info/refs " + testenv.GitPassword},
		{"private/known?ref=v1", "files/all/service.yaml", "[] []", "files"},
		{"public/outer?ref=v1", "public/outer?ref=v2", "[a-second] [b-second]", "shop"},
		{"public/outer?ref=v1", "public/outer?ref=v3", "[] []", "other/info/refs " + testenv.GitPassword},
	} {
		var builders [2]*kustomize.Builder
		side := func(entry string) string {
			return "-- app/kustomization.yaml --\nresources: ['" + server.URL + "/" + entry + "']\n" +
				"-- same/kustomization.yaml --\nresources: [" + server.URL + "/public/shop/base]"
		}
		before := write(t, side(c.from))
		demand := kustomize.NewDemand(&remote.Cache{Dir: t.TempDir()}, before)
		builders[0], builders[1] = kustomize.Fetching(before, demand.Before), kustomize.Fetching(write(t, side(c.to)), demand.After)
		var names [2][]string
		for again := true; again; again = demand.Again() {
			names = [2][]string{}
			for i, builder := range builders {
				for _, dir := range []string{"app", "same"} {
					result, err := builder.Build(t.Context(), kustomize.Request{Dir: dir})
					if err != nil {
						t.Fatal(err)
					}
					for _, object := range result.Objects {
						names[i] = append(names[i], object.TextAt("metadata", "name"))
					}
				}
			}
		}
		if got, requests := fmt.Sprint(names[0], names[1]), server.Requests(); got != c.want || strings.Contains(requests, c.neverAsked) {
			t.Errorf("%s to %s: %s, after\n%s", c.from, c.to, got, requests)
		}
	}
}

func TestStepsForTheObjectsOfAMissingBaseStopNoBuild(t *testing.T) {
	result, err := kustomize.New(write(t, `
-- kustomization.yaml --
resources: ["https://git.example/org/shop?ref=v1"]
configMapGenerator: [{name: settings, behavior: replace, literals: [A=1]}]
replicas: [{name: web, count: 2}]
replacements: [{source: {kind: Service}, targets: [{select: {kind: Deployment}}]}]
`)).Build(t.Context(), kustomize.Request{Dir: "."})
	if err != nil || len(result.Remote) != 1 || len(result.Skipped) != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}
