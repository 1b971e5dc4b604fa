package kustz

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kustz-valtrace/internal/testenv"
)

// proxyServer passes on to the sandbox's cluster the requests that intercept does not handle.
func proxyServer(t *testing.T, s *testenv.Sandbox,
	intercept func(http.ResponseWriter, *http.Request) bool) (kubeconfig string) {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(s.Run("kubectl", "config", "view", "--raw")))
	if err != nil {
		t.Fatal(err)
	}
	target, _ := url.Parse(config.Host)
	proxy := httputil.NewSingleHostReverseProxy(target)
	if proxy.Transport, err = rest.TransportFor(config); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return testenv.Kubeconfig(t, server.URL)
}

// isWrite is false for a dry run, which a deletion has in its body.
func isWrite(r *http.Request) bool {
	request, _ := httputil.DumpRequest(r, true)
	return r.Method != http.MethodGet && !strings.Contains(string(request), "dryRun")
}

// failingServer drops every connection after so many writes. Those of the history do not count, because their number
// depends on time, and TestReleases cuts them off.
func failingServer(t *testing.T, s *testenv.Sandbox, writes int) (kubeconfig string) {
	t.Helper()
	var seen atomic.Int64
	return proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) bool {
		if isWrite(r) && r.URL.Query().Get("fieldManager") != "kustz-history" {
			seen.Add(1)
		}
		if int(seen.Load()) > writes {
			panic(http.ErrAbortHandler)
		}
		return false
	})
}

// state maps each object of a namespace to what it says.
func state(t *testing.T, s *testenv.Sandbox, namespace string) map[string]string {
	t.Helper()
	const fields = `{range .items[*]}{.kind}/{.metadata.name} {.data}{.spec.template}{"\n"}{end}`
	objects := map[string]string{}
	for line := range strings.Lines(s.Run("kubectl", "get", "configmaps,services,deployments", "-n", namespace, "-o", "jsonpath="+fields)) {
		name, content, _ := strings.Cut(strings.ReplaceAll(line, namespace, "NAMESPACE"), " ")
		objects[name] = content
	}
	return objects
}

// interruptedApplyIsFinished lets the server go away at each write of one apply in turn.
func interruptedApplyIsFinished(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", `name: app
generatorOptions: {hashSuffix: true}
service: {image: "app:1", ports: [80], envs: {configmaps: [flags]}}
configmaps: {literals: [{name: flags, pairs: {MODE: old}}]}`)
	next := []string{"apply", "--prune", "-o", "json", "--set", "service.ports=null", "--set", "configmaps.literals.flags.pairs.MODE=new"}
	// The inventory, a ConfigMap, the Deployment, two deletions, and the inventory again.
	const writes = 6
	var want map[string]string
	for n := writes; n >= 0; n-- {
		namespace := fmt.Sprint("outage-", n)
		here := "--set=namespace=" + namespace
		s.Run(plugin, "apply", here)
		before := state(t, s, namespace)
		result := s.Try(plugin, append(next, here, "--kubeconfig", failingServer(t, s, n))...)
		if n == writes {
			same(t, "the exit code without an outage", 0, result.Code)
			want = state(t, s, namespace)
			continue
		}
		refused(t, result, "cannot reach the cluster")
		refused(t, result, "the apply stopped midway; the same command will finish it")

		after := state(t, s, namespace)
		type outcome struct{ Object, Action string }
		for _, o := range testenv.Decode[struct{ Objects []outcome }](t, result.Stdout).Objects {
			if done := slices.Contains([]string{"created", "changed", "pruned"}, o.Action); done != (before[o.Object] != after[o.Object]) {
				t.Errorf("after %d writes the report says that %s is %s, and the cluster has %v", n, o.Object, o.Action, slices.Sorted(maps.Keys(after)))
			}
			if !strings.Contains(result.Stderr, o.Object) {
				t.Errorf("after %d writes the message does not say what became of %s:\n%s", n, o.Object, result.Stderr)
			}
		}
		s.Run(plugin, append(next, here)...)
		same(t, fmt.Sprintf("the second run after %d writes", n), want, state(t, s, namespace))
	}
}

func TestUnreachableCluster(t *testing.T) {
	s := newSandbox(t)
	s.Write("kustz.yml", smallest)
	for _, command := range [][]string{{"diff"}, {"apply"}, {"import", "deployment/app"}} {
		result := s.Try(plugin, command...)
		refused(t, result, "cannot reach the cluster at http://127.0.0.1")
		same(t, "how often it says so", 1, strings.Count(result.Stderr, "cannot reach"))
	}
}

// interruptedRestartIsFinished lets the server go away before, between and after the config and its pods.
func interruptedRestartIsFinished(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", `{name: app, namespace: cut-restart, service: {image: "app:1", envs: {secrets: [db]}}}`)
	rotate := func(n int) string { return fmt.Sprint("--set=secrets.literals.db.pairs.PASSWORD=made-up-", n) }
	s.Run(plugin, "apply", rotate(-1))
	const writes = 2
	for n := range writes + 1 {
		result := s.Try(plugin, "apply", rotate(n), "--kubeconfig", failingServer(t, s, n))
		same(t, fmt.Sprint("whether it ends after ", n), n == writes, result.Code == 0)
		s.Run(plugin, "apply", rotate(n))
		s.Run(plugin, "apply", rotate(n))
		same(t, fmt.Sprint("the generation after ", n), fmt.Sprint(n+2),
			s.Run("kubectl", "get", "deployment", "app", "-n", "cut-restart", "-o", "jsonpath={.metadata.generation}"))
	}
}
