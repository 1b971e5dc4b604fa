package kustz

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"

	"kustz-valtrace/internal/testenv"
)

// passingErrorsAreOutlasted fails every request the first time that it is made, in an apply that prunes and waits.
func passingErrorsAreOutlasted(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: flaky\n")
	s.Run(plugin, "apply", "--set", "configmaps.literals.old.pairs.a=b")
	s.Run("kubectl", "patch", "deployment", "app", "-n", "flaky", "--subresource", "status", "--type", "merge", "-p",
		`{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}}`)
	codes := []int{http.StatusInternalServerError, http.StatusTooManyRequests, http.StatusServiceUnavailable}
	var failed sync.Map
	var failures atomic.Int64
	flaky := proxyServer(t, s, func(w http.ResponseWriter, r *http.Request) (handled bool) {
		request := r.Method + r.URL.String()
		if _, again := failed.LoadAndDelete(request); again {
			return false
		}
		failed.Store(request, true)
		http.Error(w, "not now", codes[int(failures.Add(1))%len(codes)])
		return true
	})
	report := s.Run(plugin, "apply", "--prune", "--wait", "--kubeconfig", flaky)
	if !strings.Contains(report, "pruned") {
		t.Errorf("after %d failures:\n%s", failures.Load(), report)
	}

	// The plan reads the Deployment once. The wait then meets more failures than one request is repeated for.
	var reads atomic.Int64
	away := proxyServer(t, s, func(w http.ResponseWriter, r *http.Request) (handled bool) {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/deployments/app") {
			return false
		}
		n := reads.Add(1)
		handled = n > 1 && n < 8
		if handled {
			http.Error(w, "not now", http.StatusInternalServerError)
		}
		return handled
	})
	result := s.Try(plugin, "apply", "--wait", "--kubeconfig", away)
	if result.Code != 0 || !strings.Contains(result.Stderr, "the cluster does not answer") {
		t.Errorf("exit %d:\n%s", result.Code, result.Stderr)
	}
}

// failedListKeepsConfig has the list of Jobs fail for good.
func failedListKeepsConfig(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: failed-list\n")
	s.Run(plugin, "apply", "--set", "configmaps.literals.old.pairs.a=b")
	broken := proxyServer(t, s, func(w http.ResponseWriter, r *http.Request) (handled bool) {
		handled = strings.HasSuffix(r.URL.Path, "/jobs")
		if handled {
			http.Error(w, "the storage is down", http.StatusInternalServerError)
		}
		return handled
	})
	if report := s.Run(plugin, "apply", "--prune", "--kubeconfig", broken); !strings.Contains(report,
		"cannot list jobs.batch") {
		t.Errorf("the report does not say why:\n%s", report)
	}
	s.Run("kubectl", "get", "configmap", "old", "-n", "failed-list")
}

// terminalAsksBeforeOverwriting applies the base over prod, with each answer typed ahead.
func terminalAsksBeforeOverwriting(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: asks\n")
	s.Write("kustz.prod.yml", "service: {replicas: 5}")
	for _, test := range []struct {
		flag, answer, replicas string
		asks                   bool
	}{
		{"--prune", "\n", "5", true},
		{"--prune", "y\n", "1", true},
		{"--yes", "n\n", "1", false},
		{"--dry-run", "y\n", "5", false},
	} {
		s.Run(plugin, "apply", "--env", "prod", "--yes")
		command := s.Command(plugin, "apply", test.flag)
		terminal, err := pty.Start(command)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := terminal.WriteString(test.answer); err != nil {
			t.Fatal(err)
		}
		screen, _ := io.ReadAll(terminal) // it ends in an error when the command closes its side
		declined := test.asks && test.replicas == "5"
		same(t, "whether it fails", declined, command.Wait() != nil)
		terminal.Close()
		same(t, "whether it asks in "+string(screen), test.asks,
			strings.Contains(string(screen), "which app/prod applied."))
		same(t, "replicas", test.replicas, s.Run("kubectl", "get", "deployment", "app", "-n", "asks", "-o",
			"jsonpath={.spec.replicas}"))
	}
}

func TestStalledCluster(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.Write("kustz.yml", smallest)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // until then, the server does not notice that the client has gone
		<-r.Context().Done()
	}))
	defer server.Close()
	s.Setenv("KUBECONFIG", testenv.Kubeconfig(t, server.URL))
	for _, command := range [][]string{{"diff"}, {"apply"}, {"import", "deployment/app"}} {
		result := s.Try(plugin, append(command, "--request-timeout", "200ms")...)
		refused(t, result, "did not answer in time")
		same(t, "how often it says so", 1, strings.Count(result.Stderr, "did not answer"))
	}
}

// The server refuses all, and shows the limit that a request came with and the login that it carried.
func TestOIDCLoginAndDefaultTimeout(t *testing.T) {
	t.Parallel()
	part := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) }
	token := part(`{"alg":"none"}`) + "." + part(`{"exp":4102444800}`) + ".x"
	var seen sync.Map
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.Header.Get("Authorization")+" "+r.URL.Query().Get("timeout"), true)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	s := newSandbox(t)
	s.Write("kubeconfig", fmt.Sprintf(`current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}]
clusters: [{name: a, cluster: {server: %[1]q, insecure-skip-tls-verify: true}}]
users: [{name: a, user: {auth-provider: {name: oidc, config: {client-id: a, idp-issuer-url: %[1]q, id-token: %q}}}}]`, server.URL, token))
	refused(t, s.Try(plugin, "import", "deployment/app", "--kubeconfig", "kubeconfig"), "does not accept your login")
	if _, ok := seen.Load("Bearer " + token + " 30s"); !ok {
		t.Error("no request had the token and a limit of 30s")
	}
}

func TestConcurrentRenders(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	for i := range 20 {
		s.Write(fmt.Sprintf("data/%d.txt", i), "text")
	}
	s.Write("kustz.yml", smallest+"configmaps: {files: [{name: c, files: [data]}]}")
	for round := range 4 {
		out := fmt.Sprint("out-", round)
		var renders sync.WaitGroup
		for _, set := range []string{"service.ports=80", "service.disruption.maxUnavailable=1", "service.image=app:2"} {
			renders.Go(func() {
				same(t, "what a render complains of", "",
					s.Try(plugin, "render", "--output-dir", out, "--set", set).Stderr)
			})
		}
		renders.Wait()
		s.Run(plugin, "render", "--output-dir", out)
		same(t, "the folder", ".kustz-record\ndeployment.yml\nkustomization.yml\nsources\n",
			s.Run("env", "LC_ALL=C", "ls", "-A", out))
	}
}
