package oracles_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// BenchmarkFluxApps lists 200 releases, each with a generated ConfigMap and a patch, against one kustomize build of
// the same folders. They are built by one Flux Kustomization, or by one each.
func BenchmarkFluxApps(b *testing.B) {
	const releases = 200
	r := &repository{Sandbox: newUser(b, "kustomize"), Rand: rand.New(rand.NewPCG(1, 0))}
	r.scalars = []string{"${WORD}", "1"}
	kustomization := func(name, path string) string {
		return kustomizationType + "metadata: {name: " + name + ", namespace: flux-system}\n" +
			"spec: {path: " + path + ", " + ownSource + ", postBuild: {substitute: {WORD: word}}}\n"
	}
	all := "resources:\n"
	for i := range releases {
		app := fmt.Sprint("app", i)
		all += "  - " + app + "\n"
		r.Write("each/"+app+".yaml", kustomization(app, "apps/"+app))
		r.Write("apps/"+app+"/release.yaml", releaseType+"metadata: {name: "+app+"}\nspec:\n"+
			"  chart: {spec: {chart: chart, "+ownSource+"}}\n  valuesFrom: [{kind: ConfigMap, name: "+app+"}]\n"+
			"  values:\n"+indented(r.values(0), 4))
		r.Write("apps/"+app+"/values.yaml", r.values(0))
		r.Write("apps/"+app+"/kustomization.yaml", "namespace: apps\nresources: [release.yaml]\n"+
			"configMapGenerator: [{name: "+app+", files: [values.yaml], options: {disableNameSuffixHash: true}}]\n"+
			"patches:\n  -\n"+indented(r.inlinePatch(), 4))
	}
	r.Write("apps/kustomization.yaml", all)
	r.Write("one/apps.yaml", kustomization("apps", "apps"))
	for _, layout := range []string{"one", "each"} {
		b.Run(layout, func(b *testing.B) {
			args := []string{"valtrace", "apps", "--from", layout, "--offline", "-o", "json"}
			if found := strings.Count(r.Run("helm", args...), `"id":`); found != releases {
				b.Fatalf("%d releases are found", found)
			}
			testenv.Race(b,
				func() *exec.Cmd { return r.Command("helm", args...) },
				func() *exec.Cmd { return r.Command("kustomize", "build", "apps") })
		})
	}
}

// BenchmarkFluxBuild builds a cluster of 60 Kustomizations. Each has an overlay and a release of a chart in
// VALTRACE_CORPUS.
func BenchmarkFluxBuild(b *testing.B) {
	charts, _ := filepath.Glob(filepath.Join(os.Getenv("VALTRACE_CORPUS"), "*", "Chart.yaml")) // the pattern is valid
	if len(charts) == 0 {
		b.Skip("VALTRACE_CORPUS names no charts")
	}
	s := newUser(b, "flux")
	for _, chart := range charts {
		s.CopyIn(filepath.Dir(chart), "charts/"+filepath.Base(filepath.Dir(chart)))
	}
	s.Write("base/kustomization.yaml", "resources: [worker.yaml]\nconfigMapGenerator: [{name: worker, literals: [A=b]}]\n")
	s.Write("base/worker.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: worker}\n"+
		"spec: {replicas: 1, template: {spec: {containers: [{name: worker, image: 'worker:${TAG}'}]}}}\n")
	loop := "set -e\n"
	for i := range 60 {
		app, chart := fmt.Sprint("app", i), filepath.Dir(charts[i%len(charts)])
		values := "global: {team: shop}\n"
		if files, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml")); len(files) > 0 {
			values = testenv.ReadFile(b, files[i/len(charts)%len(files)])
		}
		chart = "charts/" + filepath.Base(chart)
		s.Write("cluster/"+app+".yaml", kustomizationType+"metadata: {name: "+app+", namespace: flux-system}\n"+
			"spec: {path: apps/"+app+", "+ownSource+", postBuild: {substitute: {TAG: v1}}}\n")
		s.Write("apps/"+app+"/values.yaml", values)
		s.Write("apps/"+app+"/release.yaml", releaseType+"metadata: {name: "+app+"}\nspec:\n"+
			"  chart: {spec: {chart: "+chart+", "+ownSource+"}}\n  valuesFrom: [{kind: ConfigMap, name: values}]\n")
		s.Write("apps/"+app+"/kustomization.yaml", "namespace: "+app+"\nresources: [../../base, release.yaml]\n"+
			"configMapGenerator: [{name: values, files: [values.yaml], options: {disableNameSuffixHash: true, "+
			"annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}}]\n"+
			"patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: worker}, spec: {replicas: 3}}'}]\n")
		loop += fmt.Sprintf("flux build kustomization %s --path apps/%[1]s --kustomization-file cluster/%[1]s.yaml --dry-run\n"+
			"helm template %[1]s %s -n %[1]s --kube-version 1.34.0 --include-crds -f apps/%[1]s/values.yaml\n", app, chart)
	}
	args := strings.Fields("valtrace build --from cluster --offline --kube-version 1.34.0")
	if found := strings.Count(s.Run("helm", args...), "image: worker:v1\n"); found != 60 {
		b.Fatalf("%d overlays are built", found)
	}
	testenv.RaceSlowPeer(b,
		func() *exec.Cmd { return s.Command("helm", args...) },
		func() *exec.Cmd { return s.Command("sh", "-c", loop) })
}
