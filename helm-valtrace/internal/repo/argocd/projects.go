package argocd

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// defaultProject is made by Argo CD itself.
const defaultProject = "default"

// checkProjects blocks each Application whose project does not exist, where the repository shows all projects.
func (t *tree) checkProjects(ctx context.Context) (findings diag.List) {
	projectOf := func(d declaration) string { return d.object.TextAt("spec", "project") }
	users := lists.Filter(t.visited, func(d declaration) bool {
		return kindOf(d.object) == applicationKind.Name && projectOf(d) != "" && projectOf(d) != defaultProject &&
			!isOpen(projectOf(d))
	})
	if len(users) == 0 {
		return nil
	}
	kind := provider.Kind{Group: group, Name: "AppProject"}
	projects, broken := t.in.SearchDocuments(ctx, []string{"."}, kind)
	names := lists.Unique(lists.Map(projects, nameOf))
	lost := lists.Filter(users, func(d declaration) bool { return !slices.Contains(names, projectOf(d)) })
	// Where most are missing, somebody else keeps them.
	if len(lists.Unique(lists.Map(lost, projectOf))) > len(names) {
		lost = lists.Filter(lost, func(d declaration) bool {
			_, isSlip := diag.Nearest(projectOf(d), []string{defaultProject})
			return isSlip
		})
	}
	if len(lost) == 0 || len(broken) > 0 || t.mayHideProjects(projects) {
		return nil
	}
	t.blocked, names = map[*values.Node]deploy.Reason{}, append(names, defaultProject)
	for _, d := range lost {
		name, at := projectOf(d), t.placeOf(d.object, "spec", "project")
		t.blocked[d.object] = deploy.Reason{Text: "there is no AppProject " + name, Origin: at}
		findings.Add(provider.MissingReference(at, kind.Name, name, "Argo CD syncs nothing of its Applications", names))
	}
	return findings.Sorted()
}

var makesProjects = regexp.MustCompile(
	`kind["']?\s*[:=]\s*["']?AppProject|argocd_project|argocd-apps|argocd proj create`)

// mayHideProjects looks for what makes or renames projects: a template, a script, a kustomization, another repository.
func (t *tree) mayHideProjects(plain []*values.Node) bool {
	files := lists.Map(plain, func(project *values.Node) string { return project.Origin.Source })
	names, err := t.in.Workspace.Walk(".", nil)
	if err != nil || slices.ContainsFunc(lists.Map(plain, nameOf), isOpen) {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		isProse := strings.EqualFold(path.Ext(name), ".md")
		return !slices.Contains(files, name) && !isProse && t.in.Passes(name, mayMakeProjects)
	}) || slices.ContainsFunc(t.kustomize.Roots(names), func(root kustomize.Root) bool {
		return slices.ContainsFunc(root.Files, func(name string) bool { return slices.Contains(files, name) }) &&
			slices.ContainsFunc(root.Files, t.renames)
	}) || slices.ContainsFunc(t.visited, t.deploysForeignDeclarations)
}

func mayMakeProjects(file *source.File) bool {
	has := func(word string) bool { return bytes.Contains(file.Data, []byte(word)) }
	return (has("AppProject") || has("argocd")) && !has("CustomResourceDefinition") && makesProjects.Match(file.Data)
}

func (t *tree) renames(name string) bool {
	return kustomize.IsFile(name) && t.in.Passes(name, func(file *source.File) bool { return renaming.Match(file.Data) })
}

var renaming = regexp.MustCompile(`(?m)^(namePrefix|nameSuffix|replacements):|/metadata/name\b`)

// deploysForeignDeclarations spots a folder of another repository that goes into Argo CD's own namespace.
func (t *tree) deploysForeignDeclarations(d declaration) bool {
	isHome := d.object.TextAt("spec", "destination", "namespace") == t.namespaceOf(d.object)
	sources := append([]*values.Node{d.object.Find("spec", "source")}, d.object.ItemsAt("spec", "sources")...)
	return isHome && slices.ContainsFunc(sources, func(source *values.Node) bool {
		return source.TextAt("path") != "" && !t.in.IsHere(source.TextAt("repoURL"))
	})
}
