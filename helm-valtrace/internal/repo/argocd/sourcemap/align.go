package sourcemap

import (
	"regexp"
	"slices"
	"strings"
)

// maxCells bounds the table that compares one document with its template. Past it, all lines get the first one.
const maxCells = 4 << 20

// place is the line of a template that gave one line of output. Lines and columns count from 1.
type place struct {
	line int
	// same is the number of columns that the two lines share, and indent is that of the template's line.
	same, indent int
}

func (p place) column(inOutput int) int {
	if inOutput > p.indent && inOutput <= p.same+1 {
		return inOutput
	}
	return p.indent + 1
}

// pattern is a line of a template.
type pattern struct {
	text string
	// literals is the text around its actions, and weight the number of visible characters in that.
	literals []string
	weight   int
	// prints says that it holds an action that may give lines of its own, such as toYaml.
	prints bool
	inLoop bool
}

var (
	action      = regexp.MustCompile(`\{\{.*?\}\}`)
	blockAction = regexp.MustCompile(`^\{\{-?\s*(if|with|range|define|block|else|end|/\*|\$\w+ *:?=)(\W|$)`)
	// A line such as {{ .key }}: would match all that a toYaml near it prints.
	isWildcard = regexp.MustCompile(`^\s*\{\{\W*$`)
)

func compile(template []string) []pattern {
	patterns := make([]pattern, len(template))
	var open []string
	for i, line := range template {
		p := pattern{text: line, literals: action.Split(line, -1), inLoop: slices.Contains(open, "range")}
		for _, literal := range p.literals {
			p.weight += len(strings.TrimSpace(literal))
		}
		p.literals[0] = strings.TrimRight(p.literals[0], " ")
		if isWildcard.MatchString(action.ReplaceAllString(line, "{{}}")) {
			p.weight = 0
		}
		for _, text := range action.FindAllString(line, -1) {
			switch match := blockAction.FindStringSubmatch(text); {
			case match == nil:
				p.prints = true
			case match[1] == "end":
				open = open[:max(0, len(open)-1)]
			case slices.Contains([]string{"if", "with", "range", "define", "block"}, match[1]):
				open = append(open, match[1])
			}
		}
		patterns[i] = p
	}
	return patterns
}

// score is the pattern's weight if it could give the line, and otherwise 0.
func (p *pattern) score(line string) int {
	if p.weight == 0 {
		return 0
	}
	rest, ok := strings.CutPrefix(line, p.literals[0])
	if !ok || len(p.literals) == 1 && strings.TrimSpace(rest) != "" {
		return 0
	}
	for _, literal := range p.literals[1:] {
		if _, rest, ok = strings.Cut(rest, strings.TrimSpace(literal)); !ok {
			return 0
		}
	}
	return p.weight
}

// align finds each line's place by its literal text, as a diff would. Each document is aligned on its own,
// because a loop gives many from the same lines.
func align(output []string, patterns []pattern) []place {
	places := make([]place, 0, len(output))
	for len(output) > 0 {
		size := 1
		for size < len(output) && !strings.HasPrefix(output[size], "---") {
			size++
		}
		for i, line := range alignDocument(output[:size], patterns) {
			places = append(places, compare(output[i], patterns[line].text, line))
		}
		output = output[size:]
	}
	return places
}

func compare(output, template string, index int) place {
	p := place{line: index + 1, indent: len(template) - len(strings.TrimLeft(template, " "))}
	for p.same < min(len(output), len(template)) && output[p.same] == template[p.same] {
		p.same++
	}
	return p
}

// alignDocument returns the index of a pattern for each line.
func alignDocument(lines []string, patterns []pattern) []int {
	if len(lines)*len(patterns) > maxCells {
		return make([]int, len(lines))
	}
	matched := commonSubsequence(lines, patterns)
	previous, next := 0, 0
	for i, line := range lines {
		if matched[i] < 0 {
			for next = max(next, i); next < len(lines) && matched[next] < 0; {
				next++
			}
			end := len(patterns)
			if next < len(lines) {
				end = matched[next]
			}
			matched[i] = guess(line, patterns, previous, end)
		}
		previous = matched[i]
	}
	return matched
}

// commonSubsequence matches lines to patterns in order, with the greatest total score. The rest get -1.
func commonSubsequence(lines []string, patterns []pattern) []int {
	width := len(patterns) + 1
	best := make([]int32, (len(lines)+1)*width)
	for i := len(lines) - 1; i >= 0; i-- {
		for j := len(patterns) - 1; j >= 0; j-- {
			here := i*width + j
			best[here] = max(best[here+1], best[here+width], best[here+width+1]+int32(patterns[j].score(lines[i])))
		}
	}
	matched := slices.Repeat([]int{-1}, len(lines))
	for i, j := 0, 0; i < len(lines) && j < len(patterns); {
		here := i*width + j
		switch score := int32(patterns[j].score(lines[i])); {
		case score > 0 && best[here] == best[here+width+1]+score:
			matched[i] = j
			i, j = i+1, j+1
		case best[here] == best[here+1]:
			j++
		default:
			i++
		}
	}
	return matched
}

// guess places a line that is left over: a later round of a loop gave it, or else an action after the previous line.
func guess(line string, patterns []pattern, previous, end int) int {
	found, bestScore := -1, 0
	for j, p := range patterns {
		score := p.score(line)
		isNearer := score > 0 && score == bestScore && j <= previous+1
		if p.inLoop && (score > bestScore || isNearer) {
			found, bestScore = j, score
		}
	}
	if found >= 0 {
		return found
	}
	for j := previous; j < end; j++ {
		if patterns[j].prints && patterns[j].weight == 0 {
			return j
		}
	}
	return previous
}
