package kustz

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestABumpedRefShowsItsObjects(t *testing.T) {
	s, server := newSandbox(t), testenv.NewGitServer(t)
	testenv.WriteFile(t, s.Getenv("HOME")+"/.netrc", "machine 127.0.0.1 login me password "+testenv.GitPassword+"\n")
	for _, repository := range []string{"private/shop", "private/other"} {
		const object = "-- a.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {from: "
		server.Commit(repository, "v1", "-- kustomization.yaml --\nresources: [a.yaml]\n"+object+repository+"-one}")
		server.Commit(repository, "v2", object+repository+"-two}")
	}
	name := func(entry string) { s.Write("prod/kustomization.yaml", "resources:\n- "+server.URL+entry+"\n") }
	name("/private/shop?ref=v1")
	s.CommitAll()
	for _, c := range []struct {
		entry, command, want, never string
		code                        int
	}{
		{"/private/shop?ref=v1", "diff --base main", "No object changes", "not-checked", 0},
		{"/private/shop?ref=v1", "validate --offline", "not in the cache", "No problems", 1},
		{"/private/shop?ref=v2", "diff --base main", "private/shop-two  prod/kustomization.yaml:2", "not-checked", 1},
		{"/private/shop?ref=v2", "trace --offline", "/private/shop@v2!/a.yaml:4", "one", 0},
		{"/private/other?ref=v2", "trace", "private/other-two", "shop", 0},
		{"/private/other?ref=v2", "diff --base main --fail-on warning", "gets no credentials", "ConfigMap", 1},
	} {
		name(c.entry)
		result := s.Try(plugin, append(strings.Fields(c.command), "-k", "prod")...)
		if result.Code != c.code || !strings.Contains(result.Stdout, c.want) || strings.Contains(result.Stdout, c.never) {
			t.Errorf("%s, %s: %+v", c.entry, c.command, result)
		}
	}
}

// BenchmarkTraceOverlay patches every Deployment of a base, each of which has a Service and a generated ConfigMap.
func BenchmarkTraceOverlay(b *testing.B) {
	for _, apps := range []int{3, 100} {
		s := newSandbox(b)
		resources, generators, patches := "resources:\n", "configMapGenerator:\n", "patches:\n"
		for n := range apps {
			named := strings.NewReplacer("NAME", fmt.Sprint("app-", n)).Replace
			s.Write(named("base/NAME.yaml"), named(benchedApp))
			s.Write(named("prod/NAME.yaml"), named("{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 3}}"))
			resources += named("- NAME.yaml\n")
			generators += named("- {name: NAME, literals: [LOG_LEVEL=info, REGION=north]}\n")
			patches += named("- path: NAME.yaml\n")
		}
		s.Write("base/kustomization.yaml", resources+generators)
		s.Write("prod/kustomization.yaml", "namespace: prod\nresources: [../base]\nlabels: [{pairs: {tier: prod}}]\n"+
			"images: [{name: shop, newTag: '2'}]\n"+patches)
		s.CommitAll()
		b.Run(fmt.Sprint("objects=", 3*apps), func(b *testing.B) { race(b, s, plugin+" trace -k prod", "kustomize build prod") })
	}
}

const benchedApp = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: 1
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
        - name: main
          image: shop:1
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{configMapRef: {name: NAME}}]
          resources: {requests: {cpu: 100m, memory: 128Mi}}
          readinessProbe: {httpGet: {path: /healthz, port: http}}
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec:
  selector: {app: NAME}
  ports: [{port: 80, targetPort: http}]
`
