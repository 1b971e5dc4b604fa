package engine

import (
	"fmt"
	"io"

	chartv3 "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	templates "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
)

type helm3 struct{}

func (helm3) Major() int     { return 3 }
func (helm3) Module() string { return "helm.sh/helm/v3" }

func (helm3) Parse(data []byte) (map[string]any, error) {
	tree := map[string]any{}
	err := yaml.Unmarshal(data, &tree)
	return tree, err
}

func (helm3) documents(file source.Span) []source.Span { return []source.Span{file} }

func (h helm3) load(files []*File) (*Chart, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	for i, file := range files {
		if limit := loader.MaxDecompressedFileSize; int64(len(file.Data)) > limit {
			return nil, fmt.Errorf("chart file %q is larger than the maximum file size %d", file.Name, limit)
		}
		buffered[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	return h.loaded(loader.LoadFiles(buffered))
}

func (h helm3) unpack(archive io.Reader) (*Chart, error) {
	return h.loaded(loader.LoadArchive(archive))
}

func (h helm3) loaded(chart *chartv3.Chart, err error) (*Chart, error) {
	if chart == nil {
		return nil, err
	}
	return h.adopt(chart), err
}

func (h helm3) adopt(from *chartv3.Chart) *Chart {
	adopted := func(file *chartv3.File) *File { return &File{Name: file.Name, Data: file.Data} }
	chart := &Chart{
		Metadata:  convert[Metadata](from.Metadata),
		Lock:      convert[chartv2.Lock](from.Lock),
		Values:    from.Values,
		Schema:    from.Schema,
		Templates: lists.Map(from.Templates, adopted),
		Files:     lists.Map(from.Files, adopted),
		Raw:       lists.Map(from.Raw, adopted),
		Subcharts: lists.Map(from.Dependencies(), h.adopt),
	}
	// Helm looks into subcharts for "dependencies: []", and does not when there is no such key.
	if from.Metadata != nil && from.Metadata.Dependencies != nil && chart.Metadata.Dependencies == nil {
		chart.Metadata.Dependencies = []*Dependency{}
	}
	return chart
}

// build makes a chart for the SDK. Its copies share Raw, which is how they are traced back.
func (h helm3) build(from *Chart, index map[*chartv3.File]*Chart) *chartv3.Chart {
	tag := &chartv3.File{}
	index[tag] = from
	chart := &chartv3.Chart{Metadata: convert[chartv3.Metadata](from.Metadata), Values: from.Values,
		Raw: []*chartv3.File{tag}}
	if from.Metadata.Dependencies != nil && chart.Metadata.Dependencies == nil {
		chart.Metadata.Dependencies = []*chartv3.Dependency{}
	}
	for _, sub := range from.Subcharts {
		chart.AddDependency(h.build(sub, index))
	}
	return chart
}

func (h helm3) mounts(chart *chartv3.Chart, index map[*chartv3.File]*Chart) []Mount {
	var mounts []Mount
	for _, sub := range chart.Dependencies() {
		mounts = append(mounts, Mount{
			Name:       sub.Name(),
			Chart:      index[sub.Raw[0]],
			Mounts:     h.mounts(sub, index),
			metadata:   convert[Metadata](sub.Metadata),
			parentPath: sub.Parent().ChartFullPath(),
		})
	}
	return mounts
}

func (h helm3) computeValues(from *Chart, user map[string]any) (*Result, error) {
	index := map[*chartv3.File]*Chart{}
	chart := h.build(from, index)
	if err := chartutil.ProcessDependenciesWithMerge(chart, user); err != nil {
		return nil, err
	}
	tree, err := chartutil.CoalesceValues(chart, user)
	return &Result{Values: tree, Mounts: h.mounts(chart, index), metadata: convert[Metadata](chart.Metadata)}, err
}

func (h helm3) coalesceValues(from *Chart, user map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(h.build(from, map[*chartv3.File]*Chart{}), user)
}

func (helm3) coalesceTables(strong, weak table) table { return chartutil.CoalesceTables(strong, weak) }

func (r renderer) templateByHelm3(result *Result) ([]Manifest, error) {
	if err := r.checkRecursion(result); err != nil {
		return nil, err
	}
	top, err := r.topValues(result)
	if err != nil {
		return nil, err
	}
	top["Values"] = chartutil.Values(result.Values)
	files, err := templates.Render(helm3{}.mounted(result.root(r.chart)), chartutil.Values(top))
	if err != nil {
		return nil, err
	}
	hooks, sorted, err := releaseutil.SortManifests(withoutNotes(files), nil, releaseutil.InstallOrder)
	var manifests []Manifest
	for _, one := range sorted {
		manifests = append(manifests, Manifest{File: one.Name, Text: one.Content})
	}
	trimLast(manifests)
	for _, hook := range hooks {
		manifests = append(manifests, Manifest{File: hook.Path, Text: hook.Manifest})
	}
	return manifests, err
}

func (h helm3) mounted(mount Mount) *chartv3.Chart {
	forSDK := func(file *File) *chartv3.File { return &chartv3.File{Name: file.Name, Data: file.Data} }
	chart := &chartv3.Chart{Metadata: convert[chartv3.Metadata](mount.metadata),
		Templates: lists.Map(mount.Chart.Templates, forSDK), Files: lists.Map(mount.Chart.Files, forSDK)}
	for _, sub := range mount.Mounts {
		below := h.mounted(sub)
		chart.AddDependency(below)
		(&chartv3.Chart{Metadata: &chartv3.Metadata{Name: sub.parentPath}}).AddDependency(below) // which sets its path
	}
	return chart
}

// capabilitiesOfHelm3 have fewer fields than those of Helm 4.
func capabilitiesOfHelm3(from *common.Capabilities) *chartutil.Capabilities {
	capabilities := chartutil.DefaultCapabilities.Copy()
	kube := from.KubeVersion
	capabilities.KubeVersion = chartutil.KubeVersion{Version: kube.Version, Major: kube.Major, Minor: kube.Minor}
	capabilities.APIVersions = chartutil.VersionSet(from.APIVersions)
	capabilities.HelmVersion.Version = from.HelmVersion.Version
	return capabilities
}

// useChartStructs makes .Chart what it is in Helm 3. In the map of Helm 4, a misspelt field is no error.
func useChartStructs(dot map[string]any, mount Mount, isRoot bool) {
	if dot == nil {
		return
	}
	dot["Chart"] = struct {
		chartv3.Metadata
		IsRoot bool
	}{*convert[chartv3.Metadata](mount.metadata), isRoot}
	subcharts, _ := dot["Subcharts"].(map[string]any)
	for _, sub := range mount.Mounts {
		below, _ := subcharts[sub.Name].(map[string]any)
		useChartStructs(below, sub, false)
	}
}
