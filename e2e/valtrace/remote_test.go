package valtrace_test

import (
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

const fluxOverlay = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: NAME, namespace: flux-system}
spec: {path: ./NAME, sourceRef: {kind: GitRepository, name: flux-system}}
`

const argoOverlay = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  source: {repoURL: "https://git.example/deploy", path: NAME}
`

func TestAReviewFollowsRemoteBases(t *testing.T) {
	server := testenv.NewGitServer(t)
	for _, repository := range []string{"private/shop", "private/other", "public/idle"} {
		const object = "-- base/a.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {from: "
		server.Commit(repository, "v1", "-- base/kustomization.yaml --\nresources: [a.yaml]\n"+object+repository+"-one}")
		server.Commit(repository, "v2", object+repository+"-two}")
	}
	for tool, declaration := range map[string]string{"flux": fluxOverlay, "argocd": argoOverlay} {
		s := testenv.NewHelmUser(t, 4)
		testenv.WriteFile(t, s.Getenv("HOME")+"/.netrc", "machine 127.0.0.1 login me password "+testenv.GitPassword+"\n")
		name := func(app, entry string) {
			s.Write(app+"/kustomization.yaml", "namespace: "+app+"\nresources:\n- "+server.URL+entry+"\n")
			s.Write("cluster/"+app+".yaml", strings.ReplaceAll(declaration, "NAME", app))
		}
		name("shop", "/private/shop//base?ref=v1")
		name("idle", "/public/idle//base?ref=v1")
		s.CommitAll()
		for _, c := range []struct{ entry, flag, want, never string }{
			{"/private/shop//base?ref=v2", "--offline", "not in the cache", "ConfigMap"},
			{"/private/shop//base?ref=v2", "--offline=false", "private/shop-two", "not-checked"},
			{"/private/shop//base?ref=v2", "--offline", "shop/kustomization.yaml:3", "not-checked"},
			{"/private/other//base?ref=v2", "--offline=false", "gets no credentials", "ConfigMap"},
		} {
			name("shop", c.entry)
			result := s.Try("helm", "valtrace", "review", "--from", ".", "--base", "main", c.flag)
			isChecked := c.never == "not-checked"
			if !strings.Contains(result.Stdout, c.want) || strings.Contains(result.Stdout, c.never) || isChecked != (result.Code == 0) {
				t.Errorf("%s, %s %s: %+v", tool, c.entry, c.flag, result)
			}
			requests := server.Requests()
			if strings.Contains(requests, "idle") || strings.Contains(requests, "other/info/refs "+testenv.GitPassword) ||
				c.flag == "--offline" && requests != "" {
				t.Errorf("%s, %s %s asks:\n%s", tool, c.entry, c.flag, requests)
			}
		}
	}
}

func TestAnApplicationsOptionsReachARemoteBase(t *testing.T) {
	server := testenv.NewGitServer(t)
	server.Commit("public/shop", "v1", "-- kustomization.yaml --\nresources: [a.yaml]\n-- a.yaml --\n"+
		"{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: 'web:1'}]}}")
	s := testenv.NewHelmUser(t, 4)
	s.Write("shop/kustomization.yaml", "resources:\n- "+server.URL+"/public/shop//?ref=v1\n")
	release := func(tag string) {
		options := "path: shop, kustomize: {images: ['web:" + tag + "']}}"
		s.Write("cluster/shop.yaml", strings.NewReplacer("path: NAME}", options, "NAME", "shop").Replace(argoOverlay))
	}
	release("2")
	s.CommitAll()
	release("3")
	for _, c := range []struct {
		flag, want string
		code       int
	}{{"--offline", "not-checked", 1}, {"--offline=false", "web:2 → web:3", 0}} {
		result := s.Try("helm", "valtrace", "review", "--from", ".", "--base", "main", c.flag)
		if !strings.Contains(result.Stdout, c.want) || result.Code != c.code {
			t.Errorf("%s: %+v", c.flag, result)
		}
	}
}

func TestAVariableReachesAReleaseInARemoteBase(t *testing.T) {
	s, server := testenv.NewHelmUser(t, 4), testenv.NewGitServer(t)
	server.Commit("public/shop", "v1", `
-- kustomization.yaml --
resources: [release.yaml]
-- release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: flux-system}
spec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  values: {size: "${SIZE}"}
`)
	s.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
	s.Write("chart/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {size: {{ .Values.size }}}\n")
	s.Write("shop/kustomization.yaml", "resources: ['"+server.URL+"/public/shop?ref=v1']\n")
	declare := func(size string) {
		declaration := strings.ReplaceAll(fluxOverlay, "NAME", "shop")
		s.Write("cluster/shop.yaml", strings.Replace(declaration, "{path:", "{postBuild: {substitute: {SIZE: "+size+"}}, path:", 1))
	}
	declare("small")
	s.CommitAll()
	declare("large")
	if out := s.Run("helm", "valtrace", "review", "--from", ".", "--base", "main"); !strings.Contains(out, "small → large") {
		t.Error(out)
	}
	s.Run("git", "checkout", "-q", ".")
	s.Write("chart/templates/b.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: added}\n")
	result := s.Try("helm", "valtrace", "review", "--from", ".", "--base", "main")
	if !strings.Contains(result.Stdout, "ConfigMap/added") {
		t.Errorf("an edit of the release's chart: %+v", result)
	}
}
