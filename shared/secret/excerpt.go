package secret

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

var (
	// The start of a line of YAML: indentation and dashes, then perhaps a key.
	lineHead   = regexp.MustCompile(`^([ \t]*(?:-[ \t]+)*)(?:["']?([\w./ -]+?)["']?[ \t]*:(?:[ \t]+|$))?`)
	nameOnLine = regexp.MustCompile(`[A-Za-z_][\w.-]*`)
)

// Line returns line n of a file, which may be nil, fit to be quoted, or false if none of it is.
// The file may be broken, so that its secrets were never learned: the text around the line decides.
func (r *Redactor) Line(file *source.File, n int, broken bool) (string, bool) {
	if file == nil {
		return "", false
	}
	lines := file.Lines()
	switch {
	case n < 1 || n > len(lines):
		return "", false
	case r.show:
		return lines[n-1], true
	case file.IsSecret():
		return "", false
	}
	line := lines[n-1]
	if keep := safeLength(lines, n-1, broken); keep < len(line) {
		line = line[:keep] + Mask
	}
	if at := strings.Index(" "+line, " #"); at >= 0 {
		line = line[:at] + r.Comment(line[at:])
	}
	return r.quoted(line, broken), true
}

// quoted masks what is left of a line. Its key is a name, and the rest is data.
func (r *Redactor) quoted(line string, broken bool) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	head := lineHead.FindStringSubmatch(line)
	spans := r.byLooks(line)
	for _, found := range r.known.find(line) {
		if found.end > len(head[0]) || !isOwnWord(line, found) {
			spans = append(spans, found)
		}
	}
	if broken { // in a file that parses, a quoted word is a whole value, and no piece of another
		spans = append(spans, r.known.findParts(line)...)
	}
	if value := valueOn(line); isTypedPassword(value) {
		start := len(head[0]) + strings.Index(line[len(head[0]):], value)
		spans = append(spans, span{start, start + len(value)})
	}
	return cover(line, spans)
}

// valueOn returns what follows a line's key, without its quotes and its comment.
func valueOn(line string) string {
	value, _, _ := strings.Cut(line[len(lineHead.FindString(line)):], " #")
	return strings.Trim(value, "\"' \t")
}

// Quote is Line for the line at an origin, in the files that the redactor knows.
func (r *Redactor) Quote(at diag.Origin) (string, bool) {
	return r.Line(r.files.Lookup(at.Source), at.Line, false)
}

// safeLength returns how much of line i comes before any secret.
func safeLength(lines []string, i int, broken bool) int {
	line, head := lines[i], len(lineHead.FindString(lines[i]))
	keep := len(line)
	// In a broken file it may be the rest of the secret above, wrongly indented.
	above := previous(lines, i)
	continues := broken && above >= 0 &&
		(evidenceOn(lines, above) >= likely || verdicts{}.mentionsCredential(lines[above]))
	found := evidenceOn(lines, i)
	if continues || found.covers(valueOn(line)) || broken && found >= likely {
		keep = head
	}
	if !broken && !strings.ContainsAny(line, "{[") {
		return keep
	}
	for _, at := range nameOnLine.FindAllStringIndex(line[:keep], -1) {
		before, name, after := line[:at[0]], line[at[0]:at[1]], line[at[1]:]
		switch {
		case !isCredential(name) || strings.HasPrefix(after, "://"):
		case strings.ContainsAny(before, "{[") && strings.Contains(before, "value"):
			return head // {value: …, name: PASSWORD}
		default:
			return min(keep, len(line)-len(strings.TrimLeft(after, `"':=, `)))
		}
	}
	return keep
}

// excerpt returns the line at an origin for a finding, or nil if it cannot be shown.
func (r *Redactor) excerpt(at diag.Origin, broken bool) *diag.Excerpt {
	file := r.files.Lookup(at.Source)
	line, ok := r.Line(file, at.Line, broken)
	if !ok || strings.TrimSpace(line) == "" {
		return nil
	}
	// Past the first mask the columns no longer hold, so the caret stops there.
	shown, original := []rune(line), []rune(file.Line(at.Line))
	caret := 0
	for caret < min(at.Column-1, len(shown), len(original)) && shown[caret] == original[caret] {
		caret++
	}
	return &diag.Excerpt{Before: string(shown[:caret]), After: string(shown[caret:])}
}

func (v verdicts) mentionsCredential(line string) bool {
	return slices.ContainsFunc(nameOnLine.FindAllString(line, -1), v.isCredential)
}

// evidenceOn works out a line's key path from the indentation above it, and judges that.
func evidenceOn(lines []string, i int) evidence {
	var path []string
	depth := len(lines[i]) + 1
	for j := i; j >= 0 && depth > 0; j = previous(lines, j) {
		if len(path) == 0 && strings.Contains(lines[j], "BEGIN") && strings.Contains(lines[j], "PRIVATE KEY") {
			return total
		}
		// The pattern is too slow for each line of a long list.
		text := strings.TrimPrefix(strings.TrimLeft(lines[j], " "), "- ")
		if j != i && len(lines[j])-len(text) >= depth {
			continue
		}
		head := lineHead.FindStringSubmatch(lines[j])
		if j != i && (head[2] == "" || len(head[1]) >= depth) {
			continue
		}
		if depth = len(head[1]); head[2] == "" {
			depth++ // the rest of a value belongs to the key above, even when it is level with it
			continue
		}
		if head[2] == "value" && namesCredential(lines, j) {
			return certain
		}
		if head[2] == "value" {
			if found := evidenceOfOperation(lines, j); found > none {
				return found
			}
		}
		if head[2] == "data" && slices.ContainsFunc(lines, isSecretKind) {
			return total
		}
		path = append(path, head[2])
	}
	slices.Reverse(path)
	return verdicts{}.placeOf(path).evidence
}

// isSecretKind leaves out the kinds that only say where a secret is fetched from.
func isSecretKind(line string) bool {
	return strings.Contains(line, "kind:") &&
		strings.Count(line, "Secret") > strings.Count(line, "ExternalSecret")+strings.Count(line, "SecretStore")
}

// namesCredential reports whether a line beside line i is "name: DB_PASSWORD" or its like.
func namesCredential(lines []string, i int) bool {
	for _, line := range lines[max(0, previous(lines, i)):min(len(lines), i+2)] {
		head := lineHead.FindStringSubmatch(line)
		if (head[2] == "name" || head[2] == "key") && isCredential(nameOnLine.FindString(line[len(head[0]):])) {
			return true
		}
	}
	return false
}

// previous returns the nearest line above i that is neither blank nor a comment, or -1.
func previous(lines []string, i int) int {
	for i--; i >= 0; i-- {
		if text := strings.TrimSpace(lines[i]); text != "" && text[0] != '#' {
			break
		}
	}
	return i
}
