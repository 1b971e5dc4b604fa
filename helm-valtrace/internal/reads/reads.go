// Package reads works out, from the text of the templates, which values they can read under any values.
//
// It follows with, range, variables, include and dict. Where it loses track of a value, it takes all below that value
// as read, so it errs towards "read". What a render really depends on is package impact's question.
package reads

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/shared/values"
)

// Verdict says whether the templates can read a key.
type Verdict int

// The verdicts, weakest first.
const (
	// Unread keys cannot reach any template.
	Unread Verdict = iota
	// Maybe is for a chart that has no templates, or that passes all of its values somewhere, as to a checksum.
	Maybe
	// Passed keys lie in a map that is used whole or walked through.
	Passed
	// Named keys are spelled out in a template.
	Named
)

// anyName stands for every key of a map and every item of a list.
const anyName = "\xff"

// node is one key in the tree of what is read.
type node struct {
	below map[string]*node
	// whole says that all below it may be read, and printed that it is written out as text.
	whole, printed bool
	// isChart marks the top of a chart's values.
	isChart bool
}

func (n *node) child(name string) *node {
	if n.below[name] == nil {
		if n.below == nil {
			n.below = map[string]*node{}
		}
		n.below[name] = &node{}
	}
	return n.below[name]
}

func (n *node) at(path values.Path) *node {
	for _, name := range path {
		n = n.child(name)
	}
	return n
}

// Index holds what the templates of the charts that are on can read.
type Index struct {
	root *node
	// scopes are the paths of those charts.
	scopes []values.Path
}

// Of returns the verdict on a key. A global is read if any chart that it is handed down to reads it.
func (x *Index) Of(key values.Path) Verdict {
	verdict := Unread
	for _, place := range x.places(key) {
		verdict = max(verdict, x.root.verdict(place))
	}
	return verdict
}

func (n *node) verdict(key values.Path) Verdict {
	if n == nil {
		return Unread
	}
	if len(key) == 0 {
		return Named
	}
	loose := Passed
	if n.isChart {
		loose = Maybe
	}
	verdict := max(n.below[key[0]].verdict(key[1:]), min(loose, n.below[anyName].verdict(key[1:])))
	if n.whole {
		return max(verdict, loose)
	}
	return verdict
}

// Prints reports whether a template may write the key out as text, as opposed to as YAML or through int.
// Inside a list, the key goes on with Item.
func (x *Index) Prints(key values.Path) bool {
	return slices.ContainsFunc(x.places(key), x.root.prints)
}

// Item is the step from a list to any of its items.
const Item = anyName

func (n *node) prints(key values.Path) bool {
	if n == nil || len(key) == 0 {
		return n != nil && n.printed
	}
	return n.below[key[0]].prints(key[1:]) || n.below[anyName].prints(key[1:])
}

// Names lists the keys that templates spell out in the map at path.
func (x *Index) Names(path values.Path) []string {
	n := x.root
	for _, name := range path {
		if n = n.below[name]; n == nil {
			return nil
		}
	}
	var names []string
	for name := range n.below {
		if name != anyName {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (x *Index) places(key values.Path) []values.Path {
	places := []values.Path{key}
	if i := slices.Index(key, "global"); i >= 0 {
		for _, scope := range x.scopes {
			if len(scope) > i && scope.HasPrefix(key[:i]) {
				places = append(places, scope.Child(key[i:]...))
			}
		}
	}
	return places
}

// mention finds .Values.a.b in text that a template may hand to tpl.
var mention = regexp.MustCompile(`\.Values\b((?:\.\w+)*)`)

// Scan reads the templates of the root chart and of the subcharts that are on.
func Scan(t *trace.Trace) *Index {
	x := &Index{root: &node{}, scopes: []values.Path{nil}}
	charts := []*engine.Chart{t.Chart.Chart}
	for _, sub := range t.Subcharts {
		if sub.Enabled {
			x.scopes, charts = append(x.scopes, sub.Path), append(charts, sub.Chart)
		}
	}
	parsed := make([]templates, len(charts))
	var parsing sync.WaitGroup
	for i, chart := range charts {
		parsing.Go(func() { parsed[i] = parseChart(chart) })
	}
	parsing.Wait()

	w := &walker{defined: map[string][]*parse.Tree{}, done: map[string]bool{}}
	contexts := x.contexts()
	for _, one := range parsed {
		for _, tree := range one.defined {
			w.defined[tree.Name] = append(w.defined[tree.Name], tree)
		}
	}
	for i, scope := range x.scopes {
		top := x.root.at(scope)
		top.isChart = true
		top.whole = top.whole || parsed[i].broken || len(charts[i].Templates) == 0 && len(charts[i].Subcharts) == 0 || bare(charts)
		for _, tree := range parsed[i].files {
			w.template(tree, contexts[i])
		}
		for _, file := range charts[i].Files {
			if !strings.HasSuffix(file.Name, ".md") && !strings.HasPrefix(file.Name, "ci/") && bytes.Contains(file.Data, []byte(".Values")) {
				top.mentions(string(file.Data))
			}
		}
		tree, _ := values.Lookup(t.Values, scope)
		top.mentionsIn(tree)
	}
	return x
}

// bare reports whether there are no templates at all to learn from.
func bare(charts []*engine.Chart) bool {
	return !slices.ContainsFunc(charts, func(chart *engine.Chart) bool { return len(chart.Templates) > 0 })
}

// contexts returns the dot that each chart's templates start with.
func (x *Index) contexts() []*value {
	contexts := make([]*value, len(x.scopes))
	for i, scope := range x.scopes {
		contexts[i] = &value{isContext: true, fields: map[string]*value{
			"Values":    {keys: []*node{x.root.at(scope)}},
			"Subcharts": {isContext: true, fields: map[string]*value{}},
			"Template":  {fields: map[string]*value{"BasePath": {text: new(basePath)}}},
		}}
		for j, parent := range x.scopes[:i] {
			if len(scope) == len(parent)+1 && scope.HasPrefix(parent) {
				contexts[j].fields["Subcharts"].fields[scope[len(parent)]] = contexts[i]
			}
		}
	}
	return contexts
}

func (n *node) mentions(text string) {
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		key := n.at(strings.Split(match[1], ".")[1:])
		key.whole, key.printed = true, true
	}
}

func (n *node) mentionsIn(tree any) {
	switch tree := tree.(type) {
	case string:
		if strings.Contains(tree, "{{") {
			n.mentions(tree)
		}
	case []any:
		for _, item := range tree {
			n.mentionsIn(item)
		}
	case map[string]any:
		for name, field := range tree {
			n.mentionsIn(name)
			n.mentionsIn(field)
		}
	}
}

// templates are those of one chart.
type templates struct {
	files, defined []*parse.Tree
	broken         bool
}

func parseChart(chart *engine.Chart) templates {
	var parsed templates
	for _, file := range chart.Templates {
		tree, set := parse.New(file.Name), map[string]*parse.Tree{}
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(string(file.Data), "", "", set); err != nil {
			parsed.broken = true
			continue
		}
		for name, one := range set {
			switch {
			case name != file.Name:
				parsed.defined = append(parsed.defined, one)
			case !strings.HasPrefix(path.Base(name), "_"):
				parsed.files = append(parsed.files, one)
			default:
				// A partial's own text runs only when it is included by its path.
				one.Name = basePath + strings.TrimPrefix(name, "templates")
				parsed.defined = append(parsed.defined, one)
			}
		}
	}
	return parsed
}
