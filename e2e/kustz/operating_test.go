package kustz

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func inventoryOf(s *testenv.Sandbox, namespace string) string {
	return s.Run("kubectl", "get", "configmap", "kustz.app", "-n", namespace, "-o", "jsonpath={.data.objects}")
}

// concurrentAppliesLoseNoEntry starts with no inventory, which each of them tries to make.
func concurrentAppliesLoseNoEntry(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: at-once\n")
	s.Run("kubectl", "create", "namespace", "at-once")
	const runs = 4
	var arrived sync.WaitGroup
	arrived.Add(runs)
	var applies sync.WaitGroup
	for n := range runs {
		var first sync.Once
		together := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
			if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
				first.Do(arrived.Done)
				arrived.Wait()
			}
			return false
		})
		applies.Go(func() {
			result := s.Try(plugin, "apply", "--kubeconfig", together, "--set", fmt.Sprintf("configmaps.literals.of-%d.pairs.a=b", n))
			first.Do(arrived.Done)
			same(t, "the exit code after "+result.Stderr, 0, result.Code)
		})
	}
	applies.Wait()
	same(t, "how many ConfigMaps are listed", runs, strings.Count(inventoryOf(s, "at-once"), `"of-`))
}

// pruneLosesNoEntryOfAnotherApply makes an object again just after a prune has deleted it, as an apply may that
// is of a release without the lock.
func pruneLosesNoEntryOfAnotherApply(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: overtaken\n")
	s.Write("contested.yml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: contested, annotations: {kustz/owner: app}}}")
	s.Run(plugin, "apply", "--set", "configmaps.literals.contested.pairs.a=b")
	var other sync.Once
	overtaken := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		isWrite := r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") && strings.HasSuffix(r.URL.Path, "/kustz.app")
		if isWrite && s.Try("kubectl", "get", "configmap", "contested", "-n", "overtaken").Code != 0 {
			other.Do(func() {
				same(t, "the other apply's exit code", 0, s.Try("kubectl", "create", "-n", "overtaken", "-f", "contested.yml").Code)
			})
		}
		return false
	})
	s.Run(plugin, "apply", "--prune", "--kubeconfig", overtaken)
	s.Run("kubectl", "get", "configmap", "contested", "-n", "overtaken")
	same(t, "whether it is listed", true, strings.Contains(inventoryOf(s, "overtaken"), "contested"))
}

// interruptedDeleteIsFinished lets the server go away at each write of one delete in turn.
func interruptedDeleteIsFinished(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", `{name: app, namespace: cut-short, service: {image: "app:1", ports: ["80"], envs: {configmaps: [c]}},
  configmaps: {literals: [{name: c, pairs: {a: b}}]}}`)
	for writes := 0; ; writes++ {
		s.Run(plugin, "apply")
		result := s.Try(plugin, "delete", "--yes", "--kubeconfig", failingServer(t, s, writes))
		s.Run(plugin, "delete", "--yes")
		same(t, fmt.Sprint("what is left after ", writes), map[string]string{}, state(t, s, "cut-short"))
		if result.Code == 0 {
			same(t, "the writes of a delete", 6, writes)
			return
		}
		refused(t, result, "the same command will finish it")
	}
}

func TestWrongContextIsNotContacted(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	s := newSandbox(t)
	s.Write("kubeconfig", fmt.Sprintf(`current-context: dev
contexts: [{name: dev, context: {cluster: dev}}, {name: prod, context: {cluster: prod}}]
clusters: [{name: dev, cluster: {server: %[1]s}}, {name: prod, cluster: {server: %[1]s/prod}}]`, server.URL))
	s.Setenv("KUBECONFIG", s.Dir+"/kubeconfig")
	s.Write("kustz.yml", smallest)
	s.Write("kustz.prod.yml", "context: prod\n")
	commands := []string{"diff", "apply", "status", "delete --yes", "delete app --yes", "diff -R .", "apply -R ."}
	for _, command := range commands {
		for flags, want := range map[string]string{
			"":                                      "kustz.prod.yml:1:10: this app may reach only the context prod",
			"--context prod --cluster dev":          "--cluster names another cluster",
			"--context prod --server " + server.URL: "--server names another cluster",
		} {
			refused(t, s.Try(plugin, strings.Fields(command+" --env prod "+flags)...), want)
		}
	}
	same(t, "requests", 0, requests.Load())
	refused(t, s.Try(plugin, "apply", "--env", "prod", "--context", "prod"), "does not accept your login")
}
