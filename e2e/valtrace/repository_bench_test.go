package valtrace_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// writeHundredApps writes Argo CD apps that share the charts of VALTRACE_CORPUS, each with one of its chart's own
// CI files. It returns the helm template command of each.
func writeHundredApps(b *testing.B, s *testenv.Sandbox) (templates []string) {
	b.Helper()
	charts := wholeCharts(b)
	for _, chart := range charts {
		s.CopyIn(chart, "charts/"+filepath.Base(chart))
	}
	s.Write("common.yaml", "global: {team: shop}\n")
	for i := range 100 {
		chart := charts[i%len(charts)]
		name, folder, own := fmt.Sprint("app", i), "charts/"+filepath.Base(chart), []byte{}
		if files, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml")); len(files) > 0 {
			own, _ = os.ReadFile(files[i/len(charts)%len(files)])
		}
		s.Write("values/"+name+".yaml", string(own))
		s.Write("apps/"+name+".yaml", fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, "+
			"spec: {source: {repoURL: 'https://git.example.com/r.git', path: %s, "+
			"helm: {valueFiles: [/common.yaml, /values/%[1]s.yaml]}}}}\n", name, folder))
		const template = "helm template %s %s --kube-version 1.34.0 -f common.yaml -f values/%[1]s.yaml"
		templates = append(templates, fmt.Sprintf(template, name, folder))
	}
	return templates
}

func loopOver(commands []string) string { return "set -e\n" + strings.Join(commands, "\n") }

func BenchmarkLintRepository(b *testing.B) {
	s := testenv.NewHelmUser(b, 4)
	loop := command(s, "sh -c", loopOver(writeHundredApps(b, s)))
	raceBothWays(b, s, "helm valtrace lint --from apps --offline --fail-on never", loop)
}

func BenchmarkFind(b *testing.B) {
	s := testenv.NewHelmUser(b, 4)
	loop := command(s, "sh -c", loopOver(writeHundredApps(b, s)))
	testenv.RaceSlowPeer(b, command(s, "helm valtrace find --from apps --offline --key global.team"), loop)
}

// BenchmarkHistory has 1,000 commits, of which every fiftieth edits the values of one kube-prometheus-stack app.
func BenchmarkHistory(b *testing.B) {
	s := testenv.NewHelmUser(b, 4)
	templates := writeHundredApps(b, s)
	app := slices.IndexFunc(templates, func(line string) bool { return strings.Contains(line, "kube-prometheus-stack") })
	s.CommitAll()
	var commits strings.Builder
	for i := range 1000 {
		file, text := fmt.Sprintf("values/app%d.yaml", app+1+i%50), fmt.Sprintf("commonLabels: {build: b%d}\n", i)
		if i%50 == 0 {
			file = fmt.Sprintf("values/app%d.yaml", app)
		}
		fmt.Fprintf(&commits, "commit refs/heads/long\ncommitter t <t@example.com> %d +0000\ndata 1\nx\n", 2e9+int64(i))
		if i == 0 {
			commits.WriteString("from " + s.Run("git", "rev-parse", "HEAD"))
		}
		fmt.Fprintf(&commits, "M 644 inline %s\ndata %d\n%s\n", file, len(text), text)
	}
	s.Write(".git/commits", commits.String())
	s.Run("sh", "-ec", "git fast-import --quiet <.git/commits; git checkout -q long")
	line := fmt.Sprintf("helm valtrace history --from apps --offline --app app%d --key commonLabels.build", app)
	testenv.RaceSlowPeer(b, command(s, line), command(s, "sh -c", loopOver(slices.Repeat(templates[app:app+1], 20))))
}

// raceBothWays runs a slow peer once for the empty cache, and once for the warm one.
func raceBothWays(b *testing.B, s *testenv.Sandbox, line string, peer func() *exec.Cmd) {
	b.Helper()
	b.Run("empty", func(b *testing.B) { testenv.RaceSlowPeer(b, command(s, line), peer) })
	b.Run("warm", func(b *testing.B) { testenv.RaceSlowPeer(b, warm(s, line), peer) })
}

