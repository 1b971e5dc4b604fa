package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	templates "helm.sh/helm/v4/pkg/engine"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/diag"
)

// Manifest is one YAML document, and the template that made it.
type Manifest struct{ File, Text string }

// RenderOptions are the flags of helm template that templates can see.
type RenderOptions struct {
	Name, Namespace, KubeVersion string
	APIVersions                  []string
	// Lenient lets a pinned render go on past fail and required, with a stand-in for the value that is missing.
	Lenient bool

	// Revision is that of the release. Above 1 it is an upgrade.
	Revision int
	// Cluster is nil for helm template.
	Cluster Cluster

	// installed, if set, answers lookup in place of the Cluster.
	installed replay.Cluster
}

// Key tells apart the options of helm template, whether lenient or not. It is "" for those that have a cluster.
func (o RenderOptions) Key() string {
	if o.Cluster != nil || o.installed != nil {
		return ""
	}
	return fmt.Sprintf("%q %q %d", []string{o.Name, o.Namespace, o.KubeVersion}, o.APIVersions, o.Revision)
}

// Admits reports whether a chart takes the version of Kubernetes that it would be rendered for.
func (e Engine) Admits(chart *Chart, options RenderOptions) bool {
	_, err := newRenderer(e, chart, options).capabilities()
	return err == nil
}

// Cluster is what templates see when Helm installs or upgrades a release.
type Cluster interface {
	replay.Cluster
	// APIVersions take the place of those that Helm assumes.
	APIVersions() []string
}

func checkKubeVersion(chart *Chart, version string) error {
	if wanted := chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version) {
		const message = "the chart needs Kubernetes %s, and is rendered for %s"
		return diag.Errorf(chart.Origin("Chart.yaml"), message, wanted, version).
			Fix("give your cluster's version with --kube-version")
	}
	return nil
}

// renderer is all that a render needs but the user's values.
type renderer struct {
	engine  Engine
	chart   *Chart
	options RenderOptions
	cache   *replay.Cache
	// secretsOnly saves parsing the templates that no Secret needs.
	secretsOnly bool
	// own, if set, returns the error of a quick render that has been made of the same values.
	own func() error
}

func newRenderer(e Engine, chart *Chart, options RenderOptions) renderer {
	cache := cmp.Or(chart.cache, &replay.Cache{}).Without(e.lacks)
	return renderer{engine: e, chart: chart, options: options, cache: cache}
}

// firstTemplate lies so deep that Helm runs it before all of a chart's own.
var firstTemplate = "templates/" + strings.Repeat("z/", 200) + "first"

// byHelm gives computed values to Helm 4's template engine, which is made to act as the renderer's Helm does.
func (r renderer) byHelm(result *Result, funcs template.FuncMap) (map[string]string, error) {
	top, err := r.topValues(result)
	if err != nil {
		return nil, err
	}
	root := result.root(r.chart)
	chart := mounted(root)
	if err := cmp.Or(r.cache.Undefined(chart), r.checkRecursion(result)); err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(r.engine.lacks) { // for the arguments of tpl
		funcs[name] = func(...any) (string, error) { return "", fmt.Errorf("function %q not defined", name) }
	}
	if r.engine.Major() == 3 {
		chart.Templates = append(slices.Clip(chart.Templates), &File{Name: firstTemplate, Data: []byte("{{ _first . }}")})
		funcs["_first"] = func(dot common.Values) string {
			useChartStructs(dot, root, true)
			return ""
		}
	}
	files, err := templates.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), chart, top)
	delete(files, path.Join(chart.Name(), firstTemplate))
	return files, err
}

func (r renderer) capabilities() (*common.Capabilities, error) {
	d := r.engine.dialect
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.HelmVersion.Version = d.version
	capabilities.HelmVersion.KubeClientVersion = strings.TrimSuffix(d.kubeVersion(""), ".0")
	capabilities.APIVersions = append(d.apiVersions(capabilities.APIVersions), r.options.APIVersions...)
	if r.options.Cluster != nil {
		capabilities.APIVersions = r.options.Cluster.APIVersions()
	}
	version, err := common.ParseKubeVersion(d.kubeVersion(r.options.KubeVersion))
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot read --kube-version: %v", err).Fix("write it as 1.34.0")
	}
	// A cluster's own version reaches the templates as it is.
	if padded, err := semver.NewVersion(version.Version); d.padsKubeVersion && err == nil {
		version.Version = "v" + padded.String()
	} else if d.shortensKubeVersion && r.options.Cluster == nil {
		version.Version = version.String()
	}
	capabilities.KubeVersion = *version
	if d.padsKubeVersion {
		return capabilities, checkKubeVersion(r.chart, version.Version)
	}
	return capabilities, checkKubeVersion(r.chart, version.String())
}

// topValues returns what Helm hands to its template engine: the values, the release and the capabilities.
func (r renderer) topValues(result *Result) (common.Values, error) {
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	options := r.options
	release := common.ReleaseOptions{Name: options.Name, Namespace: options.Namespace, Revision: 1, IsInstall: true}
	if options.Revision > 1 {
		release.Revision, release.IsInstall, release.IsUpgrade = options.Revision, false, true
	}
	// The values are computed already, so Helm gets a chart without any.
	bare := &chartv2.Chart{Metadata: result.metadata}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(bare, nil, release, capabilities, true)
	if err != nil {
		return nil, err
	}
	top["Values"] = common.Values(result.Values)
	if r.engine.Major() == 3 {
		top["Capabilities"] = capabilitiesOfHelm3(capabilities)
	}
	return top, nil
}

func (r *Result) root(from *Chart) Mount {
	return Mount{Chart: from, Mounts: r.Mounts, metadata: r.metadata}
}

// mounted returns the chart with the subcharts that are on.
func mounted(mount Mount) *chartv2.Chart {
	chart := &chartv2.Chart{Metadata: mount.metadata, Templates: mount.Chart.Templates, Files: mount.Chart.Files}
	for _, sub := range mount.Mounts {
		chart.AddDependency(mounted(sub))
	}
	return chart
}

// IsNotes reports whether a rendered file is text for the user, and not manifests.
func IsNotes(file string) bool { return strings.HasSuffix(file, "NOTES.txt") }

func withoutNotes(files map[string]string) map[string]string {
	maps.DeleteFunc(files, func(name, _ string) bool { return IsNotes(name) })
	return files
}

// trimLast does what helm template does to the text before the hooks.
func trimLast(manifests []Manifest) {
	if last := len(manifests) - 1; last >= 0 {
		manifests[last].Text = strings.TrimRight(manifests[last].Text, " \t\r\n")
	}
}
