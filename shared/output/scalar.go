package output

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// notText is what YAML 1.1 or 1.2 might read as a boolean, a null, a number or a date.
var notText = regexp.MustCompile(`(?i)^(?:y|n|yes|no|on|off|true|false|null|0[box][\da-f_+-]*|` +
	`[\d_][\d_:]*(?:\.[\d_]*)?(?:e[\d_+-]+)?|\d{4}-\d.*)$`)

// needsNoQuotes takes words of letters, digits and a few signs. Only the first may hold a colon.
func needsNoQuotes(text string) bool {
	signs := "_/"
	for i, r := range text {
		switch {
		case r == ' ' && i > 0 && text[i-1] != ' ' && text[i-1] != ':':
			signs = "_./@+=-"
		case !unicode.IsLetter(r) && (r < '0' || r > '9') && !strings.ContainsRune(signs, r):
			return false
		case i == 0:
			signs = "_./@+=-:"
		}
	}
	if text == "" || strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":") {
		return false
	}
	isLongWord := len(text) > len("false") && text[0] > '9' && text[0] != '_'
	return isLongWord || !notText.MatchString(text)
}

// scalarYAML spells a leaf on one line, so that Helm would read it back as it is.
func scalarYAML(value any) string {
	switch value := value.(type) {
	case string:
		if needsNoQuotes(value) {
			return value
		}
		return strconv.Quote(value)
	case map[string]any:
		return "{}"
	case []any:
		return "[]"
	}
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value) // NaN and the infinities
	}
	return string(text)
}

// inlineWidth is how long a list or a map may be and still be shown whole in a line.
const inlineWidth = 40

// Value spells a masked value for a table or a sentence.
func Value(value any) string {
	text := Whole(value)
	if len(text) > inlineWidth {
		switch value := value.(type) {
		case []any:
			return "[" + Count(len(value), "item") + "]"
		case map[string]any:
			return "{" + Count(len(value), "key") + "}"
		}
	}
	return text
}

// Whole is Value for a list or a map of any length.
func Whole(value any) string {
	switch value := value.(type) {
	case secret.Masked:
		if value == secret.Mask {
			return secret.Mask
		}
		return strconv.Quote(string(value))
	case []any:
		return "[" + strings.Join(lists.Map(value, Whole), ", ") + "]"
	case map[string]any:
		field := func(name string) string { return scalarYAML(name) + ": " + Whole(value[name]) }
		return "{" + strings.Join(lists.Map(lists.Keys(value), field), ", ") + "}"
	}
	return scalarYAML(value)
}
