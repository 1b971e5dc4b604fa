package lint_test

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	helmcli "helm.sh/helm/v4/pkg/cli"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// The targets of the measurement, which docs/measurements.md describes.
const (
	leastCaught       = 0.97
	mostWarningsAFile = 0.25
)

// publicChart is one chart of VALTRACE_CORPUS.
type publicChart struct {
	*engine.Chart
	dir     string
	ciFiles []string
	session *session.Session
	// baseValues is what base has found.
	baseValues map[string]any
}

func publicCharts(t *testing.T) []*publicChart {
	t.Helper()
	corpus := os.Getenv("VALTRACE_CORPUS")
	if corpus == "" || testing.Short() {
		t.Skip("VALTRACE_CORPUS names no folder of charts")
	}
	files, _ := filepath.Glob(filepath.Join(corpus, "*", "Chart.yaml"))
	if len(files) == 0 {
		t.Fatalf("%s holds no chart", corpus)
	}
	var charts []*publicChart
	for _, file := range files {
		dir := filepath.Dir(file)
		loaded, err := engine.Load(engine.New(4), dir, dir, &source.Set{})
		if err != nil {
			t.Fatal(err)
		}
		ciFiles, _ := filepath.Glob(filepath.Join(dir, "ci", "*.y*ml"))
		charts = append(charts, &publicChart{Chart: loaded, dir: dir, ciFiles: ciFiles, session: &session.Session{
			Options:   session.Options{HelmMajor: 4, Offline: true},
			Workspace: workspace.Current(), Settings: helmcli.New(),
		}})
	}
	return charts
}

// warnings runs plain lint, and returns the findings that would fail it.
func (c *publicChart) warnings(t *testing.T, files ...string) diag.List {
	t.Helper()
	release := target.Target{Chart: target.Chart{Reference: c.dir}, Layers: target.Flags{Files: files}.Layers()}
	answer := session.Ask(t.Context(), c.session, release, lint.Question{}.Ask)
	if answer.Err != nil {
		t.Fatal(answer.Err)
	}
	isInfo := func(f *diag.Finding) bool { return f.Severity == diag.Info }
	return slices.DeleteFunc(answer.Report.Report().Findings, isInfo)
}

// catches lints a slip, and reports whether a warning stands at its line and names its key.
func (c *publicChart) catches(t *testing.T, s slip) bool {
	t.Helper()
	var files []string
	for _, text := range []string{s.base, s.text} {
		files = append(files, filepath.Join(t.TempDir(), "values.yaml"))
		if err := os.WriteFile(files[len(files)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return slices.ContainsFunc(c.warnings(t, files...), func(f *diag.Finding) bool {
		namesKey := strings.Contains(strings.ReplaceAll(f.Key+" "+f.Message, `\`, ""), s.name)
		return f.Origin.Source == files[1] && f.Origin.Line == s.line && namesKey
	})
}

// TestCorpusSlips plants SLIPS slips of each kind in each chart, one at a time. SLIP_SEED picks other ones.
func TestCorpusSlips(t *testing.T) {
	charts := publicCharts(t)
	count, _ := strconv.Atoi(os.Getenv("SLIPS"))
	for _, kind := range slipKinds() {
		t.Run(kind.name, func(t *testing.T) {
			planted, caught := 0, 0
			for _, chart := range charts {
				seed := fnv.New64()
				seed.Write([]byte(os.Getenv("SLIP_SEED") + kind.name + chart.Metadata.Name))
				left := cmp.Or(count, 8)
				for s := range kind.plant(chart, rand.New(rand.NewPCG(seed.Sum64(), 0))) {
					planted++
					if chart.catches(t, s) {
						caught++
					} else {
						t.Logf("missed in %s: %s", chart.Metadata.Name, s.about)
					}
					if left--; left == 0 {
						break
					}
				}
			}
			t.Logf("%s: caught %d of %d", kind.name, caught, planted)
			if float64(caught) < leastCaught*float64(planted) {
				t.Errorf("that is under %.0f%%", 100*leastCaught)
			}
		})
	}
}

// TestCorpusNoise counts the warnings on the values with which the charts' authors test them.
func TestCorpusNoise(t *testing.T) {
	files, warnings := 0, 0
	for _, chart := range publicCharts(t) {
		for _, file := range chart.ciFiles {
			files++
			for _, f := range chart.warnings(t, file) {
				warnings++
				t.Logf("%s [%s] %s", f.Error(), f.Rule, f.Hint)
			}
		}
	}
	t.Logf("%d warnings on %d CI files", warnings, files)
	if float64(warnings) > mostWarningsAFile*float64(files) {
		t.Errorf("that is over %.2f for each", mostWarningsAFile)
	}
}
