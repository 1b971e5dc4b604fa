package secret

import (
	"slices"
	"strings"

	"kustz-valtrace/shared/values"
)

// pointedAt is the place to which an operation of a JSON patch writes its value.
func (v verdicts) pointedAt(pointer string) place {
	isItem := func(step string) bool { return step == "-" || isDigits(step) }
	path := slices.DeleteFunc(values.ParsePointer("/"+strings.TrimPrefix(pointer, "/")), isItem)
	at := v.placeOf(path)
	if len(path) > 0 && path[0] == "data" && at.evidence < likely { // the target may be a Secret
		at.evidence += possible
	}
	return at
}

var (
	operationPath  = lazily(`\bpath["']?: *["']?(/[^\s"',}]+)`)
	operationValue = lazily(`\bvalue["']?:[ \t]*`)
	// operationStart is an item of a list, in either of YAML's styles.
	operationStart = lazily(`(?:- +|\{\s*)["']?(?:op|path|value)["']?:`)
)

// patches finds the values that a JSON patch writes to a secret's key, where the patch is held as text.
func (s *scanner) patches() {
	if !strings.Contains(s.text, "value") || !holdsAny(s.text, "op:", `op":`) {
		return
	}
	starts := operationStart().FindAllStringIndex(s.text, -1)
	for i, start := range starts {
		end := len(s.text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		operation := s.text[start[0]:end]
		pointer, key := operationPath().FindStringSubmatch(operation), operationValue().FindStringIndex(operation)
		if pointer != nil && key != nil {
			s.addWritten(s.names.pointedAt(pointer[1]), start[0]+key[0], start[0]+key[1], end)
		}
	}
}

// addWritten takes the value after a key. A map or a list goes whole, up to the operation's next key.
func (s *scanner) addWritten(at place, key, start, end int) {
	from, to := valueAfter(s.text, key, start, true)
	if from == to || slices.Contains([]byte("{["), s.text[start]) {
		if next := operationPath().FindStringIndex(s.text[start:end]); next != nil {
			end = start + next[0]
		}
		value := strings.TrimSpace(s.text[start:end])
		from = start + strings.Index(s.text[start:end], value)
		to = from + len(value)
	}
	if from < to && s.names.hides(at, s.text[from:to]) {
		s.add(from, to)
	}
}

// evidenceOfOperation judges the path of the operation whose value starts on line i. Its keys may stand in any order.
func evidenceOfOperation(lines []string, i int) evidence {
	const otherKeys = 2
	startsItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }
	first, last := i, i
	for first > max(0, i-otherKeys) && !startsItem(lines[first]) {
		first--
	}
	for last+1 < len(lines) && last < i+otherKeys && !startsItem(lines[last+1]) {
		last++
	}
	if pointer := operationPath().FindStringSubmatch(strings.Join(lines[first:last+1], "\n")); pointer != nil {
		return verdicts{}.pointedAt(pointer[1]).evidence
	}
	return none
}
