package reads

import (
	"slices"
	"strings"
)

// call applies a template function. One that is not known here uses its arguments whole.
func (w *walker) call(function string, arguments []*value) *value {
	if must, ok := strings.CutPrefix(function, "must"); ok && must != "" {
		function = strings.ToLower(must[:1]) + must[1:]
	}
	if result, ok := container(function, arguments); ok {
		return result
	}
	switch function {
	case "include":
		if len(arguments) == 2 {
			w.include(arguments[0], arguments[1])
		}
	case "not", "empty", "len", "kindIs", "kindOf", "typeIs", "typeOf", "eq", "ne", "lt", "le", "gt", "ge":
	case "default", "coalesce", "ternary", "and", "or", "required", "deepCopy", "omit", "pick", "unset", "concat", "compact", "uniq", "reverse", "without":
		return either(append(arguments, &value{})...)
	case "print", "printf", "println", "quote", "squote", "toString", "cat":
		for _, argument := range arguments {
			argument.print()
		}
		return joined(function, arguments)
	default:
		for _, argument := range arguments {
			argument.escape()
		}
	}
	return nil
}

// container applies the functions that build dicts and lists, or take them apart.
func container(function string, arguments []*value) (*value, bool) {
	made := &value{fields: map[string]*value{}}
	switch {
	case function == "dict":
		for pair := range slices.Chunk(arguments, 2) {
			made.fields[pair[0].name()] = either(made.fields[pair[0].name()], pair[len(pair)-1])
		}
	case function == "list" || function == "tuple":
		made.fields[anyName] = either(append(arguments, &value{})...)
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
		return either(found, rest[len(rest)-2], &value{}), true
	case "first", "last":
		return first.field(anyName), true
	case "append", "prepend":
		return either(first, &value{fields: map[string]*value{anyName: either(append(rest, &value{})...)}}), true
	case "set":
		if len(rest) != 2 {
			return nil, false
		}
		return absorb(first, &value{fields: map[string]*value{rest[0].name(): rest[1]}}), true
	case "merge", "mergeOverwrite":
		return absorb(first, either(rest...)), true
	}
	return nil, false
}

// absorb adds to a dict in place. If that is part of .Values, other templates may read the addition there, unseen.
func absorb(target, addition *value) *value {
	if target == nil || len(target.keys) > 0 {
		addition.escape()
	}
	merged := either(target, addition, &value{})
	if target != nil {
		*target = *merged
		return target
	}
	return merged
}

// joined works out print and printf on known texts, which is how the names of templates are put together.
func joined(function string, arguments []*value) *value {
	var parts []string
	for _, argument := range arguments {
		if parts = append(parts, argument.name()); argument.name() == anyName {
			return nil
		}
	}
	switch {
	case function == "print":
		return &value{text: new(strings.Join(parts, ""))}
	case function == "printf" && len(parts) > 0 && strings.Count(parts[0], "%") == len(parts)-1 && strings.Count(parts[0], "%s") == len(parts)-1:
		text := parts[0]
		for _, part := range parts[1:] {
			text = strings.Replace(text, "%s", part, 1)
		}
		return &value{text: &text}
	}
	return nil
}
