package provenance_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// run writes a scenario into the current folder, and traces it.
func (s *scenario) run(t *testing.T, e engine.Engine) (*provenance.Trace, error) {
	t.Helper()
	if err := os.RemoveAll("app"); err != nil {
		t.Fatal(err)
	}
	for name, content := range s.files {
		testenv.WriteFile(t, name, content)
	}
	files := &source.Set{}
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
	placed, err := provenance.Place(t.Context(), e, chart, nil)
	if err != nil {
		t.Fatal(err)
	}
	return provenance.Run(t.Context(), placed, user)
}

func quiet(t *testing.T) {
	log.SetOutput(io.Discard)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
}

func TestRandomChartsEqualTheRealHelm(t *testing.T) {
	quiet(t)
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	for _, tool := range testenv.Helms {
		t.Run(tool, func(t *testing.T) { compareWithHelm(t, testenv.Tool(t, tool), 40) })
	}
}

func compareWithHelm(t *testing.T, helm string, seeds uint64) {
	sandbox, e := testenv.NewSandbox(t), engine.Of(host.Helm{Bin: helm}.Version(t.Context()))
	t.Chdir(sandbox.Dir)
	compared := uint64(0)
	for seed := range seeds {
		s := newScenario(seed)
		s.addTemplates()
		traced, err := s.run(t, e)
		theirs := sandbox.Try(helm, append([]string{"template", "app"}, s.args()...)...)
		if (err == nil) != (theirs.Code == 0) {
			t.Fatalf("seed %d: we say %v, and Helm says %s\n%s", seed, err, theirs.Stderr, s)
		}
		if err != nil {
			continue
		}
		if diff := cmp.Diff(testenv.Probed(t, theirs.Stdout), host.AsJSON(traced.Values)); diff != "" {
			t.Fatalf("seed %d (-Helm +ours):\n%s\n%s", seed, diff, s)
		}
		manifests, err := engine.NewProber(e, traced.Chart.Chart, traced.User.Values, engine.RenderOptions{Name: "release-name"}).Template()
		if count := strings.Count(theirs.Stdout, "# Source: "); err != nil || count != len(manifests) {
			t.Fatalf("seed %d: %d manifests for Helm's %d, %v\n%s", seed, len(manifests), count, err, s)
		}
		for _, one := range manifests {
			if !strings.Contains(theirs.Stdout, "# Source: "+one.File+"\n"+one.Text) {
				t.Fatalf("seed %d: Helm does not render %+v, but\n%s\n%s", seed, one, theirs.Stdout, s)
			}
		}
		s.checkOrigins(t, traced, seed)
		compared++
	}
	if compared < seeds*7/10 {
		t.Errorf("Helm accepts only %d scenarios", compared)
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
		older := []string{"3.17.0", "3.19.4", "3.19.5", "4.0.0", "4.1.3"}[seed%5]
		for _, version := range []string{"3", "4", older} {
			s := newScenario(1000 + seed)
			traced, err := s.run(t, engine.Of(version))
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

func TestTheModelOfTheMergeEqualsEachLinkedHelm(t *testing.T) {
	quiet(t)
	t.Chdir(t.TempDir())
	const seeds = 600
	compared := 0
	for seed := range uint64(seeds) {
		s, e := newScenario(5000+seed/2), engine.New(3+int(seed%2))
		traced, err := s.run(t, e)
		if err != nil {
			continue
		}
		predicted, err := e.Predict(traced.Chart.Chart, traced.User.Values)
		if err != nil {
			t.Fatalf("Helm %s, seed %d: %v\n%s", e.Version(), seed, err, s)
		}
		if diff := cmp.Diff(traced.Computed, predicted, asTemplatesSeeIt); diff != "" {
			t.Fatalf("Helm %s, seed %d (-Helm +model):\n%s\n%s", e.Version(), seed, diff, s)
		}
		compared++
	}
	if compared < seeds*7/10 {
		t.Errorf("Helm accepts only %d scenarios", compared)
	}
}

var asTemplatesSeeIt = cmp.Options{
	cmp.Exporter(func(reflect.Type) bool { return true }),
	cmp.Comparer(func(a, b *engine.Chart) bool { return a == b }),
	cmp.Transformer("JSON", func(metadata *engine.Metadata) string {
		data, _ := json.Marshal(metadata)
		return string(data)
	}),
}

func (s *scenario) checkOrigins(t *testing.T, traced *provenance.Trace, seed uint64) {
	t.Helper()
	check := func(path values.Path, value any, origin diag.Origin) {
		t.Helper()
		if !s.holds(path, value, origin) {
			t.Fatalf("Helm %s, seed %d: %s is %v, which is not at %s\n%s", traced.Chart.Engine.Version(), seed, path, value, origin, s)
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
