package spec

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

var (
	assignment = regexp.MustCompile(`(?s)^((?:[^=\\\s]|\\.)+)=(.*)$`)
	indexed    = regexp.MustCompile(`^(.+)\[(\d{1,6})\]$`)
	// What Helm would take for the next assignment of the same flag.
	nextAssignment = regexp.MustCompile(
		`,(?:namespace|(?:service|sidecars|workers|jobs|cronjobs|ingress|labels|configmaps|secrets)\.[\w.-]+)=`)
)

// addSet applies one PATH=VALUE. Its errors never repeat the value.
func (l *loader) addSet(text string) error {
	parts := assignment.FindStringSubmatch(text)
	if parts == nil {
		return diag.Errorf(diag.Origin{Kind: diag.Set, Source: "--set"}, "this is not PATH=VALUE").Under("set", "").
			Fix("write --set service.replicas=3, say")
	}
	origin := diag.Origin{Kind: diag.Set, Source: "--set " + parts[1]}
	if nextAssignment.MatchString(parts[2]) {
		return diag.Errorf(origin, "the value seems to hold a second assignment after a comma").Under("set", parts[1]).
			Fix("give each its own --set")
	}
	path := values.ParsePath(parts[1])
	if first := strings.TrimRight(path[0], appendSign+"[]0123456789"); strings.EqualFold(first, extendsKey) {
		return diag.Errorf(origin, "only a file can extend another").Under("set", extendsKey).
			Fix("name the file with -c, before the app's own")
	}
	return l.assign(path, parts[2], origin)
}

// assign follows a path through the types, which say how to read the value, and adds that as a layer.
func (l *loader) assign(path values.Path, text string, origin diag.Origin) error {
	var key values.Path
	t := reflect.TypeFor[Spec]()
	for i, name := range path {
		s, inner := shapeOf(t)
		index := -1
		if parts := indexed.FindStringSubmatch(name); parts != nil && s == object {
			name = parts[1]
			index, _ = strconv.Atoi(parts[2]) // the pattern allows only a few digits
		}
		switch s {
		case object:
			name, appends := strings.CutSuffix(name, appendSign)
			f, ok := fieldsOf(inner).find(name)
			if !ok {
				return l.unknownField(name, fieldsOf(inner), key, origin)
			}
			key, t = key.Child(f.key), f.Type
			if appends {
				return l.assignMore(f, key, i == len(path)-1 && index < 0, text, origin)
			}
		case dictionary, named:
			key, t = key.Child(name), inner
		default:
			return diag.Errorf(origin, "%s has no fields", key).Under("set", key.String()).
				Fix(`set it whole; a dot inside a name is written \.`)
		}
		if index < 0 {
			continue
		}
		at := Place{Key: key, Node: l.tree.Find(key...)}
		switch s, inner = shapeOf(t); {
		case s == named && at.Given() && index < len(l.entryNames(at)):
			key, t = key.Child(l.entryNames(at)[index]), inner
		case s == list && i == len(path)-1:
			return l.assignItem(at, index, inner, text, origin)
		default:
			return diag.Errorf(origin, "cannot set that item of %s", key).Under("set", key.String()).
				Fix("name an entry, as in sidecars.proxy.image, or set the whole list")
		}
	}
	value, err := l.flagValue(text, t, key, origin)
	l.addAt(key, value)
	return err
}

// assignMore applies PATH+=VALUE. isLast says that the sign ends the path.
func (l *loader) assignMore(f field, key values.Path, isLast bool, text string, origin diag.Origin) error {
	if !isLast || !f.appendable() {
		return notAppendable(f, key, origin)
	}
	more, err := l.flagValue(text, f.Type, key, origin)
	l.addAt(key, l.appended(nil, more, key))
	return err
}

func (l *loader) assignItem(at Place, index int, t reflect.Type, text string, origin diag.Origin) error {
	list := &values.Node{Kind: values.List, Origin: origin, ValueAt: origin}
	if at.Given() {
		list.Items = slices.Clone(at.Node.Items)
	}
	if index > len(list.Items) {
		return diag.Errorf(origin, "%s has no item %d", at.Key, index).Under("set", at.Key.String()).
			Fix("items count from 0, and %d adds one", len(list.Items))
	}
	item, err := l.flagValue(text, t, at.Key, origin)
	if item != nil {
		list.Items = slices.Replace(list.Items, index, min(index+1, len(list.Items)), item)
		list.Items = slices.DeleteFunc(list.Items, func(item *values.Node) bool { return item.Kind == values.Null })
		l.addAt(at.Key, list)
	}
	return err
}

// addAt adds a layer with one value. The sections around it keep the places that files gave them.
func (l *loader) addAt(key values.Path, value *values.Node) {
	if value == nil {
		return
	}
	for i, name := range slices.Backward(key) {
		l.noteRank(key[:i+1])
		origin := value.Origin
		if section := l.tree.Find(key[:i]...); section != nil && section.Kind == values.Map {
			origin = section.Origin
		}
		value = values.FromPlain(map[string]any{}, origin).WithField(name, value)
	}
	l.add(value)
}

// flagValue reads text as it is for a scalar, and as YAML for a map or a list. A list may also be Helm's {a,b}.
func (l *loader) flagValue(text string, t reflect.Type, key values.Path, origin diag.Origin) (*values.Node, error) {
	var value any = text
	s, _ := shapeOf(t)
	switch {
	case text == "null":
		node := values.FromPlain(nil, origin)
		node.Text = text
		return node, nil
	case s == scalar:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(n, 10) == text {
			value = n
		}
	case s == list && !strings.HasPrefix(text, "["):
		items := []any{}
		if inner, ok := strings.CutPrefix(text, "{"); !ok || !strings.HasSuffix(inner, "}") {
			items = append(items, text)
		} else if inner != "}" {
			for item := range strings.SplitSeq(strings.TrimSuffix(inner, "}"), ",") {
				items = append(items, item)
			}
		}
		value = items
	default:
		documents, findings := ReadDocuments(source.Span{Data: []byte(text), Origin: origin})
		if len(documents) != 1 || len(findings) > 0 {
			return nil, diag.Errorf(origin, "the value is not valid YAML").Under("set", key.String()).
				Fix("write [a, b] for a list, and {a: b} for a map")
		}
		documents[0].Each(func(node *values.Node) { node.Origin, node.ValueAt = origin, origin }) // a flag has no lines
		return l.canonical(documents[0], t, key), nil
	}
	return l.canonical(values.FromPlain(value, origin), t, key), nil
}
