package replay

import (
	"fmt"
	"reflect"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
)

// shallow are the functions that never look inside a table: they test its size or type, or pass it on. The last row
// keeps its own books.
const shallow = templateHook + ` include tpl required default empty coalesce ternary all any
	kindIs kindOf typeIs typeOf typeIsLike list tuple
	append mustAppend push mustPush prepend mustPrepend concat compact mustCompact reverse mustReverse
	first mustFirst last mustLast rest mustRest initial mustInitial slice mustSlice
	set unset merge mustMerge mergeOverwrite mustMergeOverwrite`

// watchReads wraps the functions so that they note what they read. One that is not known here reads all that it gets.
func (l *ledger) watchReads(funcs template.FuncMap) {
	// These replace functions of text/template, which cannot be wrapped.
	funcs["print"], funcs["printf"], funcs["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	funcs["html"], funcs["js"], funcs["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper

	readers := l.readers()
	for name, function := range funcs {
		read, isKnown := readers[name]
		if !isKnown {
			read = func(arguments []any) { l.readAll(arguments) }
		}
		if read != nil {
			funcs[name] = tap(function, read)
		}
	}
	funcs["index"] = l.index
	funcs[fieldHook] = func(receiver reflect.Value, names ...string) reflect.Value {
		l.got(l.follow(unwrap(receiver), names))
		return receiver
	}
	funcs[pathHook] = func(receiver reflect.Value, names ...string) reflect.Value {
		l.follow(unwrap(receiver), names)
		return receiver
	}
	funcs[printHook] = hook(l.readAll)
	funcs[rangeHook] = hook(func(subject any) {
		if t, ok := asTable(subject); ok {
			l.readEntries(t)
		}
	})
}

// readers says what some functions read of their arguments. It has nil for those that need no wrapping.
func (l *ledger) readers() map[string]func(arguments []any) {
	byKey := func(arguments []any) { l.readPath(arguments[0], arguments[1].(string)) }
	entries := func(arguments []any) { l.readEntries(arguments) }
	readers := map[string]func([]any){
		"get": byKey, "hasKey": byKey,
		"keys": entries, "values": entries, "omit": entries,
		"pick": func(arguments []any) {
			for _, key := range arguments[1:] {
				l.readPath(arguments[0], key.(string))
			}
		},
		"pluck": func(arguments []any) {
			for _, t := range arguments[1:] {
				l.readPath(t, arguments[0].(string))
			}
		},
		"dict": func(arguments []any) {
			for i := 0; i < len(arguments); i += 2 {
				l.readAll(arguments[i]) // a key is printed
			}
		},
		"dig": func(arguments []any) {
			var keys []string
			for _, key := range arguments[:len(arguments)-2] {
				keys = append(keys, key.(string)) // dig panics on the same arguments
			}
			l.readPath(arguments[len(arguments)-1], keys...)
		},
	}
	for name := range strings.FieldsSeq(shallow) {
		readers[name] = nil
	}
	return readers
}

// tap returns a function of the same type, which first shows its arguments to read.
func tap(function any, read func(arguments []any)) any {
	inner := reflect.ValueOf(function)
	isVariadic := inner.Type().IsVariadic()
	return reflect.MakeFunc(inner.Type(), func(in []reflect.Value) []reflect.Value {
		var arguments []any
		for i, argument := range in {
			if !isVariadic || i < len(in)-1 {
				arguments = append(arguments, argument.Interface())
				continue
			}
			for _, item := range argument.Seq2() {
				arguments = append(arguments, item.Interface())
			}
		}
		read(arguments)
		if isVariadic {
			return inner.CallSlice(in)
		}
		return inner.Call(in)
	}).Interface()
}

// hook returns a function that shows a pipeline's value to read, and passes it on untouched.
func hook(read func(any)) func(reflect.Value) reflect.Value {
	return func(value reflect.Value) reflect.Value {
		read(unwrap(value))
		return value
	}
}

func unwrap(value reflect.Value) any {
	if !value.IsValid() {
		return nil
	}
	return value.Interface()
}

// follow notes what value.a.b is about to read. It returns the result, or nil if that takes more than keys.
func (l *ledger) follow(value any, names []string) any {
	for _, name := range names {
		t, ok := asTable(value)
		if !ok {
			return nil
		}
		_, hasMethods := value.(common.Values)
		switch {
		case hasMethods && name == "AsMap":
			l.got(t)
			value = t
		case hasMethods && reflect.ValueOf(value).MethodByName(name).IsValid():
			l.readAll(t)
			return nil
		default:
			l.note(t, oneKey, name)
			value = t[name]
		}
	}
	return value
}

// index does what the builtin does where that succeeds. A Recording is made only of a render that has succeeded.
func (l *ledger) index(item reflect.Value, keys ...reflect.Value) reflect.Value {
	for _, key := range keys {
		item, key = reflect.Indirect(reflect.ValueOf(unwrap(item))), reflect.ValueOf(unwrap(key))
		if item.Kind() != reflect.Map {
			item = item.Index(int(key.Convert(reflect.TypeFor[int]()).Int()))
			continue
		}
		if t, ok := asTable(item.Interface()); ok {
			l.note(t, oneKey, key.String())
		}
		if found := item.MapIndex(key); found.IsValid() {
			item = found
		} else {
			item = reflect.Zero(item.Type().Elem())
		}
	}
	l.got(unwrap(item))
	return item
}
