package provenance

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/values"
)

// token stands for a scalar or a list: Helm's merge only asks "map, null or other?". It is an index into the table.
type token int

// The copy gains keys of its own, which start with a byte that is not UTF-8, so no parsed key can equal them.
const (
	// Each map gets a marker. A merged map then holds the markers of all its parts, which tell what lost,
	// and where nulls and empty maps came from.
	markerPrefix = "\xffmap "
	// Helm can write a null into a map that it only reads, when two imports share it. This key, a null too, goes along.
	nullPrefix = "\xffnull "
	// A boolean that may switch a subchart has to stay one, so a twin key carries its token.
	twinPrefix = "\xfftwin "
)

// entry is one value of one input.
type entry struct {
	node *values.Node
	// chart is the Prefix of the chart that holds it, or userLayers.
	chart string
	// path is where that input has it.
	path values.Path
}

const userLayers = "\xffuser"

// table hands out tokens.
type table struct {
	entries  []entry
	switches map[string]bool
}

func newTable(chart *engine.Chart) *table {
	t := &table{switches: map[string]bool{}}
	for _, part := range chart.All() {
		for _, dependency := range part.Metadata.Dependencies {
			for _, path := range engine.Conditions(dependency) {
				t.switches[path[len(path)-1]] = true
			}
			for _, tag := range dependency.Tags {
				t.switches[tag] = true
			}
		}
	}
	return t
}

// inputs returns the chart and the user's values for the second run.
func (t *table) inputs(chart *Chart, user *values.Node) (*engine.Chart, map[string]any) {
	copied := chart.Map(func(original, copied *engine.Chart) {
		copied.Values = t.tree(entry{node: chart.Defaults[original.Prefix], chart: original.Prefix})
		copied.Templates, copied.Files = nil, nil
	})
	return copied, t.tree(entry{node: user, chart: userLayers})
}

func (t *table) add(e entry) token {
	t.entries = append(t.entries, e)
	return token(len(t.entries) - 1)
}

func (t *table) tree(parent entry) map[string]any {
	tree := make(map[string]any, len(parent.node.Fields)+1)
	marker := t.add(parent)
	tree[markerPrefix+strconv.Itoa(int(marker))] = marker
	for name, node := range parent.node.Fields {
		field := entry{node: node, chart: parent.chart, path: parent.path.Child(name)}
		var value, twin any
		switch node.Kind {
		case values.Null:
			tree[nullPrefix+strconv.Itoa(int(t.add(field)))] = nil
		case values.Map:
			value = t.tree(field)
			twin = map[string]any{}
		default:
			value = t.add(field)
			twin = value
		}
		if t.switches[name] {
			tree[twinPrefix+name] = twin
			if _, ok := node.Value.(bool); ok {
				value = node.Value
			}
		}
		tree[name] = value
	}
	return tree
}

// winner returns the entry whose token landed under a name.
func (t *table) winner(tokens map[string]any, name string) (entry, bool) {
	landed := tokens[name]
	if _, ok := landed.(bool); ok {
		landed = tokens[twinPrefix+name]
	}
	if i, ok := landed.(token); ok {
		return t.entries[i], true
	}
	return entry{}, false
}

// parts returns the maps that were merged into one.
func (t *table) parts(tokens map[string]any) []entry {
	var parts []entry
	for name, value := range tokens {
		if i, ok := value.(token); ok && strings.HasPrefix(name, markerPrefix) {
			parts = append(parts, t.entries[i])
		}
	}
	return parts
}

// strayNull returns the null that reached a map without the map that it was written in.
func (t *table) strayNull(tokens map[string]any, name string) (entry, bool) {
	for _, key := range slices.Sorted(maps.Keys(tokens)) {
		if number, ok := strings.CutPrefix(key, nullPrefix); ok {
			i, _ := strconv.Atoi(number) // we wrote it
			if null := t.entries[i]; null.path[len(null.path)-1] == name {
				return null, true
			}
		}
	}
	return entry{}, false
}
