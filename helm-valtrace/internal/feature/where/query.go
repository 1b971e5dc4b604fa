package where

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

// Query is the end of a field's path, as the user typed it.
type Query []segment

// segment is one name. item is the index or the name in brackets after it, or "" for any item.
type segment struct{ name, item string }

var (
	segmentSyntax = regexp.MustCompile(`^((?:[^.\[\]\\]|\\.)+)(?:\[([^\]]*)\])?(?:\.|$)`)
	// freeFormName matches the rest of a path after a map whose keys may hold dots, such as prometheus.io/scrape.
	freeFormName = regexp.MustCompile(`(?i)^(.*\b(?:annotations|labels|matchLabels|nodeSelector|data|stringData)\.)(.+)$`)
)

// ParseQuery reads a field such as tolerations, resources.limits.memory or containers[web].env.
func ParseQuery(typed string) (Query, error) {
	rest := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(typed), ":"), ".")
	if parts := freeFormName.FindStringSubmatch(rest); parts != nil && !strings.Contains(parts[2], `\`) {
		rest = parts[1] + values.Path{parts[2]}.String()
	}
	var query Query
	for rest != "" || query == nil {
		parts := segmentSyntax.FindStringSubmatch(rest)
		if parts == nil {
			return nil, diag.Errorf(diag.Origin{}, "cannot read the field %q", typed).
				Fix("write it as tolerations, resources.limits.memory or containers[web].env")
		}
		query = append(query, segment{name: values.ParsePath(parts[1])[0], item: strings.TrimSuffix(parts[2], "*")})
		rest = rest[len(parts[0]):]
	}
	return query, nil
}

func (q Query) last() string { return q[len(q)-1].name }

// isWholePath reports whether the query leads from the root of an object. metadata.labels then means no other labels.
func (q Query) isWholePath(shape *strict.Shape) bool {
	for i, segment := range q {
		if i == 0 && shape.Fields[segment.name] == nil {
			return false
		}
		if shape = shape.Field(segment.name); shape != nil && shape.Type == strict.List {
			shape = shape.Item()
		}
	}
	return shape != nil
}

// matches reports whether a field ends as the query does. Letter case is free.
func (q Query) matches(field manifest.Field, fromRoot bool) bool {
	for i, segment := range slices.Backward(q) {
		var item *manifest.Step
		if last := len(field) - 1; last >= 0 && field[last].IsItem() {
			item, field = &field[last], field[:last]
		}
		switch {
		case len(field) == 0 || !strings.EqualFold(field[len(field)-1].Name, segment.name):
			return false
		case i == len(q)-1 && item != nil:
			return false // the query is about the list, whichever of its items it names
		case item != nil && segment.item != "" && segment.item != item.Name && segment.item != strconv.Itoa(item.Index):
			return false
		}
		field = field[:len(field)-1]
	}
	return len(field) == 0 || !fromRoot
}

// startIn returns the index of the query's first name in a field that it matches.
func (q Query) startIn(field manifest.Field) int {
	i := len(field)
	for names := 0; names < len(q); {
		if i--; !field[i].IsItem() {
			names++
		}
	}
	return i
}

// fieldsIn returns the fields of an object that the query matches, in order.
func (q Query) fieldsIn(object manifest.Object, shape *strict.Shape) []manifest.Field {
	var fields []manifest.Field
	fromRoot := q.isWholePath(shape)
	var visit func(at manifest.Field, value any)
	visit = func(at manifest.Field, value any) {
		if q.matches(at, fromRoot) {
			fields = append(fields, at)
		}
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				visit(at.Key(name), value[name])
			}
		case []any:
			for i, item := range value {
				visit(itemOf(at, i, item), item)
			}
		}
	}
	visit(nil, map[string]any(object))
	return fields
}

func itemOf(list manifest.Field, index int, item any) manifest.Field {
	return append(slices.Clip(list), manifest.Step{Index: index, Name: manifest.ItemName(item)})
}
