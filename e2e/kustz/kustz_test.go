// Package kustz tests kubectl kustz from outside: through the real kubectl, and against the real
// kustomize and a real API server.
package kustz

import (
	"testing"

	"kustz-valtrace/internal/testenv"
)

// newSandbox has kubectl, kustomize and the plugin on its PATH, and no cluster.
func newSandbox(t testing.TB) *testenv.Sandbox {
	t.Helper()
	s, plugin := testenv.NewSandbox(t), testenv.Plugin(t, "kubectl-kustz")
	s.Link("kubectl", testenv.Tool(t, "kubectl"))
	s.Link("kustomize", testenv.Tool(t, "kustomize"))
	s.Link("kubectl-kustz", plugin)
	s.Link("kubectl_complete-kustz", plugin)
	return s
}

func TestScripts(t *testing.T) {
	newSandbox(t).Scripts(t, "testdata/scripts")
}
