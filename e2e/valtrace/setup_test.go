// Package valtrace_test runs helm valtrace under the real Helm 3 and Helm 4, and compares it with them.
package valtrace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
)

type tree = map[string]any

type origin struct {
	Kind, Source, Via string
	Line, Column      int
}

func (o origin) String() string { return fmt.Sprintf("%s:%d", o.Source, o.Line) }

type tracedKey struct {
	Key       string
	Path      []string
	Value     any
	Origin    origin
	Overrides []origin
}

type traceReport struct {
	Helm          struct{ Major int }
	Values        tree
	Keys, Deleted []tracedKey
}

// eachHelm runs a test in parallel as a user of Helm 3 and as one of Helm 4.
func eachHelm(t *testing.T, test func(t *testing.T, s *testenv.Sandbox, major int)) {
	t.Helper()
	for _, major := range []int{3, 4} {
		t.Run(fmt.Sprint("helm", major), func(t *testing.T) {
			t.Parallel()
			test(t, testenv.NewHelmUser(t, major), major)
		})
	}
}

// report runs a command that must succeed, and reads its JSON, with the secrets in it.
func report[T any](t testing.TB, s *testenv.Sandbox, args ...string) T {
	t.Helper()
	return testenv.Decode[T](t, s.Run("helm", append(append([]string{"valtrace"}, args...), "-o", "json", "--show-secrets")...))
}

func equal[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// checkRefusal tells a refusal from a recovered panic, which also exits with 2.
func checkRefusal(t testing.TB, what string, result testenv.Result) {
	t.Helper()
	explained := strings.Contains(result.Stderr, "error") && strings.Contains(result.Stderr, "fix:")
	if result.Code != 2 || result.Stdout != "" || !explained || strings.Contains(result.Stderr, "internal fault") {
		t.Errorf("%s is not refused with an error and a fix: %+v", what, result)
	}
}

func TestScripts(t *testing.T) {
	s := testenv.NewHelmUser(t, 4)
	s.Link("kubectl-kustz", testenv.Plugin(t, "kubectl-kustz"))
	s.Scripts(t, "testdata/scripts")
}
