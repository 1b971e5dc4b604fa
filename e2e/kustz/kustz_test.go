// Package kustz tests kubectl kustz from outside: through the real kubectl, and against the real
// kustomize and a real API server.
package kustz

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

// plugin is for tests that run it too often to pay for kubectl's start-up each time.
const plugin = "kubectl-kustz"

// newSandbox has kubectl, kustomize and the plugin on its PATH, and no cluster.
func newSandbox(t testing.TB) *testenv.Sandbox {
	t.Helper()
	s, built := testenv.NewSandbox(t), testenv.Plugin(t, plugin)
	s.Link("kubectl", testenv.Tool(t, "kubectl"))
	s.Link("kustomize", testenv.Tool(t, "kustomize"))
	s.Link(plugin, built)
	s.Link("kubectl_complete-kustz", built)
	return s
}

// in returns a sandbox that runs its commands in a folder below that of s.
func in(s *testenv.Sandbox, dir string) *testenv.Sandbox {
	below := *s
	below.Dir = filepath.Join(s.Dir, dir)
	return &below
}

func parse(t testing.TB, yaml string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte(yaml))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, yaml)
	}
	return objects
}

func same[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// refused checks that a command could not run, and said why.
func refused(t testing.TB, result testenv.Result, why string) {
	t.Helper()
	if result.Code != 2 || !strings.Contains(result.Stderr, why) {
		t.Errorf("want exit 2 and %q, got exit %d:\n%.2000s", why, result.Code, result.Stderr)
	}
}

func TestScripts(t *testing.T) {
	newSandbox(t).Scripts(t, "testdata/scripts")
}
