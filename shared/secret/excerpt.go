package secret

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/source"
)

var (
	// The start of a line of YAML: indentation and dashes, then perhaps a key.
	lineHead   = regexp.MustCompile(`^([ \t]*(?:-[ \t]+)*)(?:["']?([\w./ -]+?)["']?[ \t]*:(?:[ \t]+|$))?`)
	nameOnLine = regexp.MustCompile(`[A-Za-z_][\w.-]*`)
)

// Line returns line n of a file, fit to be quoted in a message, or false if none of it is.
// The file may be broken, so that its secrets were never learned: the text around the line decides.
func (m *Masker) Line(file *source.File, n int, broken bool) (string, bool) {
	lines := file.Lines()
	switch {
	case n < 1 || n > len(lines):
		return "", false
	case m.Off:
		return lines[n-1], true
	case file.IsSecret():
		return "", false
	}
	line := lines[n-1]
	keep := len(line)
	if head := lineHead.FindStringSubmatch(line); sensitiveLine(lines, n-1) {
		keep = len(head[0])
	} else if above := previous(lines, n-1); broken && above >= 0 && (sensitiveLine(lines, above) || mentionsCredential(lines[above])) {
		keep = len(head[0]) // it may be the rest of the secret above, wrongly indented
	}
	for _, at := range nameOnLine.FindAllStringIndex(line[:keep], -1) {
		if rest := strings.TrimLeft(line[at[1]:], `"':=, `); (broken || strings.ContainsAny(line, "{[")) && IsCredential(line[at[0]:at[1]]) && !strings.HasPrefix(line[at[1]:], "://") {
			if strings.ContainsAny(line[:at[0]], "{[") && strings.Contains(line[:at[0]], "value") {
				keep = len(lineHead.FindString(line)) // {value: …, name: PASSWORD}
			} else {
				keep = min(keep, len(line)-len(rest))
			}
			break
		}
	}
	if keep < len(line) {
		line = line[:keep] + Mask
	}
	return m.Text(line), true
}

func mentionsCredential(line string) bool {
	return slices.ContainsFunc(nameOnLine.FindAllString(line, -1), IsCredential)
}

// sensitiveLine works out a line's key path from the indentation above it, and judges that.
func sensitiveLine(lines []string, i int) bool {
	var path []string
	depth := len(lines[i]) + 1
	for j := i; j >= 0 && depth > 0; j = previous(lines, j) {
		head := lineHead.FindStringSubmatch(lines[j])
		if strings.Contains(lines[j], "BEGIN") && strings.Contains(lines[j], "PRIVATE KEY") && len(path) == 0 {
			return true
		}
		if j != i && (head[2] == "" || len(head[1]) >= depth) {
			continue
		}
		if depth = len(head[1]); head[2] == "" {
			depth++ // the rest of a value belongs to the key above, even when it is level with it
			continue
		}
		if head[2] == "value" && namesCredential(lines, j) || head[2] == "data" && slices.ContainsFunc(lines, isSecretKind) {
			return true
		}
		path = append(path, head[2])
	}
	slices.Reverse(path)
	return IsSensitive(path)
}

func isSecretKind(line string) bool {
	return strings.Contains(line, "kind:") && strings.Contains(line, "Secret")
}

// namesCredential reports whether a line beside line i is "name: DB_PASSWORD" or its like.
func namesCredential(lines []string, i int) bool {
	for _, line := range lines[max(0, previous(lines, i)):min(len(lines), i+2)] {
		head := lineHead.FindStringSubmatch(line)
		if (head[2] == "name" || head[2] == "key") && IsCredential(nameOnLine.FindString(line[len(head[0]):])) {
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
