package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance/provenancetest"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/internal/testenv"
)

func TestTheTableKnowsTheLinkedHelms(t *testing.T) {
	modules, err := os.ReadFile(testenv.Path("go.mod"))
	for _, e := range []engine.Engine{engine.New(3), engine.New(4)} {
		if !strings.Contains(string(modules), e.Module()+" "+e.Version()+"\n") {
			t.Errorf("go.mod has another version than %s; add its changes to dialectOf (%v)", e.Version(), err)
		}
	}
}

func TestOf(t *testing.T) {
	linked3, linked4 := engine.New(3).Version(), engine.New(4).Version()
	for given, want := range map[string]string{
		"v3.19.0+build": "v3.19.0", "4.0.0-rc.1": "v4.0.0", "v3.19": "v3.19", "v3": linked3, "": linked4, "junk": linked4,
	} {
		provenancetest.Equal(t, given, want, engine.Of(given).Version())
	}
}

// The rules in between those of the binaries that the tests have.
func TestNullsByVersion(t *testing.T) {
	chart := provenancetest.New(t, 3, provenancetest.Files{
		"app/values.yaml":           "{m: {a: 1}, db: {b: 1}}",
		"app/charts/db/Chart.yaml":  provenancetest.ChartYAML("db"),
		"app/charts/db/values.yaml": "b: 2",
	}).Chart().Chart
	for version, want := range map[string]string{
		"3.17.0": "{m: {a: 1, idle: null}, db: {b: 2, global: {}}}",
		"3.19.4": "{m: {a: 1, idle: null}, db: {global: {}}}",
		"3.19.5": "{m: {a: 1}, db: {global: {}}}",
		"3.20.1": "{m: {a: 1, idle: null}, db: {global: {}}}",
	} {
		got, err := engine.Of(version).Compute(chart, provenancetest.Tree(t, "{m: {idle: null}, db: {b: null}}"))
		if err != nil {
			t.Fatal(err)
		}
		provenancetest.Equal(t, version, provenancetest.Tree(t, want), got.Values)
	}
}

func TestTemplatesSeeWhatTheyDoInEachHelm(t *testing.T) {
	for _, tool := range testenv.Helms {
		t.Run(tool, func(t *testing.T) {
			helm, sandbox := testenv.Tool(t, tool), testenv.NewSandbox(t)
			t.Setenv("HELM_CACHE_HOME", t.TempDir())
			e := engine.Of(host.Helm{Bin: helm}.Version(t.Context()))
			for _, test := range []struct{ action, kubeVersion string }{
				{`.Capabilities.KubeVersion.Version`, ""}, {`.Capabilities.KubeVersion.Version`, "1.30"},
				{`.Capabilities.KubeVersion.Version`, "1.30.2-gke.1"}, {`.Capabilities.KubeVersion`, "1.30"},
				{`.Capabilities.APIVersions | sortAlpha`, ""}, {`(semver .Capabilities.HelmVersion.Version).Minor`, ""},
				{`.Capabilities.HelmVersion.KubeClientVersion`, ""}, {`.Chart.name`, ""}, {`toJson .Chart`, ""},
				{`.Subcharts.db.Chart.name`, ""}, {`mustToJson 1`, ""}, {`if false }}{{ mustToYaml 1 }}{{ end`, ""},
				{`tpl "{{ mustToYaml 1 }}" .`, ""}, {`mustToToml dict`, ""}, {`durationRoundTo "61s" "1m"`, ""},
				{`.Values.mustToYaml`, ""},
			} {
				// Only a released binary of Helm 3 has its default version, which the linker puts in.
				if test.kubeVersion == "" && e.Major() == 3 && strings.Contains(test.action, "KubeVersion") &&
					strings.Contains(sandbox.Run(helm, "version"), `GitCommit:""`) {
					continue
				}
				folder := provenancetest.New(t, e.Major(), provenancetest.Files{
					"app/templates/a.yaml":     "# {{ " + test.action + " }}.\nkind: A",
					"app/charts/db/Chart.yaml": provenancetest.ChartYAML("db"),
				})
				theirs := sandbox.Try(helm, "template", filepath.Join(folder.Workspace.Dir, "app"), "--kube-version="+test.kubeVersion)
				_, want, _ := strings.Cut(strings.TrimSpace(theirs.Stdout), "a.yaml\n")
				for way, got := range renders(e, folder.Chart().Chart, engine.RenderOptions{KubeVersion: test.kubeVersion}) {
					provenancetest.Equal(t, test.action+", by "+way, want, got)
				}
			}
		})
	}
}

// renders returns the text of a.yaml by each way to render, which is "" after an error.
func renders(e engine.Engine, chart *engine.Chart, options engine.RenderOptions) map[string]string {
	quick, _ := engine.RenderPinned(e, chart, nil, options, engine.FirstSeed)
	slow, _ := engine.RenderPinnedByHelm(e, chart, nil, options, engine.FirstSeed)
	manifests, _ := engine.NewProber(e, chart, nil, options).Template()
	const file = "app/templates/a.yaml"
	return map[string]string{
		"replay": quick.Files[file], "Helm's engine": slow.Files[file], "Template": append(manifests, engine.Manifest{})[0].Text,
	}
}
