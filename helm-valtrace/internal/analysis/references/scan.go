package references

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"
	"unicode"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// mention finds .Values.a.b in text that a template may hand to tpl.
var mention = regexp.MustCompile(`\.Values\b((?:\.\w+)*)`)

// Scan reads the templates of the root chart and of the subcharts that are on.
// It takes its workers from ctx. It is quick, and runs to its end even if ctx is cancelled.
func Scan(ctx context.Context, t *provenance.Trace) *Index { return inputOf(t).scan(ctx) }

// Cache scans once for all the releases of a chart that agree in what a scan depends on. The zero value is ready.
type Cache struct{ indexes workers.Memo[string, *Index] }

// Scan is the function of that name.
func (c *Cache) Scan(ctx context.Context, t *provenance.Trace) *Index {
	in := inputOf(t)
	key := fmt.Appendf(nil, "%q %q", in.scopes, in.texts)
	for _, chart := range in.charts {
		key = fmt.Appendf(key, " %p %p %d", chart.Templates, chart.Files, len(chart.Subcharts))
	}
	return c.indexes.Get(string(key), func() *Index { return in.scan(ctx) })
}

// input has an item for each chart that is on.
type input struct {
	scopes []values.Path
	charts []*engine.Chart
	// texts are the values that hold a template.
	texts [][]string
}

func inputOf(t *provenance.Trace) input {
	var in input
	add := func(scope values.Path, chart *engine.Chart) {
		var texts []string
		tree, _ := values.Lookup(t.Values, scope)
		values.EachText(tree, func(text string) {
			if strings.Contains(text, "{{") {
				texts = append(texts, text)
			}
		})
		slices.Sort(texts)
		in.scopes, in.charts, in.texts = append(in.scopes, scope), append(in.charts, chart), append(in.texts, texts)
	}
	add(nil, t.Chart.Chart)
	for _, sub := range t.Subcharts {
		if sub.Enabled {
			add(sub.Path, sub.Chart)
		}
	}
	return in
}

func (in input) scan(ctx context.Context) *Index {
	x, charts := &Index{root: &node{}, scopes: in.scopes}, in.charts
	parsed := make([]templates, len(charts))
	_ = workers.Each(context.WithoutCancel(ctx), charts, func(i int, chart *engine.Chart) { // only cancelling fails it
		parsed[i] = parseChart(chart)
	})

	w := &walker{defined: map[string][]*parse.Tree{}, results: map[string]*value{}}
	contexts := x.contexts()
	for _, one := range parsed {
		for _, tree := range one.defined {
			w.defined[tree.Name] = append(w.defined[tree.Name], tree)
		}
	}
	for i, scope := range x.scopes {
		top := x.root.at(scope)
		top.isChart = true
		isEmpty := len(charts[i].Templates) == 0 && len(charts[i].Subcharts) == 0
		if parsed[i].broken || isEmpty || noTemplates(charts) {
			top.whole = true
		}
		for _, tree := range parsed[i].files {
			w.run(contexts[i], tree).escape()
		}
		for _, text := range parsed[i].unparsed {
			top.addMentions(text)
		}
		for _, text := range in.texts[i] {
			top.addMentions(text)
			w.includesIn(text, contexts[i])
		}
	}
	x.words = sync.OnceValue(func() map[string]bool { return wordsOf(charts) })
	return x
}

// includesIn walks a value that calls a named template, which may be the only call of it.
func (w *walker) includesIn(text string, dot *value) {
	if !strings.Contains(text, "include") && !strings.Contains(text, "template") {
		return
	}
	if trees, err := replay.ParseLoosely("value", text); err == nil && trees["value"] != nil {
		w.run(dot, trees["value"]).escape()
	}
}

func partsWords(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordsOf(charts []*engine.Chart) map[string]bool {
	words := map[string]bool{}
	for _, chart := range charts {
		for _, file := range slices.Concat(chart.Templates, filesForTpl(chart)) {
			for word := range bytes.FieldsFuncSeq(file.Data, partsWords) {
				if !words[string(word)] { // a lookup copies nothing
					words[string(word)] = true
				}
			}
		}
	}
	return words
}

// noTemplates reports whether there are no templates at all to learn from.
func noTemplates(charts []*engine.Chart) bool {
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

func (n *node) addMentions(text string) {
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		key := n.at(strings.Split(match[1], ".")[1:])
		key.whole = true
		key.use |= Printed
	}
}
