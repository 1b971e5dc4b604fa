package references

import (
	"cmp"
	"slices"
	"strings"
)

// call applies a template function. One that is not known here uses its arguments whole.
func (w *walker) call(function string, arguments []*value) *value {
	if must, ok := strings.CutPrefix(function, "must"); ok && must != "" {
		function = strings.ToLower(must[:1]) + must[1:]
	}
	if result, ok := callOnCollection(function, arguments); ok {
		return result
	}
	if result, ok := callOnEncoding(function, arguments); ok {
		return result
	}
	markConditions(function, arguments)
	switch function {
	case "include":
		if len(arguments) == 2 {
			return w.include(arguments[0], arguments[1])
		}
	case "fail":
		either(arguments...).markPrinted()
		return &value{isBlank: true}
	case "not", "empty", "len", "kindIs", "kindOf", "typeIs", "typeOf", "eq", "ne", "lt", "le", "gt", "ge":
		// These look at their arguments, and at nothing below them.
	case "ternary":
		return eitherOrComputed(arguments[:min(2, len(arguments)):min(2, len(arguments))]...)
	case "default", "coalesce", "and", "or", "required", "deepCopy", "omit", "pick", "unset",
		"concat", "compact", "uniq", "reverse", "without", "rest", "initial":
		return eitherOrComputed(arguments...)
	case "print", "printf", "println", "quote", "squote", "toString", "cat":
		for _, argument := range arguments {
			argument.markPrinted()
		}
		return cmp.Or(knownText(function, arguments), &value{textOf: either(arguments...)})
	default:
		for _, argument := range arguments {
			argument.escape()
		}
	}
	return nil
}

// markConditions records the arguments that a function takes for true or false, or looks at in another way.
func markConditions(function string, arguments []*value) {
	for i, argument := range arguments {
		isLast := i == len(arguments)-1
		switch function {
		case "not", "empty":
			argument.mark(Tested)
		case "and":
			if !isLast { // the last one is the result
				argument.mark(Tested)
			}
		case "ternary":
			if isLast {
				argument.mark(Tested)
			}
		case "len", "kindIs", "kindOf", "typeIs", "typeOf", "eq", "ne", "lt", "le", "gt", "ge":
			argument.mark(Inspected)
		}
	}
}

// callOnEncoding follows a value into YAML or JSON and back, which is how a helper returns one.
func callOnEncoding(function string, arguments []*value) (*value, bool) {
	if len(arguments) == 0 {
		return nil, false
	}
	text := arguments[len(arguments)-1]
	switch function {
	case "toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson":
		return &value{encoded: eitherOrComputed(text)}, true
	case "fromYaml", "fromYamlArray", "fromJson", "fromJsonArray":
		return eitherOrComputed(encodedIn(text)), true
	case "indent", "nindent", "trim":
		if text != nil && text.isBlank {
			return text, true
		}
	case "tpl":
		text.escape() // it is the dot here, and the template may read any of it
		text = arguments[0]
	default:
		return nil, false
	}
	if encoded := encodedIn(text); encoded != nil {
		return &value{encoded: encoded}, true
	}
	return nil, true
}

// encodedIn returns the value that a text holds as YAML or JSON. Whatever else the text may be cannot be followed.
func encodedIn(text *value) *value {
	if text == nil {
		return nil
	}
	(&value{keys: text.keys, fields: text.fields, isContext: text.isContext}).escape()
	return text.encoded
}

// callOnCollection applies the functions that build dicts and lists, or take them apart.
func callOnCollection(function string, arguments []*value) (*value, bool) {
	made := &value{fields: map[string]*value{}}
	switch {
	case function == "dict":
		for pair := range slices.Chunk(arguments, 2) {
			made.fields[pair[0].name()] = either(made.fields[pair[0].name()], pair[len(pair)-1])
		}
	case function == "list" || function == "tuple":
		made.fields[anyName] = eitherOrComputed(arguments...)
	case len(arguments) == 0:
		return nil, false
	default:
		return access(function, arguments[0], arguments[1:])
	}
	return made, true
}

func access(function string, first *value, rest []*value) (*value, bool) {
	switch function {
	case "index", "get", "hasKey":
		for _, index := range rest {
			first = first.field(index.name())
		}
		return first, true
	case "dig":
		if len(rest) < 2 {
			return nil, false
		}
		found := rest[len(rest)-1].field(first.name())
		for _, index := range rest[:len(rest)-2] {
			found = found.field(index.name())
		}
		return eitherOrComputed(found, rest[len(rest)-2]), true
	case "first", "last":
		return first.field(anyName), true
	case "keys":
		either(append(rest, first)...).field(anyName)
		return nil, true
	case "values":
		return &value{fields: map[string]*value{anyName: first.field(anyName)}}, true
	case "pluck":
		return &value{fields: map[string]*value{anyName: either(rest...).field(first.name())}}, true
	case "append", "prepend":
		added := &value{fields: map[string]*value{anyName: eitherOrComputed(rest...)}}
		return either(first, added), true
	case "set":
		if len(rest) != 2 {
			return nil, false
		}
		return mergeInto(first, &value{fields: map[string]*value{rest[0].name(): rest[1]}}), true
	case "merge", "mergeOverwrite":
		return mergeInto(first, either(rest...)), true
	}
	return nil, false
}

// mergeInto adds to a dict in place. If that is part of .Values, other templates may read the addition unseen.
func mergeInto(target, addition *value) *value {
	if target == nil || len(target.keys) > 0 {
		addition.escape()
	}
	merged := eitherOrComputed(target, addition)
	if target != nil {
		*target = *merged
		return target
	}
	return merged
}

// knownText works out print and printf on known texts, which is how the names of templates are put together.
func knownText(function string, arguments []*value) *value {
	var parts []string
	for _, argument := range arguments {
		if argument.name() == anyName {
			return nil
		}
		parts = append(parts, argument.name())
	}
	if function == "print" {
		return &value{text: new(strings.Join(parts, ""))}
	}
	if function != "printf" || len(parts) == 0 {
		return nil
	}
	text, operands := parts[0], parts[1:]
	if strings.Count(text, "%") != len(operands) || strings.Count(text, "%s") != len(operands) {
		return nil
	}
	for _, operand := range operands {
		text = strings.Replace(text, "%s", operand, 1)
	}
	return &value{text: &text}
}
