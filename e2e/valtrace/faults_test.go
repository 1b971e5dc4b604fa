package valtrace_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func TestUnreachableServer(t *testing.T) {
	s, gone := testenv.NewHelmUser(t, 4), httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	s.Setenv("KUBECONFIG", testenv.Kubeconfig(t, gone.URL))
	for _, command := range []string{"diff", "history"} {
		result := s.Try("helm", "valtrace", command, "plat", "-n", "shop")
		if result.Code != 2 || !strings.Contains(result.Stderr, "cannot reach the cluster to read releases in namespace shop (context test)") {
			t.Errorf("%s: %+v", command, result)
		}
	}
}

func TestInterrupt(t *testing.T) {
	s, asked := testenv.NewHelmUser(t, 4), make(chan struct{}, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer silent.Close()
	s.Setenv("KUBECONFIG", testenv.Kubeconfig(t, silent.URL))
	var stderr bytes.Buffer
	cmd := s.Command("helm-valtrace", "diff", "plat", "-n", "shop")
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // the exit code is checked
	equal(t, "exit code", 2, cmd.ProcessState.ExitCode())
	equal(t, "message", "error: interrupted while reading releases in namespace shop (context test)\n", stderr.String())
}
