// Package helmcharts finds the releases that kustomizations declare under helmCharts.
package helmcharts

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

const tool = "kustomize"

// Provider finds the releases of helmCharts.
func Provider() provider.Provider { return provider.Provider{Name: tool, Find: find} }

type finder struct {
	*kustomize.Builder
	workspace *workspace.Workspace
}

func find(ctx context.Context, in *provider.Input) ([]target.Target, diag.List) {
	f := finder{in.Kustomize(), in.Workspace}
	files, _ := in.Files() // package discover reports a path that cannot be read
	roots := lists.Filter(f.Roots(files), func(root kustomize.Root) bool {
		return !root.IsComponent && slices.ContainsFunc(root.Files, f.mentionsCharts)
	})
	found, failures := make([][]target.Target, len(roots)), make([]diag.List, len(roots))
	// Package discover reports a cancelled context.
	_ = workers.Each(ctx, roots, func(i int, root kustomize.Root) { found[i], failures[i] = f.inRoot(ctx, in, root) })
	return slices.Concat(found...), slices.Concat(failures...)
}

func (f finder) inRoot(ctx context.Context, in *provider.Input, root kustomize.Root) ([]target.Target, diag.List) {
	request := root.Request()
	result, err := f.Build(ctx, request)
	var problems diag.List
	problems.Add(result.Problems.Err())
	problems.Add(err)
	paths := []string{provider.Literal(root.Dir)}
	in.Leave(target.Gap{App: root.Dir, Paths: paths, Parts: func(ctx context.Context) []target.Gap {
		result, err := f.Build(ctx, request) // once more, so that few builds stay in memory
		gaps := provider.IncompleteGaps(in, root.Dir, root.Dir, result, err)
		for _, object := range result.Objects {
			gaps = append(gaps, provider.ObjectGap(root.Dir, object.Node))
		}
		return gaps
	}})
	alone := use{app: root.Dir, Kustomization: target.Kustomization{Builder: f.Builder, Request: request}}
	return f.releases(alone, result, len(problems) == 0), problems
}

// releases returns those of one build. Their objects pass through it, unless it fails without them.
func (f finder) releases(u use, result kustomize.Result, builds bool) (targets []target.Target) {
	for _, chart := range result.Charts {
		t := f.release(chart)
		t.ID = path.Join(u.app, t.ID)
		t.Notes = append(t.Notes, result.Notes...)
		if !builds {
			t.Notes = append(t.Notes, "Its kustomization cannot be built, so its objects are as Helm renders them.")
		}
		targets = append(targets, t)
	}
	if builds && slices.ContainsFunc(result.Steps, writes) {
		files := f.stepFiles(u, targets)
		for i := range targets {
			step := target.Step{Kustomization: u.Kustomization, Inflates: true, Chart: i, Files: files}
			targets[i].After.Steps = []target.Step{step}
		}
	}
	return targets
}

func (f finder) mentionsCharts(name string) bool {
	if !kustomize.IsFile(name) {
		return false
	}
	contains := func(name, word string) bool {
		found, _ := workspace.Skim(f.workspace, name, func(file *source.File) bool {
			return bytes.Contains(file.Data, []byte(word))
		})
		return found
	}
	isGenerator := func(name string) bool { return contains(name, "HelmChartInflationGenerator") }
	return contains(name, "helmChart") || contains(name, "generators") &&
		slices.ContainsFunc(kustomize.Inputs(f.workspace, path.Dir(name)), isGenerator)
}

func (f finder) release(chart kustomize.Chart) target.Target {
	t := target.Target{
		ID:          cmp.Or(chart.ReleaseName, chart.Name),
		Tool:        tool,
		Origin:      chart.Entry.Origin,
		Name:        cmp.Or(chart.ReleaseName, chart.NameTemplate, target.DefaultName),
		Namespace:   chart.Namespace,
		Templated:   true,
		KubeVersion: chart.KubeVersion,
		APIVersions: chart.ApiVersions,
		After:       after(chart),
	}
	if strings.Contains(t.Name, "{{") {
		t.Name = target.DefaultName
		t.Notes = append(t.Notes, "The release's name comes from nameTemplate, and is taken to be "+t.Name+".")
	}
	if t.Chart, t.Err = f.chart(chart); t.Err != nil {
		return t
	}
	t.Chart.VersionField = chart.Entry.Find("version")
	if t.Layers, t.Err = f.firstLayers(chart, t.Chart); t.Err != nil {
		return t
	}
	for i, entry := range chart.AdditionalValuesFiles {
		origin := kustomize.ItemOf(chart.Entry, "additionalValuesFiles", i).Origin
		name, err := f.File(chart.Dir, entry, origin)
		t.Err = cmp.Or(t.Err, err)
		t.Layers = append(t.Layers, target.Layer{Kind: diag.File, Name: name, Origin: origin, File: name})
	}
	return t
}

// chart prefers the copy in the chart home, as kustomize does.
func (f finder) chart(chart kustomize.Chart) (target.Chart, error) {
	home, origin := chart.Home, chart.Entry.Origin
	if chart.Name == "" {
		return target.Chart{}, diag.Errorf(origin, "this chart has no name").Under(kustomize.Rule, "")
	}
	if chart.Version != "" && chart.Repo != "" {
		home = path.Join(home, chart.Name+"-"+chart.Version)
	}
	local := f.Resolve(chart.Dir, path.Join(home, chart.Name))
	switch {
	case local.IsDir:
		return target.Chart{Reference: local.Name, Local: true, Origin: origin}, nil
	case chart.Repo == "":
		return target.Chart{Reference: chart.Name, Origin: origin},
			diag.Errorf(origin, "the chart has no repo, and is not in %s", path.Join(chart.Dir, home)).
				Under(kustomize.Rule, "")
	case strings.HasPrefix(chart.Repo, "oci://"):
		reference := strings.TrimSuffix(chart.Repo, "/") + "/" + chart.Name
		return target.Chart{Reference: reference, Version: chart.Version, Origin: origin}, nil
	}
	return target.Chart{Reference: chart.Name, RepoURL: chart.Repo, Version: chart.Version, Origin: origin}, nil
}
