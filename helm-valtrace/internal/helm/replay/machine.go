package replay

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
)

const (
	// snippetName is the name under which Helm runs an argument of tpl.
	snippetName = "gotpl"
	// maxDepth is below the depth at which Helm refuses an include.
	maxDepth = 500
	// endlessTpls is how many of those levels must be calls of tpl for the recursion to run through it.
	endlessTpls = 10
)

var errUnsure = errors.New("only Helm's engine can render this")

// ErrEndless is a recursion through tpl. Helm's engine has no limit for that, and must not be asked.
var ErrEndless = errors.New("tpl calls itself without end")

// machine runs a Program's templates, for one goroutine at a time.
type machine struct {
	cache *Cache
	set   *template.Template
	// watched machines run the trees that report their reads.
	watched bool
	// calls may be nil.
	calls *calls

	pins   Pins
	ledger ledger
	// depth counts the templates that are running, and tpls those of them that are arguments of tpl.
	depth, tpls int
}

// output is what one template did.
type output struct {
	text string
	err  error
	Pins
	access
}

func (o output) isUnsure() bool { return errors.Is(o.err, errUnsure) }

func (p *Program) newMachine(watched bool) *machine {
	m := &machine{cache: p.cache, watched: watched}
	m.set = template.New(snippetName).Option("missingkey=zero").Funcs(m.funcs())
	for _, f := range p.all {
		define(m.set, m.trees(f.parsed))
	}
	return m
}

func (m *machine) trees(p *parsed) Trees {
	if m.watched {
		return p.watched()
	}
	return p.trees
}

func define(set *template.Template, trees Trees) {
	for name, tree := range trees {
		_, _ = set.New(name).AddParseTree(name, tree) // it has no error to return
	}
}

// runAll stops at the first error. With shared, it notes what the templates do to that state.
func (m *machine) runAll(files []file, dot map[string]any, mode Mode, shared *state) outputs {
	var done outputs
	for i, dot := range dotsOf(files, dot) {
		files[i].enter(dot, shared)
		one := m.run(files[i], dot, mode, shared)
		done = append(done, one)
		if one.err != nil {
			break
		}
	}
	return done
}

// dotsOf finds the dot of each file's chart. Call it before any template has run, as one may change .Subcharts.
func dotsOf(files []file, root map[string]any) []map[string]any {
	dots := make([]map[string]any, len(files))
	for i, f := range files {
		dots[i] = root
		for _, name := range f.scope {
			dots[i] = dots[i]["Subcharts"].(map[string]any)[name].(map[string]any)
		}
	}
	return dots
}

// enter names the file in its chart's dot.
func (f file) enter(dot map[string]any, shared *state) {
	shared.put(dot, "Template", common.Values{"Name": f.name, "BasePath": f.basePath})
}

func (m *machine) run(f file, dot map[string]any, mode Mode, shared *state) (out output) {
	m.pins, m.depth, m.tpls = Pins{Mode: mode}, 0, 0
	m.ledger = ledger{shared: shared}
	if m.watched {
		m.ledger.reads = map[place]bool{}
		m.ledger.got(dot)
	}
	m.ledger.adopt(dot["Template"])
	defer func() {
		if recover() != nil {
			out.err = errUnsure
		}
		out.Pins, out.access = m.pins, m.ledger.access
		if shared != nil && (out.lost || out.isUnsure()) {
			shared.lost = true
		}
		m.ledger = ledger{}
	}()
	var text strings.Builder
	out.err = m.set.ExecuteTemplate(&text, f.name, common.Values(dot))
	if errors.Is(out.err, ErrEndless) {
		place, _, _ := strings.Cut(out.err.Error(), ">: ")                     // each level repeats its own
		place = strings.Replace(place, " "+f.file.Name+":", " "+f.name+":", 1) // the shared tree has the short name
		out.err = fmt.Errorf("%s>: %w", place, ErrEndless)
	}
	out.text = withoutNoValue(text.String())
	return out
}

func withoutNoValue(text string) string { return strings.ReplaceAll(text, "<no value>", "") }

func (m *machine) lookup(name string) (*template.Template, error) {
	if name == snippetName {
		return nil, errUnsure
	}
	if called := m.set.Lookup(name); called != nil {
		return called, nil
	}
	return nil, errors.New("no template is named " + name)
}

func (m *machine) include(name string, dot any) (string, error) {
	called, err := m.lookup(name)
	if err != nil {
		return "", err
	}
	return m.call(callee{name: name}, called, dot)
}

// call runs a template, unless its text is known.
func (m *machine) call(name callee, called *template.Template, dot any) (string, error) {
	if m.calls == nil {
		return m.execute(called, dot)
	}
	key := m.calls.keyOf(name, dot)
	if text, ok := m.calls.find(key, dot, &m.ledger); ok {
		return text, nil
	}
	if !m.watched {
		return m.execute(called, dot)
	}
	firstTouch, sorts, asked := len(m.ledger.touches), m.ledger.sorts, m.pins.asked
	m.ledger.got(dot)
	text, err := m.execute(called, dot)
	if err == nil && sorts == m.ledger.sorts && asked == m.pins.asked {
		m.calls.add(key, dot, m.ledger.touches[firstTouch:], text)
	}
	return text, err
}

func (m *machine) execute(called *template.Template, dot any) (string, error) {
	if m.depth > maxDepth && m.tpls > endlessTpls {
		return "", ErrEndless
	}
	if m.depth > maxDepth {
		return "", errUnsure
	}
	var text strings.Builder
	m.depth++
	err := called.Execute(&text, dot)
	m.depth--
	return text.String(), err
}

func (m *machine) tpl(text string, dot any) (string, error) {
	if !strings.Contains(text, "{{") {
		return withoutNoValue(text), nil
	}
	snippet := m.cache.snippets.Get(text, func() *parsed { return newParsed(m.cache.parse(snippetName, text)) })
	if snippet.err != nil || strings.Contains(text, snippetName) {
		return "", errUnsure // the cause may be a function that only Helm knows
	}
	trees := m.trees(snippet)
	if len(trees) > 1 {
		// What the text defines lasts as long as this call, and may change what any named template gives.
		outer, known := m.set, m.calls
		defer func() { m.set, m.calls = outer, known }()
		m.calls = nil
		m.set, _ = outer.Clone() // it has no error to return
		defined := maps.Clone(trees)
		delete(defined, snippetName)
		define(m.set, defined)
	}
	called := m.set.New(snippetName)
	called.Tree = trees[snippetName]
	m.tpls++
	result, err := m.call(callee{snippet: text}, called, dot)
	m.tpls--
	return withoutNoValue(result), err
}
