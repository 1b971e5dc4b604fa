package kustomize

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// chartPlugin is the built-in generator that runs Helm.
const chartPlugin = "HelmChartInflationGenerator"

// Chart is an entry of helmCharts, in the namespace that it inherits, or a configuration of the same generator.
type Chart struct {
	types.HelmChart
	// Dir is the kustomization's folder, and Home the folder in it that holds charts.
	Dir, Home string
	// Entry is the chart's item in the kustomization, and Inline the values that stand in it.
	Entry, Inline *values.Node
}

// Rendered is a document that another tool has made, and that a build takes for a resource.
type Rendered struct {
	Text string
	// Origin stands for all of the text, whose lines count from 1.
	Origin diag.Origin
	// Traced is the object that Text spells, if an earlier build has made it.
	Traced Object
}

// AsInput returns an object as a resource of another build, in which it keeps its lines.
func (o Object) AsInput() *Rendered {
	data, _ := yaml.Marshal(o.Tree()) // it has come from YAML
	return &Rendered{Text: string(data), Origin: o.Origin, Traced: o}
}

// Inline returns a document as the text of an inline patch or plugin, for an Overlay. Its parts keep their lines.
func Inline(document *values.Node) *values.Node {
	data, _ := yaml.Marshal(document.Plain()) // it has come from YAML
	text := textAt(string(data), document)
	text.Items = []*values.Node{document}
	return text
}

// takeCharts takes the helmCharts out of the kustomization, because kustomize would run Helm for them.
// It returns their indices in the result.
func (f *folder) takeCharts() (taken []int) {
	older, globals := types.SplitHelmParameters(f.spec.HelmChartInflationGenerator)
	home := cmp.Or(f.spec.HelmGlobals, &globals).ChartHome
	take := func(charts []types.HelmChart, field, inline string) {
		for i, chart := range charts {
			for above := f; above != nil; above = above.parent {
				chart.Namespace = cmp.Or(chart.Namespace, above.spec.Namespace)
			}
			item := f.item(field, i)
			taken = append(taken, f.addChart(Chart{chart, f.dir, home, item, item.Find(inline)}))
		}
	}
	take(f.spec.HelmCharts, "helmCharts", "valuesInline")
	take(older, "helmChartInflationGenerator", "valuesLocal")
	f.spec.HelmCharts, f.spec.HelmChartInflationGenerator, f.spec.HelmGlobals = nil, nil, nil
	return taken
}

// withoutCharts leaves the fields of a kustomization that act on objects.
func withoutCharts(node *values.Node) *values.Node {
	return node.WithField("helmCharts", nil).WithField("helmChartInflationGenerator", nil).WithField("helmGlobals", nil)
}

func isChartPlugin(config *values.Node) bool {
	return config.TextAt("apiVersion") == "builtin" && config.TextAt("kind") == chartPlugin
}

// takeChartPlugin is takeCharts for a generator's configuration, which inherits no namespace.
func (f *folder) takeChartPlugin(config *values.Node) {
	var spec struct {
		types.HelmGlobals
		types.HelmChart
	}
	data, err := json.Marshal(config.Plain())
	if err != nil || yaml.Unmarshal(data, &spec) != nil { // its error may quote a value
		f.problems.Add(refusal(config.Origin, "kustomize cannot read this %s", chartPlugin))
		return
	}
	f.inflate(f.addChart(Chart{spec.HelmChart, f.dir, spec.ChartHome, config, config.Find("valuesInline")}))
}

// addChart returns -1 for a chart that is refused.
func (f *folder) addChart(chart Chart) (index int) {
	chart.Home = cmp.Or(chart.Home, types.HelmDefaultHome)
	paths := []string{chart.Home, path.Join(chart.Home, chart.Name), chart.ValuesFile}
	if !f.staysInRepository(chart.Entry.Origin, append(paths, chart.AdditionalValuesFiles...)...) {
		return -1
	}
	f.result.Charts = append(f.result.Charts, chart)
	return len(f.result.Charts) - 1
}

// inflate adds the output of some charts, where the request has it.
func (f *folder) inflate(charts ...int) {
	for _, i := range charts {
		output, isSupplied := f.request.Charts[i]
		f.lacksObjects = f.lacksObjects || !isSupplied
		f.supply(output, true)
	}
}

// supply makes resources of rendered documents.
func (f *folder) supply(documents []*Rendered, isInflated bool) {
	for _, document := range documents {
		objects, err := document.objects()
		text := document.Text
		if err == nil && isInflated {
			text, err = markedAsHelms(text)
		}
		if err != nil {
			f.problems.Add(refusal(document.Origin, "kustomize cannot read this").
				Fix("it needs valid YAML, in which each object has a kind and a metadata.name"))
			continue
		}
		for _, o := range objects {
			o.From, o.isInflated = document, isInflated
			f.objects = append(f.objects, o)
		}
		f.spec.Resources = append(f.spec.Resources, f.standIns.add([]byte(text)))
	}
}

func (r *Rendered) objects() (objects []*object, err error) {
	if r.Traced.Node != nil {
		o := newObject(r.Traced.Node)
		o.removed = r.Traced.removed
		return []*object{o}, nil
	}
	roots, _, err := values.Parse(source.Span{Data: []byte(r.Text), Origin: r.Origin})
	objects = lists.Map(objectsAmong(roots), newObject)
	return objects, err
}

// markedAsHelms does what the generator does, so that a kustomization's namespace passes over the objects.
func markedAsHelms(text string) (string, error) {
	nodes, err := resource.NewFactory(nil).RNodesFromBytes([]byte(text))
	if err != nil {
		return "", err
	}
	for _, node := range nodes {
		if err := node.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return "", err
		}
	}
	return kio.StringAll(nodes)
}

// withoutIndices drops the entries of a kustomization's list that kustomize would stop at, since their object may
// belong to a chart that is left out.
func withoutIndices[Entry any](entries []Entry, dropped []int) (kept []Entry) {
	for i, entry := range entries {
		if !slices.Contains(dropped, i) {
			kept = append(kept, entry)
		}
	}
	return kept
}