// cloneOf sets up one of the repositories in the folder VALTRACE_REPOSITORIES, as a new user would.
func cloneOf(b *testing.B, name string) *testenv.Sandbox {
	b.Helper()
	dir := filepath.Join(os.Getenv("VALTRACE_REPOSITORIES"), name)
	if _, err := os.Stat(dir); err != nil {
		b.Skip("VALTRACE_REPOSITORIES has no clone of " + name)
	}
	s := testenv.NewHelmUser(b, 4)
	s.Run("sh", "-ec", `git clone -q --shared "$0" .; git remote set-url origin "$(git -C "$0" remote get-url origin)"`, dir)
	s.Run("helm", "valtrace", "init", "--offline")
	s.CommitAll()
	return s
}

const reviewAll = "helm valtrace review --from . --base HEAD --offline --fail-on never"

func BenchmarkPublicRepositories(b *testing.B) {
	b.Run("one-tag", func(b *testing.B) {
		s := cloneOf(b, "govuk-helm-charts")
		const root = "helm template app-config charts/app-config -f charts/app-config/values-production.yaml"
		const app = "helm template whitehall-admin charts/generic-govuk-app -f $HOME/app.yaml"
		for document := range strings.SplitSeq(s.Run("sh", "-c", root), "\n---") {
			if objects, _ := manifest.Parse([]byte(document)); len(objects) == 1 && objects[0].ID().Name == "whitehall-admin" {
				testenv.WriteFile(b, filepath.Join(s.Getenv("HOME"), "app.yaml"), objects[0].Text("spec", "source", "helm", "values"))
			}
		}
		s.Run("sed", "-i", "s/image_tag: .*/image_tag: v9999/", "charts/app-config/image-tags/production/whitehall")
		peer := warm(s, "sh -c", loopOver([]string{root, app, root, app}))
		b.Run("empty", func(b *testing.B) { testenv.Race(b, command(s, reviewAll), peer) })
		b.Run("warm", func(b *testing.B) { testenv.Race(b, warm(s, reviewAll), peer) })
	})
	b.Run("readme", func(b *testing.B) {
		s := cloneOf(b, "govuk-helm-charts")
		s.Write("README.md", "Edited.\n")
		peer := warm(s, "sh -c", "helm valtrace apps --from . --offline --no-cache")
		b.Run("empty", func(b *testing.B) { testenv.Race(b, command(s, reviewAll), peer) })
		b.Run("warm", func(b *testing.B) { testenv.Race(b, warm(s, reviewAll), peer) })
	})
	b.Run("one-overlay", func(b *testing.B) {
		s := cloneOf(b, "infra-deployments")
		// Or kustomize would fetch them.
		s.Run("sh", "-ec", `git ls-files -z '*kustomization.y*ml' | xargs -0 sed -i -E '/(https?|ssh):|git@|github\.com/d'`)
		s.CommitAll()
		type app struct{ Source, Path string }
		apps := testenv.Decode[struct{ Apps []app }](b, s.Try("helm-valtrace", "apps", "--offline", "-o", "json").Stdout).Apps
		var builds []string
		for _, one := range apps {
			if one.Source == "kustomization" {
				builds = append(builds, fmt.Sprintf("%s build %s || true", testenv.Tool(b, "kustomize"), one.Path))
			}
		}
		builds = lists.Unique(builds)
		const overlay = "components/konflux-rbac/development/kustomization.yaml"
		s.Run("sh", "-ec", `printf '\ncommonAnnotations: {team: a}\n' >>"$0"`, overlay)
		s.Write(".git/builds", loopOver(slices.Concat(builds, builds)))
		raceBothWays(b, s, reviewAll, warm(s, "sh .git/builds"))
	})
}
