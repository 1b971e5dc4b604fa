package provenance

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/values"
)

// Subchart is a subchart at one path. An alias can put the same chart at several.
type Subchart struct {
	Path  values.Path
	Chart *engine.Chart
	// Dependency is nil for a chart that merely lies in charts/.
	Dependency *engine.Dependency
	Enabled    bool
	// DecidedBy is the condition or tag that switched it on or off, if one did.
	DecidedBy *values.Key
	// Ignored are the conditions and tags that Helm passed over, because they are not booleans.
	Ignored []values.Key
}

// Switches lists the keys that can switch the subchart on or off.
func (s *Subchart) Switches() []values.Path {
	if s.Dependency == nil {
		return nil
	}
	var paths []values.Path
	for _, condition := range engine.Conditions(s.Dependency) {
		paths = append(paths, s.Path[:len(s.Path)-1].Child(condition...))
	}
	for _, tag := range s.Dependency.Tags {
		paths = append(paths, values.Path{"tags", tag})
	}
	return paths
}

// slot is a name under which a chart may have a subchart.
type slot struct {
	name       string
	chart      *engine.Chart
	dependency *engine.Dependency
}

// slots lists the subcharts in Helm's order: those that answer to no dependency, then the dependencies.
func slots(parent *engine.Chart) []slot {
	var loose, declared []slot
	for _, dependency := range parent.Metadata.Dependencies {
		declared = append(declared, slot{engine.KeyOf(dependency), parent.Resolve(dependency), dependency})
	}
	for _, sub := range parent.Subcharts {
		if !slices.ContainsFunc(parent.Metadata.Dependencies, sub.Satisfies) {
			one := slot{name: sub.Metadata.Name, chart: sub}
			// Helm switches charts off by name, whatever their version.
			if i := slices.IndexFunc(declared, func(s slot) bool { return s.name == one.name }); i >= 0 {
				one.dependency = declared[i].dependency
			}
			loose = append(loose, one)
		}
	}
	return append(loose, declared...)
}

// switchTracer finds the conditions and tags that switched subcharts on and off. Helm decides that level by level,
// on values that it then throws away, so those merges are repeated here on the few keys that matter.
type switchTracer struct {
	chart *Chart
	// names are those on the way to a condition or a tag.
	names map[string]bool
	nodes []*values.Node
}

func subcharts(chart *Chart, user *layer.Stack, mounts []engine.Mount) []*Subchart {
	st := &switchTracer{chart: chart, names: map[string]bool{"tags": true, "global": true}}
	for _, part := range chart.All() {
		for _, slot := range slots(part) {
			sub := &Subchart{Path: values.Path{slot.name}, Dependency: slot.dependency}
			for _, path := range append(sub.Switches(), sub.Path) {
				for _, name := range path {
					st.names[name] = true
				}
			}
		}
		st.names[part.Metadata.Name] = true
	}
	found := st.level(chart.Chart, nil, st.tokens(user.Root), mounts)
	slices.SortStableFunc(found, func(a, b *Subchart) int { return slices.Compare(a.Path, b.Path) })
	return found
}

func (st *switchTracer) tokens(node *values.Node) map[string]any {
	tree := map[string]any{}
	for name, field := range node.Fields {
		switch {
		case !st.names[name]:
		case field.Kind == values.Map:
			tree[name] = st.tokens(field)
		case field.Kind == values.Null:
			tree[name] = nil
		default:
			tree[name] = token(len(st.nodes))
			st.nodes = append(st.nodes, field)
		}
	}
	return tree
}

// level lists the subcharts of one chart. above is the values in which Helm looked for the switch of that chart.
func (st *switchTracer) level(
	parent *engine.Chart, at values.Path, above map[string]any, mounts []engine.Mount,
) []*Subchart {
	if parent.Metadata.Dependencies == nil {
		return asMounted(at, mounts)
	}
	all := slices.DeleteFunc(slots(parent), func(s slot) bool { return s.chart == nil })
	aliased := *parent
	aliased.Subcharts = nil
	for _, slot := range all {
		sub := *slot.chart
		sub.Metadata = engine.CopyMetadata(sub.Metadata)
		sub.Metadata.Name = slot.name
		aliased.Subcharts = append(aliased.Subcharts, &sub)
	}
	small := aliased.Map(func(original, copied *engine.Chart) {
		copied.Values = st.tokens(st.chart.Defaults[original.Prefix])
		copied.Templates, copied.Files = nil, nil
	})
	seen, _ := st.chart.Engine.Coalesce(small, above) // without values, no key is named as the cause

	// Helm 3 can lose a nested alias, and then has a chart under a name that no dependency gives it.
	for _, mount := range mounts {
		if !slices.ContainsFunc(all, func(s slot) bool { return s.name == mount.Name && s.chart == mount.Chart }) {
			all = append(all, slot{name: mount.Name, chart: mount.Chart})
		}
	}
	var found []*Subchart
	for _, slot := range all {
		sub := &Subchart{Path: at.Child(slot.name), Chart: slot.chart, Dependency: slot.dependency}
		i := slices.IndexFunc(mounts, func(m engine.Mount) bool { return m.Name == slot.name && m.Chart == slot.chart })
		sub.Enabled = i >= 0
		st.decide(sub, seen)
		found = append(found, sub)
		if sub.Enabled {
			found = append(found, st.level(slot.chart, sub.Path, seen, mounts[i].Mounts)...)
		}
	}
	return found
}

// asMounted lists the subcharts below a chart without dependencies.
// There Helm reads no alias, condition or tag at any depth.
func asMounted(at values.Path, mounts []engine.Mount) []*Subchart {
	var found []*Subchart
	for _, mount := range mounts {
		sub := &Subchart{Path: at.Child(mount.Name), Chart: mount.Chart, Enabled: true}
		found = append(append(found, sub), asMounted(sub.Path, mount.Mounts)...)
	}
	return found
}

// decide follows Helm's rule: the first boolean condition, or else any true tag, or else a false one.
func (st *switchTracer) decide(sub *Subchart, seen map[string]any) {
	var deciding *values.Key
	for i, path := range sub.Switches() {
		landed, _ := values.Lookup(seen, path)
		index, ok := landed.(token)
		if !ok {
			continue
		}
		key := st.nodes[index].AsKey(path)
		if _, isBool := key.Value.(bool); !isBool {
			sub.Ignored = append(sub.Ignored, key)
			continue
		}
		if deciding == nil || deciding.Value == false && key.Value == true {
			deciding = &key
		}
		if i < len(engine.Conditions(sub.Dependency)) {
			break
		}
	}
	if deciding != nil && deciding.Value == sub.Enabled {
		sub.DecidedBy = deciding
	}
}
