package flux

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

func (r *release) chart() (target.Chart, error) {
	if spec := r.object.Find("spec", "chart", "spec"); spec.TextAt("chart") != "" {
		return r.chartFrom(r.object, spec)
	}
	ref := r.object.Find("spec", "chartRef")
	if ref.TextAt("name") == "" {
		return target.Chart{}, diag.Errorf(r.object.Origin, "this HelmRelease names no chart").
			Under(ruleCannotDeploy, "").
			Fix("give it spec.chart or spec.chartRef")
	}
	source := r.use(r.source(r.object, ref))
	switch {
	case source == nil:
		return r.unknownChart(ref, nil, ref.TextAt("name")), nil
	case source.err != nil:
		return target.Chart{}, source.err
	}
	r.add(source.build.variables.review(source.written, source.Node))
	switch source.kind() {
	case kindChart:
		return r.chartFrom(source, cmp.Or(source.Find("spec"), source.Node))
	case kindOCI:
		return imageChart(source), nil
	}
	if name, isOwn := r.locate(r.object, ref, "."); isOwn {
		chart := target.Chart{Reference: name, Local: true, Origin: ref.Origin}
		r.pins = r.pinsOf(r.object, ref)
		err := r.artifactOf(r.object, ref).trim(&chart)
		return chart, err
	}
	return r.unknownChart(ref, source, ref.TextAt("name")), nil
}

// unknownChart is one that only --charts can give. A Helm repository of its source's name may hold another chart.
func (r *release) unknownChart(ref *values.Node, source *object, name string) target.Chart {
	from := ref.TextAt("kind") + " " + ref.TextAt("name")
	chart := target.Chart{
		Reference: path.Base(ref.TextAt("name")) + "/" + path.Base(name),
		Origin:    cmp.Or(ref, r.object.Node).Origin,
	}
	why := from + ", which is not in the repository"
	if source != nil {
		why = from + ", which is not this repository"
		if url := source.TextAt("spec", "url"); url != "" {
			why += " but " + provider.RepositoryName(url)
		}
		pin := source.Find("spec", "ref")
		chart.Version = cmp.Or(pin.TextAt("commit"), pin.TextAt("digest"), pin.TextAt("semver"), pin.TextAt("tag"))
		chart.VersionField = cmp.Or(pin.Find("commit"), pin.Find("digest"), pin.Find("semver"), pin.Find("tag"))
		if name := cmp.Or(pin.Find("name"), pin.Find("branch")); name != nil && chart.Version == "" {
			// No version tells this move from the same chart.
			gap := target.Gap{App: nameOf(r.object.Node), Declared: name, OnlyEdits: true}
			gap.Reason = "its chart comes from another revision of " + from
			r.Leave(gap)
		}
	}
	chart.Unreachable = "it comes from " + why
	r.notes = append(r.notes, fmt.Sprintf("The chart comes from %s; give it with --charts.", why))
	return chart
}

