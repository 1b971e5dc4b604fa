package setup

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd"
	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/workspace"
)

// proposal is the settings while they are written.
type proposal struct {
	*Report
	text strings.Builder
}

// propose returns the text of .valtrace.yaml, and tells the report what it has found and what it could not tell.
func (r *Report) propose(ctx context.Context, s *session.Session, repo *repository.Repository) (string, error) {
	p := &proposal{Report: r}
	p.text.WriteString("apiVersion: " + config.Version + "\n")
	found, err := repo.Find(ctx, s)
	if repo.Config.Exclude = testData(found); err == nil && len(repo.Config.Exclude) > 0 {
		p.section("exclude", repo.Config.Exclude, "No apps are looked for in these paths, which seem to hold test data.")
		p.found("exclude: %s, which seems to hold test data.", strings.Join(repo.Config.Exclude, ", "))
		found, err = repo.Find(ctx, s)
	}
	if err != nil {
		return "", err
	}
	clusters := findClusters(repo.Workspace, found.Gaps)
	p.clusters(clusters)
	releases := lists.Filter(found.Chosen, argocd.IsGuess)
	if len(found.Chosen) == 0 && clusters.sets == 0 {
		releases = p.leftovers(repo.Leftovers())
	}
	p.releases(releases)
	if len(found.Chosen) > 0 {
		p.found("%s.", output.Count(len(found.Chosen), "app"))
	}
	p.unresolved(diag.From(s.Masked(found.Chosen, found.Problems)))
	// What is written must open.
	_, err = config.Load(repo.Workspace.With(map[string][]byte{config.FileName: []byte(p.text.String())}))
	return p.text.String(), err
}

func (p *proposal) found(format string, args ...any) {
	p.Found = append(p.Found, fmt.Sprintf(format, args...))
}

func (p *proposal) unknown(format string, args ...any) {
	p.Unknown = append(p.Unknown, fmt.Sprintf(format, args...))
}

// section adds one field under its comment. No comment holds the repository's text.
func (p *proposal) section(field string, value any, comment string) {
	p.text.WriteString("\n# " + comment + "\n" + spell(field, value))
}

func spell(field string, value any) string {
	text, _ := yaml.Marshal(map[string]any{field: value}) // it holds only texts
	return string(text)
}

// testData returns the folders of test data in which something was found, unless the only apps are there.
func testData(found repository.Apps) (folders config.Exclusions) {
	names := lists.Map(found.Chosen, func(t target.Target) string { return t.Origin.Source })
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return config.TestDataIn(name) == "" }) {
		return nil
	}
	candidates := lists.Map(names, config.TestDataIn)
	for _, problem := range found.Problems {
		candidates = append(candidates, cmp.Or(config.TestDataIn(problem.Origin.Source), scaffoldOf(problem, found.Chosen)))
	}
	for _, folder := range lists.Unique(candidates) {
		if folder != "" {
			folders = append(folders, provider.Literal(folder))
		}
	}
	return folders
}

// scaffoldOf returns the folder of templates for another tool in which a file cannot be read, if no app uses it.
func scaffoldOf(problem *diag.Finding, apps []target.Target) string {
	above, _, isTemplate := strings.Cut("/"+problem.Origin.Source, "/templates/")
	folder := path.Join(".", above, "templates")
	// A kustomization with helmCharts counts as an app only because it lies there.
	usesIt := func(app target.Target) bool {
		isBuilt := !app.IsRelease() && workspace.Contains(folder, app.Manifests.Path)
		isDeclared := app.Deploy != nil && workspace.Contains(folder, app.Origin.Source)
		return isBuilt || isDeclared || app.Chart.Reference == path.Dir(folder)
	}
	if !isTemplate || problem.Severity != diag.Error || slices.ContainsFunc(apps, usesIt) {
		return ""
	}
	return folder
}

// leftovers is for a repository that holds what is deployed, and not what deploys it.
func (p *proposal) leftovers(l repository.Leftovers) []target.Target {
	if len(l.Helmfiles) > 0 {
		p.unknown("The releases of %s, such as %s. A helmfile can run commands, so no file can switch it on: "+
			"add --helmfile to each command.", output.Count(len(l.Helmfiles), "helmfile"), l.Helmfiles[0])
		return nil
	}
	roots := lists.Filter(l.Kustomizations, func(dir string) bool { return config.TestDataIn(dir+"/-") == "" })
	if len(roots) > 0 {
		p.section("from", lists.AppendNew([]string{"."}, roots...), "Each kustomization that is named here is an app.")
		p.found("from: %s that nothing here deploys.", output.Count(len(roots), "kustomization"))
		p.unknown("Which of the kustomizations are deployed. Take the others out of from.")
	}
	releases := lists.Filter(l.Releases(), func(t target.Target) bool { return config.TestDataIn(t.Origin.Source) == "" })
	for i, t := range releases {
		releases[i].ID = strings.TrimSuffix(t.Name+"-"+t.ID, "-")
	}
	if len(roots)+len(releases) == 0 {
		p.unknown("What this repository deploys. It has no Application, HelmRelease, chart or kustomization.")
	}
	return releases
}

func (p *proposal) releases(targets []target.Target) {
	type release struct {
		ID        string   `yaml:"id"`
		Name      string   `yaml:"name"`
		Namespace string   `yaml:"namespace,omitempty"`
		Chart     string   `yaml:"chart"`
		Values    []string `yaml:"values,omitempty"`
	}
	var releases []release
	var charts []string
	for _, t := range targets {
		chart := strings.TrimSuffix("./"+t.Chart.Reference, "/.")
		files := lists.Map(t.Layers, func(l target.Layer) string { return l.File })
		releases, charts = append(releases, release{t.ID, t.Name, t.Namespace, chart, files}), lists.AppendNew(charts, chart)
	}
	if len(releases) > 0 {
		p.section("releases", releases, "Charts that are installed from outside this repository. Add each new environment.")
		p.found("releases: %d, of %s.", len(releases), strings.Join(charts, ", "))
		p.unknown("The real name and namespace of each release, and any values that it gets from outside. " +
			"Its values files were chosen by their names.")
	}
}

// unresolved tells each kind of problem once, apart from those that the list of clusters answers.
func (p *proposal) unresolved(problems diag.List) {
	byMessage := map[string]diag.List{}
	for _, problem := range problems {
		if !strings.Contains(problem.Hint, "valtrace init") {
			byMessage[problem.Message] = append(byMessage[problem.Message], problem)
		}
	}
	for _, message := range lists.Keys(byMessage) {
		first, more := byMessage[message][0], ""
		if n := len(byMessage[message]) - 1; n > 0 {
			more = fmt.Sprintf(" and %d more", n)
		}
		p.unknown("%s%s: %s; %s.", first.Origin, more, message, cmp.Or(first.Hint, "apps shows it"))
	}
}
