package setup

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// clusterHints is what the ApplicationSets that were not expanded tell of their clusters.
type clusterHints struct {
	w *workspace.Workspace
	// sets counts those that need clusters.
	sets int
	// labels holds, by a cluster's name and then by a label, the values that the sets which name it select.
	labels map[string]map[string][]string
	// selected are the labels that any selector asks for.
	selected []string
}

type cluster struct {
	Name   string            `yaml:"name"`
	Labels map[string]string `yaml:"labels,omitempty,flow"`
}

func findClusters(w *workspace.Workspace, gaps []target.Gap) clusterHints {
	h := clusterHints{w: w, labels: map[string]map[string][]string{}}
	for _, gap := range gaps {
		if gap.HidesApps && h.addGenerators(gap.Declared, gap.Declared.ItemsAt("generators"), nil) {
			h.sets++
		}
	}
	return h
}

// addGenerators reports whether any of some generators needs clusters. merged are the names that they are merged with.
func (h *clusterHints) addGenerators(spec *values.Node, generators []*values.Node, merged []string) (isNeeded bool) {
	for _, generator := range generators {
		if clusters := generator.Find("clusters"); clusters != nil {
			isNeeded = true
			h.add(slices.Concat(merged, h.namesInPaths(spec)), clusters.Find("selector"))
		}
		matrix, merge := generator.Find("matrix"), generator.Find("merge")
		isNeeded = h.addGenerators(spec, matrix.ItemsAt("generators"), merged) || isNeeded
		isNeeded = h.addGenerators(spec, merge.ItemsAt("generators"), namesMergedIn(merge)) || isNeeded
	}
	return isNeeded
}

// namesMergedIn returns the clusters for which a list overrides parameters.
func namesMergedIn(merge *values.Node) (names []string) {
	for _, key := range merge.TextsAt("mergeKeys") {
		for _, generator := range merge.ItemsAt("generators") {
			for _, element := range generator.ItemsAt("list", "elements") {
				if key == "name" || key == "nameNormalized" {
					names = append(names, element.TextAt(key))
				}
			}
		}
	}
	return names
}

var nameTag = regexp.MustCompile(`\{\{-? *\.?name(Normalized)? *-?\}\}`)

// namesInPaths returns the names for which a template's path, such as clusters/{{name}}/values.yaml, exists.
func (h *clusterHints) namesInPaths(spec *values.Node) (names []string) {
	template := spec.Find("template", "spec")
	for _, source := range append([]*values.Node{template.Find("source")}, template.ItemsAt("sources")...) {
		paths := []string{source.TextAt("path")}
		for _, file := range source.TextsAt("helm", "valueFiles") {
			if first, rest, _ := strings.Cut(file, "/"); first == "" || strings.HasPrefix(first, "$") {
				paths = append(paths, rest)
			} else {
				paths = append(paths, path.Join(paths[0], file))
			}
		}
		for _, name := range paths {
			parts := nameTag.Split(path.Clean(name), -1)
			if len(parts) != 2 || strings.Contains(parts[0]+parts[1], "{{") {
				continue
			}
			matches, _ := doublestar.Glob(h.w.FS(), provider.Literal(parts[0])+"*"+provider.Literal(parts[1])) // it is valid
			for _, match := range matches {
				if parts[1] != "" || h.w.IsDir(match) {
					names = append(names, strings.TrimSuffix(strings.TrimPrefix(match, parts[0]), parts[1]))
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains([]string{"base", "common", "shared", "default", "values"}, name)
	})
}

func (h *clusterHints) add(names []string, selector *values.Node) {
	wanted := selector.PairsAt("matchLabels")
	for _, expression := range selector.ItemsAt("matchExpressions") {
		h.selected = lists.AppendNew(h.selected, expression.TextAt("key"))
	}
	for _, name := range names {
		if name != "" && !strings.Contains(name, "{{") && h.labels[name] == nil {
			h.labels[name] = map[string][]string{}
		}
	}
	for label, value := range wanted {
		if label == "argocd.argoproj.io/secret-type" { // every cluster has it
			continue
		}
		h.selected = lists.AppendNew(h.selected, label)
		for _, name := range names {
			if known := h.labels[name]; known != nil {
				known[label] = lists.AppendNew(known[label], value)
			}
		}
	}
}

func (p *proposal) clusters(h clusterHints) {
	if h.sets == 0 {
		return
	}
	sets, labels := output.Count(h.sets, "ApplicationSet"), ""
	if len(h.selected) > 0 {
		labels = " Their selectors ask for " + strings.Join(lists.Unique(h.selected), ", ") + "."
	}
	var clusters []cluster
	for _, name := range lists.Keys(h.labels) {
		c := cluster{Name: name, Labels: map[string]string{}}
		for label, choices := range h.labels[name] {
			if len(choices) == 1 {
				c.Labels[label] = choices[0]
			}
		}
		clusters = append(clusters, c)
	}
	if clusters == nil {
		p.text.WriteString("\n# Argo CD's clusters, whose Secrets are not in git. argocd cluster list shows them.\n" +
			"# clusters:\n# - name: prod\n#   labels: {env: prod}\n")
		p.unknown("The clusters of %s. Fill in clusters from argocd cluster list.%s", sets, labels)
		return
	}
	p.section("clusters", clusters, "Argo CD's clusters, whose Secrets are not in git. Compare with argocd cluster list.")
	p.found("clusters: %d, from the names and the selectors in %s.", len(clusters), sets)
	p.unknown("Whether these are all the clusters, and their real labels and annotations. "+
		"Compare with argocd cluster list.%s", labels)
}