// imageChart follows an OCIRepository's ref: a digest beats a range, a range beats a tag, and the default is latest.
func imageChart(source *object) target.Chart {
	ref := source.Find("spec", "ref")
	chart := target.Chart{
		Reference: source.TextAt("spec", "url"),
		Tags:      target.Tags{Reader: target.FluxTags, Insecure: isTrue(source.Node, "spec", "insecure")},
		Origin:    originOf(source.Node, "spec", "url"),
	}
	chart.VersionField = cmp.Or(ref.Find("digest"), ref.Find("semver"), ref.Find("tag"))
	if source.TextAt("spec", "layerSelector", "mediaType") == chartLayer {
		chart.Tags.Reader = target.FluxChartTags
	}
	// An image's tag cannot hold a plus, so Helm writes it as an underscore.
	switch version := strings.ReplaceAll(ref.TextAt("tag"), "_", "+"); {
	case ref.TextAt("digest") != "":
		chart.Reference += "@" + ref.TextAt("digest")
	case ref.TextAt("semver") != "":
		chart.Version, chart.Tags.Filter = target.AsRange(ref.TextAt("semver")), ref.TextAt("semverFilter")
		if target.IsVersion(chart.Version) {
			chart.Version = "=" + chart.Version // as a range, it also finds the tag with a v
		}
	case target.IsVersion(version):
		chart.Version = version
	default:
		chart.Reference += ":" + cmp.Or(ref.TextAt("tag"), "latest")
	}
	return chart
}

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// chartFrom reads the spec of a HelmChart, which a HelmRelease may hold inline.
func (r *release) chartFrom(owner *object, spec *values.Node) (target.Chart, error) {
	name, ref := spec.TextAt("chart"), spec.Find("sourceRef")
	source := r.use(r.source(owner, ref))
	var chart target.Chart
	switch located, isOwn := r.locate(owner, ref, name); {
	case ref.TextAt("kind") != kindHelm && isOwn:
		chart, r.pins = target.Chart{Reference: located, Local: true}, r.pinsOf(owner, ref)
	case ref.TextAt("kind") != kindHelm || source == nil:
		chart = r.unknownChart(ref, source, name)
	case strings.HasPrefix(source.TextAt("spec", "url"), "oci://"):
		chart.Reference = strings.TrimSuffix(source.TextAt("spec", "url"), "/") + "/" + name
		chart.Tags.Insecure = isTrue(source.Node, "spec", "insecure")
	default:
		chart = target.Chart{Reference: name, RepoURL: source.TextAt("spec", "url")}
	}
	if source != nil && ref.TextAt("kind") == kindHelm {
		r.add(source.build.variables.review(source.written, source.Node))
	}
	if ref.TextAt("kind") == kindHelm && spec.TextAt("version") != "*" {
		chart.Version, chart.VersionField = spec.TextAt("version"), spec.Find("version")
		if strings.HasPrefix(chart.Reference, "oci://") {
			chart.Version = target.AsRange(chart.Version)
		}
	}
	chart.Origin = originOf(spec, "chart")
	if chart.Local {
		if err := r.artifactOf(owner, ref).trim(&chart); err != nil {
			return chart, err
		}
	}
	r.addValuesFiles(&chart, owner, spec)
	return chart, nil
}

func (r *release) addValuesFiles(chart *target.Chart, owner *object, spec *values.Node) {
	name, ref := spec.TextAt("chart"), spec.Find("sourceRef")
	files := spec.ItemsAt("valuesFiles")
	if older := spec.Find("valuesFile"); older != nil {
		files = slices.Concat([]*values.Node{older}, files)
	}
	for _, item := range files {
		layer := target.Layer{Kind: diag.File, Origin: item.Origin, Optional: isTrue(spec, "ignoreMissingValuesFiles")}
		switch {
		case chart.Local:
			layer.Name, _ = r.locate(owner, ref, item.Text)
			a := r.artifactOf(owner, ref)
			if _, by := a.decide(layer.Name, false); by.Source != "" {
				chart.Rules[layer.Name] = by
			}
			if !r.checkValuesFile(&layer, a) {
				continue
			}
		case ref.TextAt("kind") == kindHelm:
			layer.Name, layer.ChartFile = inSource(item.Text), inSource(item.Text)
			const fix = "put its values into the HelmRelease, or into valuesFrom"
			r.findings.Add(provider.ValuesFileInChart(r.Workspace, item, fix))
		default:
			layer.Name = inSource(item.Text)
			if inChart, isInside := strings.CutPrefix(layer.Name, inSource(name)+"/"); isInside {
				layer.ChartFile = inChart
			} else {
				layer.Unreadable = "it is in another repository"
			}
		}
		chart.Defaults = append(chart.Defaults, layer)
	}
}

// checkValuesFile completes the layer of a file in this repository, and reports whether Flux would count it.
func (r *release) checkValuesFile(layer *target.Layer, a *artifact) bool {
	if err := r.Workspace.Check(layer.Name); err != nil || a.Exists(layer.Name) {
		layer.File = layer.Name // whoever reads a path that leads out refuses it
		return true
	}
	if layer.Optional {
		return false
	}
	layer.Unreadable = "the file is missing, so Flux cannot build the chart"
	if a.lacks(layer.Name) {
		r.findings.Add(a.missing(layer.Name, layer.Origin))
		return true
	}
	r.findings.Add(diag.Warnf(layer.Origin, "there is no file %s, so Flux cannot build the chart", layer.Name).
		Under(ruleMissingFile, "").
		Fix("write the path from the repository's root, or set ignoreMissingValuesFiles"))
	return true
}
