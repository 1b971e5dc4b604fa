// Package provenance finds the origin of every value that a chart's templates see.
//
// Helm's merge has many quirks, so this package does not follow its steps. The merge runs twice: on the real values,
// and on a copy that holds tokens in their place. Each token lands where its value did. Where the two runs disagree,
// the origin is unknown.
package provenance

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Chart is a chart whose defaults know their positions.
type Chart struct {
	*engine.Chart
	Engine engine.Engine
	// Defaults holds each chart's values.yaml by the chart's Prefix, which copies of a chart share.
	Defaults map[string]*values.Node
	// Findings are keys that are given twice in those files.
	Findings diag.List
}

// Place reads the positions of the defaults of a chart and its subcharts.
func Place(ctx context.Context, e engine.Engine, chart *engine.Chart, ahead engine.Ahead) (*Chart, error) {
	parts := chart.All()
	roots, findings := make([]*values.Node, len(parts)), make([]diag.List, len(parts))
	err := workers.Each(ctx, parts, func(i int, part *engine.Chart) { roots[i], findings[i] = ahead.Defaults(e, part) })
	if err != nil {
		return nil, err
	}
	placed := &Chart{Chart: chart, Engine: e, Defaults: map[string]*values.Node{}, Findings: slices.Concat(findings...)}
	for i, part := range parts {
		placed.Defaults[part.Prefix] = roots[i]
	}
	return placed, nil
}

// WithDefaults returns the chart with other values in place of its own values.yaml.
func (c *Chart) WithDefaults(defaults *values.Node) *Chart {
	changed, root := *c, *c.Chart
	root.Values = defaults.Tree()
	changed.Chart = &root
	changed.Defaults = maps.Clone(c.Defaults)
	changed.Defaults[root.Prefix] = defaults
	return &changed
}

// Trace is the values of one chart under one stack of layers.
type Trace struct {
	Chart *Chart
	User  *layer.Stack
	// Values is what the root chart's templates see. Root is the same, with origins and with the values that lost.
	Values map[string]any
	Root   *values.Node
	// Nulls are the keys that a null has removed, in order.
	Nulls []Null
	// Subcharts are in order, parents first, whether on or off.
	Subcharts []*Subchart
	// Computed is what Helm returned, which a render can start from.
	Computed *engine.Result

	merged  map[*values.Node][]*values.Node
	probers workers.Memo[string, map[bool]*engine.Prober]
}

// Null is a null that is not in the values, because it has removed its key.
type Null struct {
	Path values.Path
	Node *values.Node
}

// Run traces a chart's values.
func Run(ctx context.Context, chart *Chart, user *layer.Stack) (*Trace, error) {
	var result, tokenRun *engine.Result
	var err, tokenErr error
	table := newTable(chart.Chart)
	cancelled := workers.All(ctx,
		func() { result, err = chart.Engine.Compute(chart.Chart, user.Values) },
		func() { tokenRun, tokenErr = chart.Engine.Predict(table.inputs(chart, user.Root)) })
	if cancelled != nil {
		return nil, cancelled
	}
	if err != nil {
		return nil, explainRefusal(chart, user, err)
	}
	if tokenErr != nil {
		return nil, fmt.Errorf("tracing: %w", tokenErr)
	}
	t := &Trace{Chart: chart, User: user, Values: result.Values, Computed: result}
	t.merged = map[*values.Node][]*values.Node{}
	r := newResolver(t, table, result.Mounts)
	t.Root = r.branch(result.Values, tokenRun.Values, nil, 0)
	slices.SortFunc(t.Nulls, func(a, b Null) int { return slices.Compare(a.Path, b.Path) })
	t.Subcharts = subcharts(chart, user, result.Mounts)
	return t, nil
}

// Prober prepares to render these values, and variants of them. All who ask with the same options share the work.
func (t *Trace) Prober(options engine.RenderOptions) *engine.Prober {
	create := func(options engine.RenderOptions) *engine.Prober {
		return engine.ProberOf(t.Computed, t.Chart.Engine, t.Chart.Chart, t.User.Values, options)
	}
	if options.Key() == "" {
		return create(options)
	}
	byLeniency := t.probers.Get(options.Key(), func() map[bool]*engine.Prober {
		lenient := options
		lenient.Lenient = true
		prober := create(lenient)
		return map[bool]*engine.Prober{true: prober, false: prober.Strict()}
	})
	return byLeniency[options.Lenient]
}

// Merged returns the maps that went into a map of Root, strongest first. The user's layers count as one.
func (t *Trace) Merged(branch *values.Node) []*values.Node { return t.merged[branch] }

// Deleted lists the nulls that matter: the user's, and those of a chart that removed a value.
func (t *Trace) Deleted() []values.Key {
	keys := []values.Key{}
	for _, null := range t.Nulls {
		key := null.Node.AsKey(null.Path)
		if key.IsUser() || slices.ContainsFunc(key.Overrides, func(o values.Override) bool { return o.Value != nil }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Find returns the node at path, which for a removed key is its null, or nil.
func (t *Trace) Find(path values.Path) *values.Node {
	byPath := func(n Null, p values.Path) int { return slices.Compare(n.Path, p) }
	if i, ok := slices.BinarySearchFunc(t.Nulls, path, byPath); ok {
		return t.Nulls[i].Node
	}
	return t.Root.Find(path...)
}

// Cause returns the origin of the value at path or, if there is none, of what stands in its way.
func (t *Trace) Cause(path values.Path) diag.Origin {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if node := t.Find(path); node != nil {
			return node.Origin
		}
	}
	return t.Chart.Origin("values.yaml")
}

// explainRefusal places the one error of Helm's merge, whose own text quotes the value.
func explainRefusal(chart *Chart, user *layer.Stack, refusal error) error {
	var problems diag.List
	var visit func(parent *engine.Chart, layers []*values.Node)
	visit = func(parent *engine.Chart, layers []*values.Node) {
		layers = append(slices.Clip(layers), chart.Defaults[parent.Prefix])
		for _, slot := range slots(parent) {
			var below []*values.Node
			for _, from := range layers {
				if node := from.Find(slot.name); node != nil && node.Kind != values.Map {
					const message = "%s is a subchart, so Helm needs a map here, and this is %s"
					problems.Add(diag.Errorf(node.Origin, message, slot.name, node.Kind).
						Under("type-clash", slot.name).Fix("remove the key, or put the subchart's values under it"))
				} else if node != nil {
					below = append(below, node)
				}
			}
			if slot.chart != nil {
				visit(slot.chart, below)
			}
		}
	}
	visit(chart.Chart, []*values.Node{user.Root})
	if len(problems) > 0 {
		return problems
	}
	return diag.Errorf(chart.Origin("values.yaml"), "Helm cannot merge the values: %v", refusal).
		Fix("a subchart's key must hold a map")
}
