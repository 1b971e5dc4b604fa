package probe

import (
	"maps"
	"strconv"
	"strings"

	"kustz-valtrace/shared/values"
)

// edit is another value for a key.
type edit struct {
	path  values.Path
	value any
}

// putAll is values.Put for many keys, with one copy of each map on their way.
func putAll(tree map[string]any, edits []edit) map[string]any {
	copied := make(map[string]any, len(tree)+1)
	maps.Copy(copied, tree)
	below := map[string][]edit{}
	for _, one := range edits {
		if name := one.path[0]; len(one.path) > 1 {
			below[name] = append(below[name], edit{one.path[1:], one.value})
		} else {
			copied[name] = one.value
			delete(below, name)
		}
	}
	for name, edits := range below {
		branch, _ := copied[name].(map[string]any)
		copied[name] = putAll(branch, edits)
	}
	return copied
}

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
