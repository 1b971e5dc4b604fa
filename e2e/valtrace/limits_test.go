package valtrace_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

func writeSmallChart(s *testenv.Sandbox) {
	s.Write("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n")
	s.Write("app/values.yaml", "replicas: 1\nimage: {repository: web, tag: latest}\n")
	s.Write("app/templates/probe.yaml", testenv.Probe)
}

func aliasBomb(levels int) string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < levels; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

// Memory stands in for time here: a refusal that came after the work would need far more.
func TestLimits(t *testing.T) {
	s := testenv.NewHelmUser(t, 4)
	writeSmallChart(s)
	for name, test := range map[string]struct{ content, want string }{
		"bytes":     {"a: " + strings.Repeat("x", 32<<20), "32 MiB"},
		"brackets":  {"a: " + strings.Repeat("[", 10<<20), "200 levels"},
		"depth":     {"a: " + strings.Repeat("{a: ", 200) + "1" + strings.Repeat("}", 200), "200 levels"},
		"cycle":     {"a: &a {b: *a}", "200 levels"},
		"aliases":   {aliasBomb(12), "2 million nodes"},
		"documents": {strings.Repeat(aliasBomb(5)+"---\n", 1000), "2 million nodes"},
		"flow":      {"a: [" + strings.Repeat("1,", 15<<20) + "1]", "2 million nodes"},
		"items":     {"a:\n" + strings.Repeat("- 1\n", 7<<20), "2 million nodes"},
		"keys":      {strings.Repeat("k: 1\n", 6<<20), "2 million nodes"},
	} {
		s.Write("big.yaml", test.content)
		cmd := s.Command("helm-valtrace", "trace", "./app", "-f", "big.yaml")
		out, _ := cmd.CombinedOutput() // the exit code is checked
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "over the limit of "+test.want) || len(out) > 300 {
			t.Errorf("%s: exit %d: %.500s", name, cmd.ProcessState.ExitCode(), out)
		}
		if peak := testenv.PeakMB(cmd); peak > 1000 {
			t.Errorf("%s: the refusal took %.0f MB", name, peak)
		}
	}

	deep := s.Try("helm-valtrace", "trace", "./app", "--set-json", "a="+strings.Repeat("[", 300)+strings.Repeat("]", 300))
	if deep.Code != 2 || !strings.Contains(deep.Stderr, "200 levels") {
		t.Errorf("--set-json: %+v", deep)
	}

	// The signs inside a text are no nodes.
	s.Write("big.yaml", "dashboard: |\n"+strings.Repeat("  - [1,2,3,4,5,6,7,8,9]\n", 250_000))
	s.Run("helm-valtrace", "lint", "./app", "-f", "big.yaml", "--fail-on", "never")
}
