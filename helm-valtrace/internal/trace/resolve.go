package trace

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/shared/diag"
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

// standing is an entry as it stands at one path of the result.
type standing struct {
	entry
	via diag.Via
	// rank orders the losers, smallest first. The winner is never chosen by it.
	rank [3]int
}

// stand works out how an entry reached a path. scope is the length of the path of the innermost subchart on it.
func (r *resolver) stand(e entry, at values.Path, scope int) standing {
	depth := 0
	for _, mount := range r.mounts[e.chart] {
		if depth = len(mount); e.chart == userLayers {
			depth = -1
		}
		home, tail := mount.Child(e.home...), at[scope:]
		if slices.Equal(home, at) {
			return standing{entry: e, rank: [3]int{0, scope, depth}}
		}
		// The global of an outer chart beats any value that is scoped to an inner one.
		if outer := len(home) - len(tail); outer >= 0 && len(tail) > 0 && tail[0] == "global" && slices.Equal(home[outer:], tail) && at.HasPrefix(home[:outer]) {
			return standing{entry: e, via: diag.ViaGlobal, rank: [3]int{0, outer, depth}}
		}
	}
	return standing{entry: e, via: diag.ViaImport, rank: [3]int{1, 0, depth}}
}

// travelled returns a node, followed by those that it had already replaced, all marked with how they travelled.
func travelled(node *values.Node, via diag.Via) []*values.Node {
	nodes := slices.Concat([]*values.Node{node}, node.Replaced)
	for i, node := range nodes {
		copied := *node
		copied.Origin.Via, copied.Replaced = cmp.Or(via, node.Origin.Via), nil
		nodes[i] = &copied
	}
	return nodes
}

// contest makes the node for a winner, over the values that the parts of its parent have under the same name.
func contest(winner *values.Node, via diag.Via, parts []standing, name string) *values.Node {
	nodes := travelled(winner, via)
	for _, part := range parts {
		if rival := part.node.Fields[name]; rival != nil && rival != winner {
			nodes = append(nodes, travelled(rival, part.via)...)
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
	var parts []standing
	for _, part := range r.table.parts(tokens) {
		parts = append(parts, r.stand(part, at, scope))
	}
	slices.SortFunc(parts, func(a, b standing) int {
		return cmp.Or(slices.Compare(a.rank[:], b.rank[:]), cmp.Compare(a.chart, b.chart), slices.Compare(a.home, b.home))
	})

	node := &values.Node{Kind: values.Map, Origin: diag.Origin{Kind: diag.Default}, Fields: make(map[string]*values.Node, len(actual))}
	if tokens == nil {
		node.Origin.Kind = diag.Unknown
	}
	for _, part := range slices.Backward(parts) {
		source := travelled(part.node, part.via)[0]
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
				r.trace.Nulls = append(r.trace.Nulls, Null{Path: at.Child(name), Node: contest(field, part.via, parts, name)})
			}
		}
	}
	return node
}

// field resolves the value at the end of a path, in a map of the given parts.
func (r *resolver) field(value any, tokens map[string]any, parts []standing, at values.Path, scope int) *values.Node {
	name := at[len(at)-1]
	switch value := value.(type) {
	case map[string]any:
		below, _ := tokens[name].(map[string]any)
		node := r.branch(value, below, at, scope)
		for _, loser := range contest(node, "", parts, name).Replaced {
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
				return contest(null, part.via, parts, name)
			}
		}
		if null, ok := r.table.strayNull(tokens, name); ok {
			return contest(null.node, diag.ViaImport, parts, name)
		}
	default:
		if winner, ok := r.table.winner(tokens, name); ok && values.Equal(winner.node.Plain(), value) {
			return contest(winner.node, r.stand(winner, at, scope).via, parts, name)
		}
	}
	return values.FromPlain(value, diag.Origin{Kind: diag.Unknown})
}

// recordWiped notes the keys that a null on a subchart's name removed. The subchart's own defaults come back, so the map stays.
func (r *resolver) recordWiped(result *values.Node, parts []standing, at values.Path) {
	var null *values.Node
	seen := map[string]bool{}
	for _, part := range parts {
		switch rival := part.node.Fields[at[len(at)-1]]; {
		case rival == nil:
		case null == nil && rival.Kind != values.Null:
			return
		case null == nil:
			null = rival
		default:
			rival.Walk(func(path values.Path, lost *values.Node) bool {
				if result.Find(path...) != nil {
					return true
				}
				if lost.Kind != values.Null && !seen[path.String()] {
					seen[path.String()] = true
					deleter := travelled(null, "")[0]
					deleter.Replaced = travelled(lost, part.via)
					r.trace.Nulls = append(r.trace.Nulls, Null{Path: at.Child(path...), Node: deleter})
				}
				return false
			})
		}
	}
}
