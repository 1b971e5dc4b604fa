package where

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// mention is a key's name on or beneath a line of a template that writes the field. It is only a lead, so a rough
// reading of the text will do.
type mention struct {
	chart *engine.Chart
	// ending is the key as the template spells it. It may lack its first names, as in $server.enabled.
	ending values.Path
	// guards are the conditions around the line, whose keys are endings too.
	guards []setting
}

var (
	reference = regexp.MustCompile(`(?:\.\w+)+`)
	variable  = regexp.MustCompile(`\$\w+`)
	inclusion = regexp.MustCompile(`\b(?:include|template) "([^"]+)"`)
	// condition matches not .a, eq .a "text" and .a alone.
	condition = regexp.MustCompile(`(not \(?|eq \(?)?\$?\w*((?:\.\w+)+)(?:[^".$]{0,24}"([^"]+)")?`)
)

// followDepth is through how many variables and named templates a mention is followed.
const followDepth = 3

// piece is a text or an action of a template.
type piece struct {
	start int
	// assignment is the text of an action that sets a variable, or "".
	assignment string
	// open has the first action of each block around it, outermost first. An else ends its block's, and leaves "".
	open []string
}

// piecesOf returns the pieces of a file in order. One that does not parse has none, and cannot be rendered.
func piecesOf(chart *engine.Chart, file *engine.File) []piece {
	var pieces []piece
	trees, _ := chart.Syntax(file)
	for _, tree := range trees {
		pieces = appendPieces(pieces, tree.Root, nil)
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.start - b.start })
	return pieces
}

func appendPieces(pieces []piece, list *parse.ListNode, open []string) []piece {
	if list == nil {
		return pieces
	}
	for _, node := range list.Nodes {
		one := piece{start: int(node.Position()), open: open}
		if action, ok := node.(*parse.ActionNode); ok && len(action.Pipe.Decl) > 0 {
			one.assignment = action.Pipe.String()
		}
		if branch := replay.BranchOf(node); branch != nil {
			first := branch.Pipe.String()
			if branch.NodeType == parse.NodeIf {
				first = "if " + first
			}
			if len(branch.Pipe.Decl) > 0 {
				one.assignment = first
			}
			pieces = appendPieces(pieces, branch.List, append(slices.Clip(open), first))
			pieces = appendPieces(pieces, branch.ElseList, append(slices.Clip(open), ""))
		}
		pieces = append(pieces, one)
	}
	return pieces
}

// definitionsOf returns the text of each named template. Few are ever asked for.
func definitionsOf(charts []*engine.Chart) map[string]func() string {
	defined := map[string]func() string{}
	for _, chart := range slices.Backward(charts) { // a parent's definition wins
		for _, file := range chart.Templates {
			if !bytes.Contains(file.Data, []byte(`define "`)) {
				continue
			}
			trees, _ := chart.Syntax(file)
			for name, tree := range trees {
				defined[name] = sync.OnceValue(tree.Root.String)
			}
		}
	}
	return defined
}

// mentionsOf returns the mentions of a field by the last name of their keys.
func (f *finder) mentionsOf(ctx context.Context, field string) map[string][]mention {
	return f.mentions.Get(field, func() map[string][]mention {
		byName := map[string][]mention{}
		for _, chart := range f.Trace.Chart.All() {
			found := make([][]mention, len(chart.Templates))
			_ = workers.Each(ctx, chart.Templates, func(i int, file *engine.File) { // Find reports a cancelled context
				found[i] = f.mentionsIn(chart, file, field)
			})
			for _, m := range slices.Concat(found...) {
				name := m.ending[len(m.ending)-1]
				byName[name] = append(byName[name], m)
			}
		}
		return byName
	})
}

func (f *finder) mentionsIn(chart *engine.Chart, file *engine.File, field string) []mention {
	text := string(file.Data)
	asYAMLKey, asDictKey := field+":", ` "`+field+`" `
	if !strings.Contains(text, asYAMLKey) && !strings.Contains(text, asDictKey) {
		return nil
	}
	var mentions []mention
	var open []string
	pieces, lines := piecesOf(chart, file), slices.Collect(strings.Lines(text))
	start, passed := 0, 0
	for i, line := range lines {
		// The blocks that count are those around the place where the line has the field.
		at := start + max(0, strings.Index(line, field))
		for ; passed < len(pieces) && pieces[passed].start <= at; passed++ {
			open = pieces[passed].open
		}
		start += len(line)
		_, block, _ := strings.Cut(line, asDictKey)
		if strings.HasPrefix(strings.TrimLeft(line, " -"), asYAMLKey) {
			block = blockAt(lines, i)
			if len(open) > 0 && !strings.HasPrefix(open[len(open)-1], "if ") {
				block += open[len(open)-1] // with and range name what the dot is
			}
		}
		if block == "" {
			continue
		}
		found := follower{earlier: pieces[:passed], defined: f.defined, seen: map[string]bool{}}
		found.follow(block, followDepth)
		guards := guardsOf(open)
		for _, ending := range found.endings {
			mentions = append(mentions, mention{chart: chart, ending: ending, guards: guards})
		}
	}
	return mentions
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }

// blockAt returns a line of YAML with those that belong beneath it.
func blockAt(lines []string, first int) string {
	last := first + 1
	for ; last < len(lines); last++ {
		text := strings.TrimSpace(lines[last])
		isYAML := text != "" && !strings.HasPrefix(text, "{{")
		if isYAML && indentOf(lines[last]) <= indentOf(lines[first]) || strings.Contains(text, `define "`) {
			break
		}
	}
	return strings.Join(lines[first:last], "")
}

// follower collects the keys that a part of a template names, also through its variables and named templates.
type follower struct {
	// earlier are the pieces before it, which may assign its variables.
	earlier []piece
	defined map[string]func() string
	seen    map[string]bool
	endings []values.Path
}

func (w *follower) isNew(text string) bool {
	defer func() { w.seen[text] = true }()
	return !w.seen[text]
}

func (w *follower) follow(text string, depth int) {
	for _, spelt := range reference.FindAllString(text, -1) {
		if ending := endingOf(spelt); len(ending) > 0 && w.isNew(spelt) {
			w.endings = append(w.endings, ending)
		}
	}
	if depth == 0 {
		return
	}
	for _, name := range variable.FindAllString(text, -1) {
		if !w.isNew(name) {
			continue
		}
		declared, assigned := name+" :=", name+" ="
		for _, one := range w.earlier {
			if strings.Contains(one.assignment, declared) || strings.Contains(one.assignment, assigned) {
				w.follow(one.assignment, depth-1)
			}
		}
	}
	for _, included := range inclusion.FindAllStringSubmatch(text, -1) {
		if body := w.defined[included[1]]; body != nil && w.isNew(included[0]) {
			w.follow(body(), depth-1)
		}
	}
}

// endingOf reads .context.Values.a.b as a.b.
func endingOf(spelt string) values.Path {
	names := strings.Split(spelt, ".")[1:]
	return names[slices.Index(names, "Values")+1:]
}

func guardsOf(open []string) []setting {
	var guards []setting
	for _, block := range open {
		if !strings.HasPrefix(block, "if ") {
			continue
		}
		for _, parts := range condition.FindAllStringSubmatch(block, -1) {
			guard := setting{key: endingOf(parts[2]), value: true}
			switch {
			case strings.HasPrefix(parts[1], "not"):
				guard.value = false
			case strings.HasPrefix(parts[1], "eq") && parts[3] != "" && parts[3] != "true":
				guard.value = parts[3]
			}
			if len(guard.key) > 0 {
				guards = append(guards, guard)
			}
		}
	}
	return guards
}
