package secret

import (
	"regexp"
	"strings"
)

// configLine matches indentation and dashes, then perhaps a key.
var configLine = regexp.MustCompile(`^([ \t]*(?:-[ \t]+)*)(?:["']?([\w./-]+)["']?(?:[ \t]*=[ \t]+|=\b|:(?:[ \t]+|$)))?`)

// nestedValues finds the values in a config file that lie below a secret's key, or in its [section].
// They are masked where they stand and not learned, because most are plain words that turn up everywhere.
func (v verdicts) nestedValues(text string) (spans []span) {
	if !strings.Contains(text, "\n") {
		return nil
	}
	type level struct {
		indent int
		evidence
		inside bool
	}
	above, end := []level{{indent: -1}}, 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		line = strings.TrimRight(line, ", \t\r\n")
		if name, ok := strings.CutPrefix(line, "["); ok && strings.HasSuffix(name, "]") {
			above = []level{{indent: -1}}
			if v.of(name).opens {
				above[0].evidence, above[0].inside = likely, true
			}
			continue
		}
		head := configLine.FindStringSubmatch(line)
		value := line[len(head[0]):]
		if head[2] == "" && (strings.Trim(value, "{}[]-") == "" || value[0] == '#') {
			continue
		}
		for above[len(above)-1].indent >= len(head[1]) {
			above = above[:len(above)-1]
		}
		here := above[len(above)-1]
		if head[2] != "" {
			here.indent = len(head[1])
			here.evidence, here.inside = v.step(head[2], here.inside)
			above = append(above, here)
		}
		if v.isCredential(head[2]) {
			continue
		}
		bare := strings.Trim(value, `"'`)
		if here.inside && strings.Trim(bare, "|>+-") != "" && here.covers(bare) && !placeholder().MatchString(bare) {
			from := start + len(head[0]) + strings.Index(value, bare)
			spans = append(spans, span{from, from + len(bare)})
		}
	}
	return withoutMounts(text, spans)
}
