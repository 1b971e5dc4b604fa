package release

import (
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// TouchesItem reports whether the change is to a list, and to the item of it that a user has named:
// as env[3].value, as env[name=LOG_LEVEL], or as LOG_LEVEL alone.
func (c Change) TouchesItem(name string) bool {
	selector, field := name, ""
	if list, rest, isIndexed := strings.Cut(name, "["); isIndexed {
		if !values.ParsePath(list).Equal(c.Path) {
			return false
		}
		selector, field, _ = strings.Cut(rest, "]")
		field, _, _ = strings.Cut(strings.TrimPrefix(field, "."), "[")
	}
	return !values.Equal(itemField(c.From, selector, field), itemField(c.To, selector, field))
}

// itemField returns a field of an item, the whole item for "", or nil.
func itemField(list any, selector, field string) any {
	items, _ := list.([]any)
	i, err := strconv.Atoi(selector)
	if err != nil {
		nameField, name, isPair := strings.Cut(selector, "=")
		if !isPair {
			nameField, name = "name", selector
		}
		i = slices.IndexFunc(items, func(item any) bool {
			fields, _ := item.(map[string]any)
			return name != "" && manifest.Object(fields).Text(nameField) == name
		})
	}
	if i < 0 || i >= len(items) {
		return nil
	}
	fields, isMap := items[i].(map[string]any)
	if field == "" || !isMap {
		return items[i]
	}
	value, _ := values.Lookup(fields, values.ParsePath(field))
	return value
}
