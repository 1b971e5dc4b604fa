package probe

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"kustz-valtrace/shared/kube/manifest"
)

// A marker is added to a string to see where it turns up, and holds the index of its key.
// It is lower-case letters and digits, so that it survives in a name, a label and a URL.
var marker = regexp.MustCompile(`(?i)zq(\d+)qz`)

func markerOf(key int) string { return "zq" + strconv.Itoa(key) + "qz" }

// addMarkers puts a key's marker into each line of each string in a value.
func addMarkers(value any, key int) (any, bool) {
	return mapScalars(value, func(scalar any) any {
		if text, ok := scalar.(string); ok && text != "" {
			return markText(text, markerOf(key))
		}
		return scalar
	})
}

var action = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// markText marks after a line's last letter or digit outside {{ }}, where it breaks neither YAML nor a template.
func markText(text, mark string) string {
	blank := func(found string) string { return strings.Repeat(" ", len(found)) }
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var out strings.Builder
	start := 0
	for line := range strings.Lines(action.ReplaceAllStringFunc(text, blank)) {
		at := start
		if last := strings.LastIndexFunc(line, isAlphanumeric); last >= 0 {
			_, size := utf8.DecodeRuneInString(line[last:])
			at += last + size
			out.WriteString(text[start:at] + mark)
		}
		start += len(line)
		out.WriteString(text[at:start])
	}
	if out.Len() > len(text) {
		return out.String()
	}
	body := strings.TrimRightFunc(text, unicode.IsSpace)
	return body + mark + text[len(body):]
}

// removeMarkers returns a copy of a value without markers, and calls found with each marker's key and its field.
func removeMarkers(value any, at manifest.Field, found func(key int, at manifest.Field)) any {
	switch value := value.(type) {
	case string:
		return stripText(value, at, found)
	case []any:
		clean := make([]any, len(value))
		for i, item := range value {
			clean[i] = removeMarkers(item, at.Item(i), found)
		}
		return clean
	case map[string]any:
		clean := make(map[string]any, len(value))
		for name, field := range value {
			below := at.Key(name)
			if mayHoldMarker(name) {
				below = at.Key(marker.ReplaceAllString(name, ""))
			}
			plain, cleaned := stripText(name, below, found), removeMarkers(field, below, found)
			// Where a template gives a key twice, a marker tells the two apart. The marked one then stands for both.
			if _, isTaken := clean[plain]; !isTaken || plain != name {
				clean[plain] = cleaned
			}
		}
		return clean
	}
	return value
}

func stripText(text string, at manifest.Field, found func(key int, at manifest.Field)) string {
	if !mayHoldMarker(text) {
		return text
	}
	return marker.ReplaceAllStringFunc(text, func(mark string) string {
		key, _ := strconv.Atoi(mark[2 : len(mark)-2]) // too large a number is no key of ours
		found(key, at)
		return ""
	})
}

// mayHoldMarker spares most text the regular expression.
func mayHoldMarker(text string) bool {
	return strings.Contains(text, "zq") || strings.Contains(text, "ZQ")
}
