package kustomize

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/helm-valtrace/internal/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const tool = "kustomize"

// Provider finds the releases of helmCharts.
func Provider() provider.Provider { return provider.Provider{Name: tool, Find: find} }

func find(ctx context.Context, in *provider.Input) (targets []target.Target, problems diag.List) {
	b := New(in.Workspace)
	files, _ := in.Files() // package discover reports a path that cannot be read
	for _, root := range b.Roots(files) {
		if root.IsComponent || !slices.ContainsFunc(root.Files, b.mentionsCharts) {
			continue
		}
		// Whoever builds it may lift the restriction, and the workspace is confined either way.
		result, err := b.Build(ctx, Request{Dir: root.Dir, Origin: diag.InFile(root.Files[0]), Unrestricted: true})
		problems.Add(result.Problems.Err())
		problems.Add(err)
		paths := []string{provider.Literal(root.Dir)}
		in.Leave(target.Gap{App: root.Dir, Paths: paths, Parts: func(context.Context) []target.Gap {
			gaps := IncompleteGaps(in, root.Dir, root.Dir, result, err)
			for _, object := range result.Objects {
				gaps = append(gaps, provider.ObjectGap(root.Dir, provider.WithoutCiphertext(object.Node)))
			}
			return gaps
		}})
		for _, t := range result.Charts {
			t.ID = path.Join(root.Dir, t.ID)
			t.Notes = append(t.Notes, result.Notes...)
			targets = append(targets, t)
		}
	}
	return targets, problems
}

func (b *Builder) mentionsCharts(name string) bool {
	if !IsFile(name) {
		return false
	}
	file, err := b.workspace.Read(name)
	return err == nil && strings.Contains(file.Text(), "helmChart")
}

// addCharts takes the helmCharts out of the kustomization, because kustomize would run Helm for them.
func (f *folder) addCharts() {
	older, globals := types.SplitHelmParameters(f.spec.HelmChartInflationGenerator)
	home := cmp.Or(cmp.Or(f.spec.HelmGlobals, &globals).ChartHome, types.HelmDefaultHome)
	for i, chart := range f.spec.HelmCharts {
		item := f.item("helmCharts", i)
		f.result.Charts = append(f.result.Charts, f.release(chart, home, item, item.Find("valuesInline")))
	}
	for i, chart := range older {
		item := f.item("helmChartInflationGenerator", i)
		f.result.Charts = append(f.result.Charts, f.release(chart, home, item, item.Find("valuesLocal")))
	}
	f.spec.HelmCharts, f.spec.HelmChartInflationGenerator, f.spec.HelmGlobals = nil, nil, nil
}

func (f *folder) release(chart types.HelmChart, home string, item, inline *values.Node) target.Target {
	t := target.Target{
		ID:          cmp.Or(chart.ReleaseName, chart.Name),
		Tool:        tool,
		Origin:      item.Origin,
		Name:        cmp.Or(chart.ReleaseName, chart.NameTemplate, target.DefaultName),
		Namespace:   cmp.Or(chart.Namespace, f.spec.Namespace, f.namespaces[f.dir]),
		Templated:   true,
		KubeVersion: chart.KubeVersion,
		APIVersions: chart.ApiVersions,
	}
	if strings.Contains(t.Name, "{{") {
		t.Name = target.DefaultName
		t.Notes = append(t.Notes, "The release's name comes from nameTemplate, and is taken to be "+t.Name+".")
	}
	if t.Chart, t.Err = f.chart(chart, home, item.Origin); t.Err != nil {
		return t
	}
	if t.Layers, t.Err = f.firstLayers(chart, t.Chart, item, inline); t.Err != nil {
		return t
	}
	for i, entry := range chart.AdditionalValuesFiles {
		origin := itemOf(item, "additionalValuesFiles", i).Origin
		name, err := f.file(entry, origin)
		t.Err = cmp.Or(t.Err, err)
		t.Layers = append(t.Layers, target.Layer{Kind: diag.File, Name: name, Origin: origin, File: name})
	}
	return t
}

// chart prefers the copy in the chart home, as kustomize does.
func (f *folder) chart(chart types.HelmChart, home string, origin diag.Origin) (target.Chart, error) {
	if chart.Name == "" {
		return target.Chart{}, diag.Errorf(origin, "this chart has no name").Under(ruleBuild, "")
	}
	if chart.Version != "" && chart.Repo != "" {
		home = path.Join(home, chart.Name+"-"+chart.Version)
	}
	local := f.resolve(f.dir, path.Join(home, chart.Name))
	switch {
	case local.isDir:
		return target.Chart{Reference: local.name, Local: true, Origin: origin}, nil
	case chart.Repo == "":
		return target.Chart{Reference: chart.Name, Origin: origin},
			diag.Errorf(origin, "the chart has no repo, and is not in %s", path.Join(f.dir, home)).Under(ruleBuild, "")
	case strings.HasPrefix(chart.Repo, "oci://"):
		reference := strings.TrimSuffix(chart.Repo, "/") + "/" + chart.Name
		return target.Chart{Reference: reference, Version: chart.Version, Origin: origin}, nil
	}
	return target.Chart{Reference: chart.Name, RepoURL: chart.Repo, Version: chart.Version, Origin: origin}, nil
}
