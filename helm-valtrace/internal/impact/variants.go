package impact

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/values"
)

// A marker is lower-case letters and digits, so that it survives in a name, a label and a URL.
var marker = regexp.MustCompile(`(?i)zq(\d+)qz`)

func markerOf(key int) string { return "zq" + strconv.Itoa(key) + "qz" }

// mapScalars copies a value with change applied to each scalar in it, and reports whether that changed any.
func mapScalars(value any, change func(any) any) (any, bool) {
	var visit func(any) any
	visit = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			copied := make(map[string]any, len(value))
			for name, field := range value {
				copied[name] = visit(field)
			}
			return copied
		case []any:
			copied := make([]any, len(value))
			for i, item := range value {
				copied[i] = visit(item)
			}
			return copied
		}
		return change(value)
	}
	changed := visit(value)
	return changed, !values.Equal(value, changed)
}

// marked puts a key's marker into each line of each string in a value.
func marked(value any, key int) (any, bool) {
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
	outside := action.ReplaceAllStringFunc(text, func(found string) string { return strings.Repeat(" ", len(found)) })
	var out strings.Builder
	start := 0
	for line := range strings.Lines(outside) {
		at := start
		if last := strings.LastIndexFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }); last >= 0 {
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

// nudged flips the booleans in a value, and adds one to its numbers.
func nudged(value any) (any, bool) {
	return mapScalars(value, func(scalar any) any {
		switch scalar := scalar.(type) {
		case bool:
			return !scalar
		case int64:
			return scalar + 1
		case float64:
			return scalar + max(1, scalar/(1<<40))
		}
		return scalar
	})
}

// redigited changes the first digit of each string, for versions and quantities, which a marker makes invalid.
func redigited(value any) (any, bool) {
	return mapScalars(value, func(scalar any) any {
		text, _ := scalar.(string)
		at := strings.IndexAny(text, "0123456789")
		if at < 0 {
			return scalar
		}
		return text[:at] + strconv.Itoa(int(text[at]-'0')%9+1) + text[at+1:]
	})
}

// opposites returns values that a template's "if" takes the other way. Null deletes the key.
func opposites(value any, key int) []any {
	mark := markerOf(key)
	switch value := value.(type) {
	case nil:
		return []any{mark, map[string]any{mark: mark}, []any{map[string]any{"name": mark}}}
	case map[string]any:
		return []any{map[string]any{mark: mark}, map[string]any{mark: map[string]any{"name": mark}}}
	case []any:
		if len(value) == 0 {
			return []any{[]any{mark}, []any{map[string]any{"name": mark}}}
		}
		return []any{[]any{}}
	case string:
		if value == "" {
			return []any{mark, "1"}
		}
		return []any{""}
	case float64, int64:
		if !values.Equal(value, int64(0)) {
			return []any{int64(0)}
		}
	}
	return nil
}

// unmarked returns a node without markers, and calls found with each marker's key and the way to it.
func unmarked(node *values.Node, at manifest.Field, found func(key int, at manifest.Field)) *values.Node {
	strip := func(text string, at manifest.Field) string {
		if !strings.Contains(text, "zq") && !strings.Contains(text, "ZQ") {
			return text
		}
		return marker.ReplaceAllStringFunc(text, func(mark string) string {
			key, _ := strconv.Atoi(mark[2 : len(mark)-2]) // too large a number is no key of ours
			found(key, at)
			return ""
		})
	}
	clean := &values.Node{Kind: node.Kind, Text: strip(node.Text, at)}
	for i, item := range node.Items {
		clean.Items = append(clean.Items, unmarked(item, into(at, "", i), found))
	}
	if node.Fields != nil {
		clean.Fields = make(map[string]*values.Node, len(node.Fields))
	}
	for name, field := range node.Fields {
		below := into(at, marker.ReplaceAllString(name, ""), -1)
		clean.Fields[strip(name, below)] = unmarked(field, below, found)
	}
	return clean
}
