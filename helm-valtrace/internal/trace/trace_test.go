package trace_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/host"
	"kustz-valtrace/helm-valtrace/internal/layer"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// run writes a scenario into the current folder, and traces it.
func (s *scenario) run(t *testing.T, major int) (*trace.Trace, error) {
	t.Helper()
	if err := os.RemoveAll("app"); err != nil {
		t.Fatal(err)
	}
	for name, content := range s.files {
		testenv.WriteFile(t, name, content)
	}
	e, files := engine.New(major), &source.Set{}
	chart, err := engine.Load(e, "app", "app", files)
	if err != nil {
		t.Fatalf("%v\n%s", err, s)
	}
	w := workspace.Current()
	w.Files = files
	user, err := (&layer.Reader{Workspace: w, Secrets: &secret.Collector{}}).
		Read(e, s.flags.Layers())
	if err != nil {
		return nil, err
	}
	placed, err := trace.Place(t.Context(), e, chart, nil)
	if err != nil {
		t.Fatal(err)
	}
	return trace.Run(t.Context(), placed, user)
}

func quiet(t *testing.T) {
	log.SetOutput(io.Discard)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
}

func TestRandomChartsEqualTheRealHelm(t *testing.T) {
	quiet(t)
	for _, major := range []int{3, 4} {
		sandbox, helm := testenv.NewSandbox(t), testenv.Tool(t, fmt.Sprint("helm", major))
		t.Chdir(sandbox.Dir)
		compared := 0
		for seed := range uint64(100) {
			s := newScenario(seed)
			s.files["app/templates/probe.yaml"] = testenv.Probe
			traced, err := s.run(t, major)
			theirs := sandbox.Try(helm, append([]string{"template", "app"}, s.args()...)...)
			if (err == nil) != (theirs.Code == 0) {
				t.Fatalf("Helm %d, seed %d: we say %v, and Helm says %s\n%s", major, seed, err, theirs.Stderr, s)
			}
			if err != nil {
				continue
			}
			if diff := cmp.Diff(testenv.Probed(t, theirs.Stdout), host.AsJSON(traced.Values)); diff != "" {
				t.Fatalf("Helm %d, seed %d (-Helm +ours):\n%s\n%s", major, seed, diff, s)
			}
			s.checkOrigins(t, traced, seed)
			compared++
		}
		if compared < 70 {
			t.Errorf("Helm %d accepts only %d scenarios", major, compared)
		}
	}
}

func TestRandomChartsHaveTrueOrigins(t *testing.T) {
	quiet(t)
	t.Chdir(t.TempDir())
	seen := map[string]int{}
	seeds := 1000
	if testing.Short() {
		seeds = 60
	}
	for seed := range uint64(seeds) {
		for _, major := range []int{3, 4} {
			s := newScenario(1000 + seed)
			traced, err := s.run(t, major)
			if err != nil {
				continue
			}
			s.checkOrigins(t, traced, 1000+seed)
			seen["deleted"] += len(traced.Deleted())
			for _, key := range traced.Root.Keys() {
				seen[string(key.Origin.Via)]++
			}
			for _, sub := range traced.Subcharts {
				seen[fmt.Sprint("on: ", sub.Enabled)]++
			}
		}
	}
	for _, feature := range []string{"deleted", "global", "import", "on: true", "on: false"} {
		if seen[feature] < seeds/10 {
			t.Errorf("the scenarios have only %d of %q", seen[feature], feature)
		}
	}
}

func (s *scenario) checkOrigins(t *testing.T, traced *trace.Trace, seed uint64) {
	t.Helper()
	check := func(path values.Path, value any, origin diag.Origin) {
		t.Helper()
		if !s.holds(path, value, origin) {
			t.Fatalf("Helm %d, seed %d: %s is %v, which is not at %s\n%s", traced.Chart.Engine.Major(), seed, path, value, origin, s)
		}
	}
	if !values.Equal(traced.Root.Tree(), traced.Values) {
		t.Fatalf("seed %d: the traced tree is not the values", seed)
	}
	for _, key := range append(traced.Root.Keys(), traced.Deleted()...) {
		check(key.Path, key.Value, key.Origin)
		for _, loser := range key.Overrides {
			check(key.PathOf(loser), loser.Value, loser.Origin)
		}
	}
	for _, sub := range traced.Subcharts {
		if sub.DecidedBy != nil {
			check(sub.DecidedBy.Path, sub.Enabled, sub.DecidedBy.Origin)
		} else if !sub.Enabled && traced.Chart.Engine.Major() == 4 {
			t.Fatalf("seed %d: nothing switched %s off\n%s", seed, sub.Path, s)
		}
	}
}

// holds reports whether the input has the value at that origin.
func (s *scenario) holds(path values.Path, value any, origin diag.Origin) bool {
	if list, ok := value.([]any); ok {
		value = list[0]
	}
	if text, ok := value.(string); ok {
		return text == "@"+origin.String()
	}
	_, isMap := value.(map[string]any)
	switch origin.Kind {
	case diag.Unknown:
		return false
	case diag.Default: // Helm makes the maps on the way to an import, and a subchart's global
		return isMap
	case diag.Set:
		return isMap || strings.Contains(strings.Join(s.flags.Set, "\n"), fmt.Sprintf("%s=%s", origin.Source[len("--set "):], spell(value)))
	case diag.SetJSON:
		return isMap
	}
	line := strings.TrimSpace(strings.Split(s.files[origin.Source], "\n")[max(0, origin.Line-1)])
	if isMap {
		return origin.Via == diag.ViaImport || origin.Line == 0 || strings.HasPrefix(line, path[len(path)-1]+":") || origin.Column == 1
	}
	return line == path[len(path)-1]+": "+spell(value)
}

func spell(value any) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprint(value)
}
