package engine

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"text/template"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
)

type helm4 struct{}

func (helm4) Major() int     { return 4 }
func (helm4) Module() string { return "helm.sh/helm/v4" }

func (helm4) Parse(data []byte) (map[string]any, error) {
	return loader.LoadValues(bytes.NewReader(data))
}

func (helm4) documents(file source.Span) []source.Span {
	var parts []source.Span
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(append(slices.Clip(file.Data), '\n'))))
	for {
		data, err := reader.Read()
		if err != nil {
			return parts
		}
		file.Data = data
		parts = append(parts, file)
		if !file.Fixed {
			file.Origin.Line += bytes.Count(data, []byte("\n")) + 1 // and the separator
		}
	}
}

func (h helm4) load(files []*File) (*Chart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, Data: file.Data}
	}
	return h.loaded(loader.LoadFiles(buffered))
}

func (h helm4) unpack(archive io.Reader) (*Chart, error) {
	return h.loaded(loader.LoadArchive(archive))
}

func (helm4) loaded(chart *chartv2.Chart, err error) (*Chart, error) {
	if chart == nil {
		return nil, err
	}
	return FromSDK(chart), err
}

// FromSDK takes over a chart from the Helm 4 SDK, which also reads the releases of both majors.
func FromSDK(from *chartv2.Chart) *Chart {
	return &Chart{Metadata: from.Metadata, Lock: from.Lock, Values: from.Values, Schema: from.Schema,
		Templates: from.Templates, Files: from.Files, Raw: from.Raw, Subcharts: lists.Map(from.Dependencies(), FromSDK)}
}

// build makes a chart for the SDK. Its copies share Raw, which is how they are traced back.
func (h helm4) build(from *Chart, index map[*File]*Chart) *chartv2.Chart {
	tag := &File{}
	index[tag] = from
	chart := &chartv2.Chart{Metadata: CopyMetadata(from.Metadata), Values: from.Values,
		Templates: from.Templates, Files: from.Files, Raw: []*File{tag}}
	for _, sub := range from.Subcharts {
		chart.AddDependency(h.build(sub, index))
	}
	return chart
}

func (h helm4) mounts(chart *chartv2.Chart, index map[*File]*Chart) []Mount {
	var mounts []Mount
	for _, sub := range chart.Dependencies() {
		mounts = append(mounts, Mount{
			Name:       sub.Name(),
			Chart:      index[sub.Raw[0]],
			Mounts:     h.mounts(sub, index),
			metadata:   sub.Metadata,
			parentPath: sub.Parent().ChartFullPath(),
		})
	}
	return mounts
}

func (h helm4) computeValues(from *Chart, user map[string]any) (*Result, error) {
	index := map[*File]*Chart{}
	chart := h.build(from, index)
	if err := chartutil.ProcessDependencies(chart, user); err != nil {
		return nil, err
	}
	tree, err := commonutil.CoalesceValues(chart, user)
	return &Result{Values: tree, Mounts: h.mounts(chart, index), metadata: chart.Metadata}, err
}

func (h helm4) coalesceValues(from *Chart, user map[string]any) (map[string]any, error) {
	return commonutil.CoalesceValues(h.build(from, map[*File]*Chart{}), user)
}

func (helm4) coalesceTables(strong, weak table) table { return commonutil.CoalesceTables(strong, weak) }

// templateByHelm4 serves Helm 3 too where there is a cluster, because only this engine lets lookup be replaced.
func (r renderer) templateByHelm4(result *Result) ([]Manifest, error) {
	funcs := template.FuncMap{}
	if r.options.Cluster != nil {
		funcs["lookup"] = r.options.Cluster.Lookup
	}
	files, err := r.byHelm(result, funcs)
	if err != nil {
		return nil, err
	}
	return r.engine.manifestsOf(files)
}

// manifestsOf cuts the output of the templates into documents, in Helm's order.
func (e Engine) manifestsOf(files map[string]string) ([]Manifest, error) {
	hooks, sorted, err := releaseutil.SortManifests(withoutNotes(files), nil, releaseutil.InstallOrder)
	var manifests []Manifest
	for _, one := range sorted {
		manifests = append(manifests, Manifest{File: one.Name, Text: one.Content})
	}
	trimLast(manifests)
	for _, hook := range hooks {
		manifests = append(manifests, Manifest{File: hook.Path, Text: hook.Manifest})
	}
	if e.trimsDocuments {
		for i := range manifests {
			manifests[i].Text = strings.TrimSpace(manifests[i].Text)
		}
	}
	return manifests, err
}
