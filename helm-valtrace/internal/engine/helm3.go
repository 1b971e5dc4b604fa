package engine

import (
	"fmt"
	"io"
	"slices"

	chartv3 "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	templates "helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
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
	files := func(from []*chartv3.File) (to []*File) {
		for _, file := range from {
			to = append(to, &File{Name: file.Name, Data: file.Data})
		}
		return to
	}
	chart := &Chart{
		Metadata:  convert[Metadata](from.Metadata),
		Lock:      convert[chartv2.Lock](from.Lock),
		Values:    from.Values,
		Schema:    from.Schema,
		Templates: files(from.Templates),
		Files:     files(from.Files),
		Raw:       files(from.Raw),
	}
	// Helm looks into subcharts for "dependencies: []", and does not when there is no such key.
	if from.Metadata != nil && from.Metadata.Dependencies != nil && chart.Metadata.Dependencies == nil {
		chart.Metadata.Dependencies = []*Dependency{}
	}
	for _, sub := range from.Dependencies() {
		chart.Subcharts = append(chart.Subcharts, h.adopt(sub))
	}
	return chart
}

// build makes a chart for the SDK. Its copies share Raw, which is how they are traced back.
func (h helm3) build(from *Chart, index map[*chartv3.File]*Chart) *chartv3.Chart {
	files := func(from []*File) (to []*chartv3.File) {
		for _, file := range from {
			to = append(to, &chartv3.File{Name: file.Name, Data: file.Data})
		}
		return to
	}
	tag := &chartv3.File{}
	index[tag] = from
	chart := &chartv3.Chart{Metadata: convert[chartv3.Metadata](from.Metadata), Values: from.Values,
		Templates: files(from.Templates), Files: files(from.Files), Raw: []*chartv3.File{tag}}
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
			Name:     sub.Name(),
			Chart:    index[sub.Raw[0]],
			Mounts:   h.mounts(sub, index),
			metadata: convert[Metadata](sub.Metadata),
		})
	}
	return mounts
}

func (h helm3) Compute(from *Chart, user map[string]any) (*Result, error) {
	index := map[*chartv3.File]*Chart{}
	chart := h.build(from, index)
	if err := chartutil.ProcessDependenciesWithMerge(chart, user); err != nil {
		return nil, err
	}
	tree, err := chartutil.CoalesceValues(chart, user)
	return &Result{Values: tree, Mounts: h.mounts(chart, index), metadata: convert[Metadata](chart.Metadata)}, err
}

func (h helm3) Coalesce(from *Chart, user map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(h.build(from, map[*chartv3.File]*Chart{}), user)
}

func (helm3) Reuse(newer, older map[string]any) map[string]any {
	return chartutil.CoalesceTables(values.Clone(newer), values.Clone(older))
}

func (h helm3) Template(from *Chart, user map[string]any, options RenderOptions) ([]Manifest, error) {
	if options.Cluster != nil {
		return templateByHelm4(h, from, user, options)
	}
	chart := h.build(from, map[*chartv3.File]*Chart{})
	if err := chartutil.ProcessDependenciesWithMerge(chart, user); err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, options.APIVersions)
	version, err := chartutil.ParseKubeVersion(options.kubeVersion())
	if err != nil {
		return nil, err
	}
	capabilities.KubeVersion = *version
	if err := checkKubeVersion(from, version.String()); err != nil {
		return nil, err
	}
	release := chartutil.ReleaseOptions{Name: options.Name, Namespace: options.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(chart, user, release, capabilities, true)
	if err != nil {
		return nil, err
	}
	files, err := templates.Render(chart, top)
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
