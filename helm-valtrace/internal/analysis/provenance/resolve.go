package provenance

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// resolver lays the two runs side by side, and builds the traced tree.
type resolver struct {
	trace *Trace
	table *table
	// mounts holds the paths at which each input stands. Aliases can give a chart several.
	mounts map[string][]values.Path
	// scopes holds the keys of the subcharts that are on.
	scopes map[string]bool
}

func newResolver(t *Trace, table *table, mounts []engine.Mount) *resolver {
	r := &resolver{trace: t, table: table, scopes: map[string]bool{},
		mounts: map[string][]values.Path{userLayers: {nil}, t.Chart.Prefix: {nil}}}
	r.mount(nil, mounts)
	return r
}

func (r *resolver) mount(parent values.Path, mounts []engine.Mount) {
	for _, mount := range mounts {
		path := parent.Child(mount.Name)
		r.mounts[mount.Chart.Prefix] = append(r.mounts[mount.Chart.Prefix], path)
		r.scopes[path.String()] = true
		r.mount(path, mount.Mounts)
	}
}

// candidate is a value of one input that has reached a path of the result.
type candidate struct {
	entry
	via        diag.Via
	precedence precedence
}

// precedence orders the overridden values for display. The winner is never chosen by it: Helm has done that.
type precedence struct {
	// imported values lose to all others.
	imported bool
	// scope is the depth of the chart that the value was written for. An outer chart's global beats an inner one's.
	scope int
	// depth is that of the chart whose values.yaml holds the value, or -1 for the user's layers.
	depth int
}

// compare puts the stronger one first.
func (p precedence) compare(other precedence) int {
	switch {
	case p.imported == other.imported:
		return cmp.Or(cmp.Compare(p.scope, other.scope), cmp.Compare(p.depth, other.depth))
	case p.imported:
		return 1
	}
	return -1
}

// candidateAt works out how an entry reached a path. scope is the depth of the innermost subchart on that path.
func (r *resolver) candidateAt(e entry, at values.Path, scope int) candidate {
	depth := 0
	for _, mount := range r.mounts[e.chart] {
		depth = len(mount)
		if e.chart == userLayers {
			depth = -1
		}
		written := mount.Child(e.path...)
		if slices.Equal(written, at) {
			return candidate{entry: e, precedence: precedence{scope: scope, depth: depth}}
		}
		inChart := at[scope:]
		outer := len(written) - len(inChart)
		isGlobal := len(inChart) > 0 && inChart[0] == "global"
		if isGlobal && outer >= 0 && slices.Equal(written[outer:], inChart) && at.HasPrefix(written[:outer]) {
			return candidate{entry: e, via: diag.ViaGlobal, precedence: precedence{scope: outer, depth: depth}}
		}
	}
	return candidate{entry: e, via: diag.ViaImport, precedence: precedence{imported: true, depth: depth}}
}

// overrideChain copies a node and those that it had already replaced, and marks how they reached their path.
func overrideChain(node *values.Node, via diag.Via) []*values.Node {
	nodes := slices.Concat([]*values.Node{node}, node.Replaced)
	for i, node := range nodes {
		copied := *node
		copied.Origin.Via = cmp.Or(via, node.Origin.Via)
		copied.Replaced = nil
		nodes[i] = &copied
	}
	return nodes
}

// withOverridden copies a winner, and lists under it what the other maps that were merged have for its name.
func withOverridden(winner *values.Node, via diag.Via, parts []candidate, name string) *values.Node {
	nodes := overrideChain(winner, via)
	for _, part := range parts {
		if other := part.node.Fields[name]; other != nil && other != winner {
			nodes = append(nodes, overrideChain(other, part.via)...)
		}
	}
	nodes[0].Replaced = nodes[1:]
	return nodes[0]
}

// branch resolves a map.
func (r *resolver) branch(actual, tokens map[string]any, at values.Path, scope int) *values.Node {
	if len(at) == scope+1 && r.scopes[at.String()] {
		scope++
	}
	parts := lists.Map(r.table.parts(tokens), func(part entry) candidate { return r.candidateAt(part, at, scope) })
	slices.SortFunc(parts, func(a, b candidate) int {
		return cmp.Or(a.precedence.compare(b.precedence), cmp.Compare(a.chart, b.chart), slices.Compare(a.path, b.path))
	})

	node := &values.Node{Kind: values.Map, Origin: diag.Origin{Kind: diag.Default}}
	node.Fields = make(map[string]*values.Node, len(actual))
	if tokens == nil {
		node.Origin.Kind = diag.Unknown
	}
	for _, part := range slices.Backward(parts) {
		source := overrideChain(part.node, part.via)[0]
		node.Origin, node.ValueAt = source.Origin, source.ValueAt
		r.trace.merged[node] = slices.Insert(r.trace.merged[node], 0, source)
	}
	for name, value := range actual {
		node.Fields[name] = r.field(value, tokens, parts, at.Child(name), scope)
	}
	removed := map[string]bool{}
	for _, part := range parts {
		for name, field := range part.node.Fields {
			if field.Kind == values.Null && node.Fields[name] == nil && !removed[name] {
				removed[name] = true
				null := Null{Path: at.Child(name), Node: withOverridden(field, part.via, parts, name)}
				r.trace.Nulls = append(r.trace.Nulls, null)
			}
		}
	}
	return node
}

// field resolves the value at the end of a path, in a map of the given parts.
func (r *resolver) field(value any, tokens map[string]any, parts []candidate, at values.Path, scope int) *values.Node {
	name := at[len(at)-1]
	switch value := value.(type) {
	case map[string]any:
		below, _ := tokens[name].(map[string]any)
		node := r.branch(value, below, at, scope)
		for _, loser := range withOverridden(node, "", parts, name).Replaced {
			if loser.Kind != values.Map || node.IsLeaf() && loser.IsLeaf() && loser.Origin != node.Origin {
				node.Replaced = append(node.Replaced, loser)
			}
		}
		if len(at) == scope+1 && r.scopes[at.String()] {
			r.recordWiped(node, parts, at)
		}
		return node
	case nil:
		for _, part := range parts {
			if null := part.node.Fields[name]; null != nil && null.Kind == values.Null {
				return withOverridden(null, part.via, parts, name)
			}
		}
		if null, ok := r.table.strayNull(tokens, name); ok {
			return withOverridden(null.node, diag.ViaImport, parts, name)
		}
	default:
		if winner, ok := r.table.winner(tokens, name); ok && values.Equal(winner.node.Plain(), value) {
			return withOverridden(winner.node, r.candidateAt(winner, at, scope).via, parts, name)
		}
	}
	return values.FromPlain(value, diag.Origin{Kind: diag.Unknown})
}

// recordWiped notes the keys that a null on a subchart's name removed.
// The subchart's own defaults come back, so the map stays.
func (r *resolver) recordWiped(result *values.Node, parts []candidate, at values.Path) {
	var null *values.Node
	seen := map[string]bool{}
	for _, part := range parts {
		switch other := part.node.Fields[at[len(at)-1]]; {
		case other == nil:
		case null == nil && other.Kind != values.Null:
			return
		case null == nil:
			null = other
		default:
			other.Walk(func(path values.Path, lost *values.Node) bool {
				if result.Find(path...) != nil {
					return true
				}
				if lost.Kind != values.Null && !seen[path.String()] {
					seen[path.String()] = true
					deleter := overrideChain(null, "")[0]
					deleter.Replaced = overrideChain(lost, part.via)
					r.trace.Nulls = append(r.trace.Nulls, Null{Path: at.Child(path...), Node: deleter})
				}
				return false
			})
		}
	}
}
