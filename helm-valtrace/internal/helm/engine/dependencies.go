package engine

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// compute is Engine.Compute by the merger's rules, which also decide the conditions and the imports.
func (m merger) compute(from *Chart, user table) (*Result, error) {
	index := map[*File]*Chart{}
	chart := helm4{}.build(from, index)
	if err := m.switchSubcharts(chart, user, "", switchesOf(from)); err != nil {
		return nil, err
	}
	if err := m.importValues(chart); err != nil {
		return nil, err
	}
	tree, err := m.coalesce(chart, user, applyNulls)
	return &Result{Values: tree, Mounts: helm4{}.mounts(chart, index), metadata: chart.Metadata}, err
}

// switches holds the names of all keys on the way to a condition or a tag. A merge treats each key by itself, so the
// others have no say in which subcharts are on.
type switches map[string]bool

func switchesOf(root *Chart) switches {
	names := []string{"global", "tags"}
	for _, chart := range root.All() {
		names = append(append(names, chart.Metadata.Name), strings.Split(chart.Metadata.Name, ".")...)
		for _, dependency := range chart.Metadata.Dependencies {
			names = append(append(names, KeyOf(dependency)), dependency.Tags...)
			for _, condition := range Conditions(dependency) {
				names = append(names, condition...)
			}
		}
	}
	return lists.Set(names, func(name string) string { return name })
}

// take copies the part of a tree that has these names.
func (s switches) take(tree table) table {
	taken := table{}
	for name, value := range tree {
		if below, isMap := value.(table); isMap && s[name] {
			taken[name] = s.take(below)
		} else if s[name] {
			taken[name] = value
		}
	}
	return taken
}

// switchSubcharts removes those that are off. prefix is the chart's place in the root chart's values.
func (m merger) switchSubcharts(chart *chartv2.Chart, given table, prefix string, s switches) error {
	if chart.Metadata.Dependencies == nil {
		return nil
	}
	m.mountAliases(chart)
	tree := s.take(given)
	if err := m.fill(tree, chart, applyNulls, s.take); err != nil {
		return err
	}
	isOff := map[string]bool{}
	for _, dependency := range chart.Metadata.Dependencies {
		dependency.Enabled = isEnabled(dependency, tree, prefix)
		isOff[dependency.Name] = isOff[dependency.Name] || !dependency.Enabled
	}
	subcharts := slices.Clone(chart.Dependencies())
	subcharts = slices.DeleteFunc(subcharts, func(sub *chartv2.Chart) bool { return isOff[sub.Name()] })
	for _, sub := range subcharts {
		if err := m.switchSubcharts(sub, tree, prefix+sub.Name()+".", s); err != nil {
			return err
		}
	}
	var enabled []*Dependency // nil if there is none, and then Helm imports nothing
	for _, dependency := range chart.Metadata.Dependencies {
		if !isOff[dependency.Name] {
			enabled = append(enabled, dependency)
		}
	}
	chart.Metadata.Dependencies = enabled
	chart.SetDependencies(subcharts...)
	return nil
}

// mountAliases gives each dependency a copy of its subchart, after those subcharts that no dependency asks for.
func (m merger) mountAliases(chart *chartv2.Chart) {
	fits := func(sub *chartv2.Chart, d *Dependency) bool { return (&Chart{Metadata: sub.Metadata}).Satisfies(d) }
	present := chart.Dependencies()
	subcharts := slices.DeleteFunc(slices.Clone(present), func(sub *chartv2.Chart) bool {
		return slices.ContainsFunc(chart.Metadata.Dependencies, func(d *Dependency) bool { return fits(sub, d) })
	})
	for _, dependency := range chart.Metadata.Dependencies {
		if i := slices.IndexFunc(present, func(sub *chartv2.Chart) bool { return fits(sub, dependency) }); i >= 0 {
			subcharts = append(subcharts, m.aliased(present[i], KeyOf(dependency)))
		}
		dependency.Name = KeyOf(dependency)
	}
	chart.SetDependencies(subcharts...)
}

func (m merger) aliased(chart *chartv2.Chart, name string) *chartv2.Chart {
	copied := *chart
	copied.Metadata = new(*chart.Metadata)
	if m.copiesAliases {
		copied.Metadata = CopyMetadata(chart.Metadata)
		copied.SetDependencies()
		for _, sub := range chart.Dependencies() {
			copied.AddDependency(new(*sub))
		}
	}
	copied.Metadata.Name = name
	return &copied
}

func isEnabled(dependency *Dependency, tree common.Values, prefix string) bool {
	for _, condition := range Conditions(dependency) {
		value, _ := tree.PathValue(prefix + strings.Join(condition, ".")) // one that is missing decides nothing
		if isOn, isBool := value.(bool); isBool {
			return isOn
		}
	}
	tags, _ := tree["tags"].(table)
	hasTag := func(is bool) bool {
		return slices.ContainsFunc(dependency.Tags, func(tag string) bool { return tags[tag] == is })
	}
	return hasTag(true) || !hasTag(false)
}

// importValues makes each chart's defaults hold those of its subcharts, and beneath them what it imports.
func (m merger) importValues(chart *chartv2.Chart) error {
	for _, sub := range chart.Dependencies() {
		if err := m.importValues(sub); err != nil {
			return err
		}
	}
	if chart.Metadata.Dependencies == nil {
		return nil
	}
	defaults, err := m.coalesce(chart, nil, keepNulls)
	if err != nil {
		return err
	}
	imported := table{}
	for _, dependency := range chart.Metadata.Dependencies {
		for _, route := range takeImports(dependency) {
			found, err := common.Values(defaults).Table(dependency.Name + "." + route["child"])
			if err != nil {
				continue
			}
			placed := found.AsMap()
			if route["parent"] != "." {
				placed = values.Put(nil, strings.Split(route["parent"], "."), placed)
			}
			m.overlay(imported, placed, keepNulls)
		}
	}
	if len(imported) > 0 {
		defaults = m.overlay(values.Clone(defaults), imported, keepNulls)
	}
	chart.Values = defaults
	return nil
}

// takeImports leaves the dependency with the long form, which Helm does not read again if two charts share it.
func takeImports(dependency *Dependency) []map[string]string {
	var routes []map[string]string
	for _, item := range dependency.ImportValues {
		switch item := item.(type) {
		case string:
			routes = append(routes, map[string]string{"child": "exports." + item, "parent": "."})
		case table:
			routes = append(routes, map[string]string{"child": fmt.Sprint(item["child"]), "parent": fmt.Sprint(item["parent"])})
		}
	}
	dependency.ImportValues = nil
	for _, route := range routes {
		dependency.ImportValues = append(dependency.ImportValues, route)
	}
	return routes
}
