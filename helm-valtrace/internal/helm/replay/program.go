// Package replay runs a chart's templates many times, for far less than Helm's engine would take.
//
// Helm's engine parses every template for each render, and copies them all for each call of tpl. This package parses
// once, and runs the same trees with the same text/template. A Recording goes further: it notes which keys each
// template reads and writes, and for other values runs only the templates that could come out differently.
//
// Helm's engine is the reference. A Result that may differ from its own is marked Unsure, and must not be used.
package replay

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"kustz-valtrace/shared/workers"
)

// Cache holds what all renders of one chart share. The zero value is ready, and safe for many goroutines.
type Cache struct {
	programs workers.Memo[string, *Program]
	syntax   workers.Memo[*common.File, syntax]
	files    workers.Memo[source, *parsed]
	snippets workers.Memo[string, *parsed]
	// yaml holds what toYaml gives, by the JSON of its argument.
	yaml workers.Memo[string, string]
	// trees holds what fromYaml gives, or nil for text that it refuses.
	trees workers.Memo[string, table]
	// versions holds what semverCompare gives.
	versions workers.Results[[2]string, bool]
	names    workers.Memo[struct{}, template.FuncMap]

	// lacks names the functions that do not parse.
	lacks []string
	// whole is the Cache that Without has made this one from, or nil.
	whole    *Cache
	variants workers.Memo[string, *Cache]
}

// Without returns the Cache for a Helm that lacks some functions, whose names are parted by spaces.
func (c *Cache) Without(functions string) *Cache {
	return c.variants.Get(functions, func() *Cache { return &Cache{lacks: strings.Fields(functions), whole: c} })
}

// file is one template of a Program.
type file struct {
	source
	*parsed
	basePath string
	// scope names the subcharts on the way to the file's own chart.
	scope []string
}

// Program is the templates of a chart, and of those of its subcharts that are on.
type Program struct {
	cache *Cache
	// chart keeps the addresses by which the cache knows it from being used again.
	chart *chartv2.Chart
	// all is in Helm's order, and outputs is the same without the partials.
	all, outputs []file
	// unsure leaves a chart to Helm, such as one with a syntax error or a function that is not known here.
	unsure   bool
	machines sync.Pool
}

// Program returns the same Program for charts that have the same templates under the same names.
func (c *Cache) Program(chart *chartv2.Chart) *Program {
	return c.programs.Get(string(appendIdentity(nil, chart)), func() *Program {
		byName := map[string]file{}
		if !collect(chart, nil, byName) {
			return &Program{unsure: true, chart: chart}
		}
		p := c.compile(inHelmsOrder(byName))
		p.chart = chart
		return p
	})
}

// appendIdentity tells a chart's templates by their addresses.
func appendIdentity(key []byte, chart *chartv2.Chart) []byte {
	key = fmt.Appendf(key, "%q %q", chart.Name(), chart.Metadata.Type)
	key = fmt.Appendf(key, "%d %d ", len(chart.Templates), len(chart.Dependencies()))
	for _, template := range chart.Templates {
		key = binary.NativeEndian.AppendUint64(key, uint64(reflect.ValueOf(template).Pointer()))
	}
	for _, sub := range chart.Dependencies() {
		key = appendIdentity(key, sub)
	}
	return key
}

// inHelmsOrder puts the deepest first, so that a parent's definitions replace those of its subcharts.
func inHelmsOrder(byName map[string]file) []file {
	return slices.SortedFunc(maps.Values(byName), func(a, b file) int {
		return cmp.Or(cmp.Compare(strings.Count(b.name, "/"), strings.Count(a.name, "/")), cmp.Compare(b.name, a.name))
	})
}

func (c *Cache) compile(files []file) *Program {
	p := &Program{cache: c}
	for _, f := range files {
		f.parsed = c.parseFile(f.source)
		p.unsure = p.unsure || f.err != nil
		p.all = append(p.all, f)
		if !isPartial(f.name) {
			p.outputs = append(p.outputs, f)
		}
	}
	p.machines.New = func() any { return p.newMachine(false) }
	return p
}

// collect reports false for two subcharts of one name, whose templates Helm mixes.
func collect(chart *chartv2.Chart, scope []string, byName map[string]file) bool {
	seen := map[string]bool{}
	for _, sub := range chart.Dependencies() {
		if seen[sub.Name()] || !collect(sub, append(slices.Clip(scope), sub.Name()), byName) {
			return false
		}
		seen[sub.Name()] = true
	}
	folder := chart.ChartFullPath()
	basePath := path.Join(folder, "templates")
	isLibrary := strings.EqualFold(chart.Metadata.Type, "library")
	for _, one := range chart.Templates {
		if one != nil && (!isLibrary || isPartial(one.Name)) {
			name := path.Join(folder, one.Name)
			byName[name] = file{source: source{name, one}, basePath: basePath, scope: scope}
		}
	}
	return true
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// Result is one render.
type Result struct {
	// Files holds the text by template. It is empty after an error.
	Files map[string]string
	// Random, Refused and Excused are those of Pins.
	Random, Refused bool
	Excused         string
	// Err says that Helm fails too, in other words.
	Err error
	// Unsure says that only Helm's engine can tell.
	Unsure bool
}

// Run renders every template. The templates may change dot.
func (p *Program) Run(dot map[string]any, mode Mode) Result {
	return p.run(p.outputs, dot, mode).result(p.outputs)
}

func (p *Program) run(files []file, dot map[string]any, mode Mode) outputs {
	if p.unsure || dot == nil {
		return outputs{{err: errUnsure}}
	}
	m := p.machines.Get().(*machine)
	defer p.release(m)
	return m.runAll(files, dot, mode, nil)
}

func (p *Program) release(m *machine) {
	m.calls = nil
	p.machines.Put(m)
}

// outputs has one item for each template, up to the first that fails.
type outputs []output

func (o outputs) result(files []file) Result {
	result := Result{Files: make(map[string]string, len(o))}
	for i, one := range o {
		result.Random = result.Random || one.Random
		result.Excused = cmp.Or(result.Excused, one.Excused)
		if one.err != nil {
			clear(result.Files)
			result.Refused, result.Err, result.Unsure = one.Refused, one.err, one.isUnsure()
			break
		}
		result.Files[files[i].name] = one.text
	}
	return result
}
