package where

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/values"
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
	reference  = regexp.MustCompile(`(?:\.\w+)+`)
	variable   = regexp.MustCompile(`\$\w+`)
	inclusion  = regexp.MustCompile(`\b(?:include|template) "([^"]+)"`)
	definition = regexp.MustCompile(`^define "([^"]+)"`)
	// condition matches not .a, eq .a "text" and .a alone.
	condition = regexp.MustCompile(`(not \(?|eq \(?)?\$?\w*((?:\.\w+)+)(?:[^".$]{0,24}"([^"]+)")?`)
)

// followDepth is through how many variables and named templates a mention is followed.
const followDepth = 3

// action is the text between a pair of double braces, and where it starts in its template.
type action struct {
	text  string
	start int
}

func actionsOf(text string) []action {
	var actions []action
	for at := 0; ; {
		open := strings.Index(text[at:], "{{")
		length := strings.Index(text[at+max(open, 0):], "}}")
		if open < 0 || length < len("{{") {
			return actions
		}
		at += open
		actions = append(actions, action{text: strings.Trim(text[at+len("{{"):at+length], "- \t\r\n"), start: at})
		at += length
	}
}

// nest updates the stack of the blocks that are open. An else ends its block's condition.
func nest(open []action, next action) []action {
	keyword, rest, _ := strings.Cut(next.text, " ")
	switch {
	case slices.Contains([]string{"if", "with", "range", "define", "block"}, keyword):
		return append(open, next)
	case keyword == "else" && len(open) > 0:
		open[len(open)-1].text = rest
	case keyword == "end" && len(open) > 0:
		return open[:len(open)-1]
	}
	return open
}

// definitionsOf returns the text of each named template.
func definitionsOf(charts []*engine.Chart) map[string]string {
	var templates []*engine.File
	for _, chart := range slices.Backward(charts) { // a parent's definition wins
		templates = append(templates, chart.Templates...)
	}
	defined := map[string]string{}
	for _, file := range templates {
		text := string(file.Data)
		if !strings.Contains(text, `define "`) {
			continue
		}
		var open []action
		for _, next := range actionsOf(text) {
			if len(open) == 1 && next.text == "end" {
				if name := definition.FindStringSubmatch(open[0].text); name != nil {
					defined[name[1]] = text[open[0].start:next.start]
				}
			}
			open = nest(open, next)
		}
	}
	return defined
}

// mentionsOf returns the mentions of a field by the last name of their keys.
func (f *finder) mentionsOf(field string) map[string][]mention {
	return f.mentions.Get(field, func() map[string][]mention {
		byName := map[string][]mention{}
		for _, chart := range f.Trace.Chart.All() {
			for _, file := range chart.Templates {
				for _, m := range mentionsIn(string(file.Data), field, f.defined) {
					m.chart = chart
					name := m.ending[len(m.ending)-1]
					byName[name] = append(byName[name], m)
				}
			}
		}
		return byName
	})
}

func mentionsIn(text, field string, defined map[string]string) []mention {
	asYAMLKey, asDictKey := field+":", ` "`+field+`" `
	if !strings.Contains(text, asYAMLKey) && !strings.Contains(text, asDictKey) {
		return nil
	}
	var mentions []mention
	var open []action
	actions, lines, start := actionsOf(text), slices.Collect(strings.Lines(text)), 0
	passed := 0
	for i, line := range lines {
		for ; passed < len(actions) && actions[passed].start < start; passed++ {
			open = nest(open, actions[passed])
		}
		start += len(line)
		_, block, _ := strings.Cut(line, asDictKey)
		if strings.HasPrefix(strings.TrimLeft(line, " -"), asYAMLKey) {
			block = blockAt(lines, i)
			if len(open) > 0 && !strings.HasPrefix(open[len(open)-1].text, "if ") {
				block += open[len(open)-1].text // with and range name what the dot is
			}
		}
		if block == "" {
			continue
		}
		found := follower{actions: actions[:passed], defined: defined, seen: map[string]bool{}}
		found.follow(block, followDepth)
		guards := guardsOf(open)
		for _, ending := range found.endings {
			mentions = append(mentions, mention{ending: ending, guards: guards})
		}
	}
	return mentions
}

// blockAt returns a line of YAML with those that belong beneath it.
func blockAt(lines []string, first int) string {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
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

// follower collects the keys that a piece of a template names, also through its variables and named templates.
type follower struct {
	// actions are those before the piece, which may assign its variables.
	actions []action
	defined map[string]string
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
		for _, earlier := range w.actions {
			if strings.Contains(earlier.text, name+" :=") || strings.Contains(earlier.text, name+" =") {
				w.follow(earlier.text, depth-1)
			}
		}
	}
	for _, included := range inclusion.FindAllStringSubmatch(text, -1) {
		if w.isNew(included[0]) {
			w.follow(w.defined[included[1]], depth-1)
		}
	}
}

// endingOf reads .context.Values.a.b as a.b.
func endingOf(spelt string) values.Path {
	names := strings.Split(spelt, ".")[1:]
	return names[slices.Index(names, "Values")+1:]
}

func guardsOf(open []action) []setting {
	var guards []setting
	for _, block := range open {
		if !strings.HasPrefix(block.text, "if ") {
			continue
		}
		for _, parts := range condition.FindAllStringSubmatch(block.text, -1) {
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
