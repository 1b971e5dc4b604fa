package lint

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

var ignoreComment = regexp.MustCompile(`#.*\bvaltrace:ignore\b[ =]*([a-z-]+(?:, *[a-z-]+)*)?`)

// Ignored reports whether a comment on a line, or alone above it, switches a rule off there.
func Ignored(files *source.Set, at diag.Origin, rule string) bool {
	ignores := func(line string) bool {
		if !strings.Contains(line, "valtrace:") {
			return false
		}
		match := ignoreComment.FindStringSubmatch(line)
		if match == nil {
			return false
		}
		rules := strings.ReplaceAll(match[1], " ", "")
		return rules == "" || slices.Contains(strings.Split(rules, ","), rule)
	}
	above := strings.TrimSpace(files.Line(at.At(at.Line-1, 0)))
	return ignores(files.Line(at)) || strings.HasPrefix(above, "#") && ignores(above)
}

// IgnoreComment returns a line's comment behind its key, so that it stays the same when the value changes, or "".
func IgnoreComment(line string) string {
	at := ignoreComment.FindStringIndex(line)
	if at == nil {
		return ""
	}
	key, _, _ := strings.Cut(line[:at[0]], ":")
	return strings.TrimSpace(key) + line[at[0]:at[1]]
}

// Filter drops the findings of the disabled rules, and those that are Ignored.
func Filter(findings diag.List, disabled []string, files *source.Set) diag.List {
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		return slices.Contains(disabled, f.Rule) || Ignored(files, f.Origin, f.Rule)
	})
}
