package spec

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/values"
)

// decode fills target from a canonical node. What is left out still learns its place.
func (l *loader) decode(at Place, target reflect.Value) {
	if located, ok := target.Addr().Interface().(interface{ locate(Place) }); ok {
		located.locate(at)
	}
	s, inner := shapeOf(target.Type())
	if wrapped, ok := target.Addr().Interface().(wrapper); ok {
		target = wrapped.value()
		if !at.Given() {
			return
		}
	}
	if target.Kind() == reflect.Pointer {
		if !at.Given() {
			return
		}
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case s == object:
		for _, f := range fieldsOf(inner) {
			l.decode(l.choose(at.Below(f.key), f.choices()), target.FieldByIndex(f.Index))
		}
	case !at.Given():
	case s == scalar:
		l.scalar(at, target)
	case s == dictionary:
		l.dictionary(at, target)
	case s == named:
		for _, name := range l.entryNames(at) {
			l.decode(l.entry(at, name), appendTo(target))
		}
	default:
		for _, item := range at.Node.Items {
			l.decode(Place{Key: at.Key, Node: item, Origin: item.Origin}, appendTo(target))
		}
	}
}

func appendTo(slice reflect.Value) reflect.Value {
	slice.Set(reflect.Append(slice, reflect.Zero(slice.Type().Elem())))
	return slice.Index(slice.Len() - 1)
}

// entryNames lists the entries of a named list in the order in which they first appeared.
func (l *loader) entryNames(at Place) []string {
	names := slices.DeleteFunc(at.Node.Names(), func(name string) bool { return !at.Below(name).Given() })
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Compare(l.rank[at.Key.Child(a).String()], l.rank[at.Key.Child(b).String()])
	})
	return names
}

// entry gives its name to an entry that was written under it, as --set sidecars.proxy.image=… does.
func (l *loader) entry(list Place, name string) Place {
	at := list.Below(name)
	if !at.Below("name").Given() {
		at.Node = at.Node.With(values.Path{"name"}, values.FromPlain(name, at.Origin))
	}
	return at
}

// dictionary keeps deleted keys, because they also delete what the files beneath them set.
func (l *loader) dictionary(at Place, target reflect.Value) {
	target.Set(reflect.MakeMap(target.Type()))
	for name, node := range at.Node.Fields {
		below := at.Below(name)
		if node.Kind == values.Null && node.Text == "" && len(node.Replaced) == 0 {
			empty := *node // FOO: with nothing to delete
			empty.Kind, empty.Value = values.Scalar, ""
			below.Node = &empty
		}
		if below.Given() || target.Type().Elem() == reflect.TypeFor[Text]() {
			value := reflect.New(target.Type().Elem()).Elem()
			l.decode(below, value)
			target.SetMapIndex(reflect.ValueOf(name).Convert(target.Type().Key()), value)
		}
	}
}

// choose matches a word in any letter case, and gives it its proper one.
func (l *loader) choose(at Place, choices []string) Place {
	if choices == nil || !at.Given() {
		return at
	}
	i := slices.IndexFunc(choices, func(choice string) bool {
		return strings.EqualFold(choice, at.Node.Text)
	})
	if i >= 0 {
		proper := *at.Node
		proper.Text, at.Node = choices[i], &proper
		return at
	}
	if at.Node.Text != "" {
		l.refuse(at.Errorf("value", "%s cannot be %q", at.Key, at.Node.Text).
			Fix("choose one of %s", strings.Join(choices, ", ")).Suggest(at.Node.Text, choices))
	}
	at.Node = nil
	return at
}

func (l *loader) scalar(at Place, target reflect.Value) {
	text := at.Node.Text
	switch target.Kind() {
	case reflect.String:
		target.SetString(text)
	case reflect.Bool:
		word := strings.ToLower(text)
		target.SetBool(slices.Contains([]string{"true", "yes", "on"}, word))
		if !target.Bool() && !slices.Contains([]string{"false", "no", "off"}, word) {
			l.refuse(at.Errorf("type", "%s takes true or false", at.Key).Fix("write one of the two"))
		}
	case reflect.Int32, reflect.Int64:
		if target.Type() == reflect.TypeFor[Replicas]() && strings.EqualFold(text, externalWord) {
			target.SetInt(int64(External))
			return
		}
		// A leading zero is octal to some readers and decimal to others.
		n, err := strconv.ParseInt(text, 10, target.Type().Bits())
		if err != nil || n < 0 || len(text) > 1 && text[0] == '0' {
			l.refuse(at.Errorf("type", "%s takes a whole number, 0 or more", at.Key).
				Fix("write digits only, with no unit and no leading zero"))
			return
		}
		target.SetInt(n)
	default: // a number or a percentage
		if _, err := strconv.Atoi(text); err != nil {
			text = strconv.Quote(text)
		}
		if json.Unmarshal([]byte(text), target.Addr().Interface()) != nil {
			l.refuse(at.Errorf("type", "%s takes a whole number or a percentage", at.Key).Fix("write 1 or 25%%, say"))
		}
	}
}
