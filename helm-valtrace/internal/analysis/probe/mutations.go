package probe

import (
	"strconv"
	"strings"

	"kustz-valtrace/shared/values"
)

// mapScalars copies a value with change applied to each scalar in it, and reports whether that changed any.
func mapScalars(value any, change func(any) any) (any, bool) {
	changed := values.MapScalars(value, change)
	return changed, !values.Equal(value, changed)
}

// flipAndIncrement flips the booleans in a value, and adds one to its numbers.
func flipAndIncrement(value any) (any, bool) {
	return mapScalars(value, func(scalar any) any {
		switch scalar := scalar.(type) {
		case bool:
			return !scalar
		case int64:
			return scalar + 1
		case float64:
			return scalar + max(1, scalar/(1<<40)) // adding one would not change a huge float
		}
		return scalar
	})
}

// changeFirstDigits is for strings that hold a version or a quantity, which a marker makes invalid.
func changeFirstDigits(value any) (any, bool) {
	return mapScalars(value, func(scalar any) any {
		text, _ := scalar.(string)
		at := strings.IndexAny(text, "0123456789")
		if at < 0 {
			return scalar
		}
		digit := int(text[at] - '0')
		return text[:at] + strconv.Itoa(digit%9+1) + text[at+1:] // never 0, which may not lead a number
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
