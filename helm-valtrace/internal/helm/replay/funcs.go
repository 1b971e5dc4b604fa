package replay

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// builtins are the functions of text/template, which its parser has to be told of.
const builtins = "and call html index js len not or print printf println slice urlquery eq ge gt le lt ne"

// borrowed are those of Helm's own functions that are rare enough to be left to it.
const borrowed = `toYamlPretty toToml mustToToml fromToml mustToDuration durationSeconds durationMilliseconds
	durationMicroseconds durationNanoseconds durationMinutes durationHours durationDays durationWeeks durationRoundTo
	durationTruncateTo`

func (c *Cache) functionNames() template.FuncMap {
	names := new(machine).funcs()
	for name := range strings.FieldsSeq(builtins) {
		names[name] = true
	}
	for _, name := range c.lacks {
		delete(names, name)
	}
	return names
}

// funcs returns the functions that Helm gives a template when it has no cluster. A chart that calls one of those
// that are missing here does not parse, and so is left to Helm.
func (m *machine) funcs() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	delete(funcs, "env")
	delete(funcs, "expandenv")
	maps.Copy(funcs, template.FuncMap{
		"deepCopy":      quickCopy(funcs["deepCopy"].(func(any) any)),
		"semverCompare": m.remembered(funcs["semverCompare"].(func(string, string) (bool, error))),
		"include":       m.include,
		templateHook:    m.template,
		"tpl":           m.tpl,
		"getHostByName": func(string) string { return "" },

		"toYaml":        orBorrow("toYaml", m.toYAML),
		"mustToYaml":    orBorrow("mustToYaml", m.toYAML),
		"toJson":        orBorrow("toJson", toJSON),
		"mustToJson":    orBorrow("mustToJson", toJSON),
		"fromYaml":      orBorrow("fromYaml", m.fromYAML),
		"fromJson":      orBorrow("fromJson", decoder(json.Unmarshal, func() map[string]any { return map[string]any{} })),
		"fromYamlArray": orBorrow("fromYamlArray", decoder(unmarshalYAML, func() []any { return []any{} })),
		"fromJsonArray": orBorrow("fromJsonArray", decoder(json.Unmarshal, func() []any { return []any{} })),
	})
	for name := range strings.FieldsSeq(borrowed) {
		funcs[name] = func(arguments ...any) (any, error) { return borrow[any](name, arguments...) }
	}
	maps.Copy(funcs, m.pins.Funcs())
	m.ledger.watchWrites(funcs)
	if m.watched {
		m.ledger.watchReads(funcs)
	}
	return funcs
}

// remembered spares each template the parsing of the same few ranges of versions.
func (m *machine) remembered(compare func(wanted, version string) (bool, error)) func(string, string) (bool, error) {
	return func(wanted, version string) (bool, error) {
		return m.cache.versions.Get([2]string{wanted, version}, func() (bool, error) { return compare(wanted, version) })
	}
}

// orBorrow leaves it to Helm's function of that name to say what comes of input that the quick one refuses.
func orBorrow[In, Out any](name string, quick func(In) (Out, error)) func(In) (Out, error) {
	return func(argument In) (Out, error) {
		if result, err := quick(argument); err == nil {
			return result, nil
		}
		return borrow[Out](name, argument)
	}
}

// quickCopy leaves to sprig's deepCopy, which goes by reflection even through the bytes of .Files, only the structs.
func quickCopy(deepCopy func(any) any) func(any) any {
	var copyOf func(value any) any
	copyItems := func(t table) table {
		copied := maps.Clone(t)
		for key, item := range copied {
			copied[key] = copyOf(item)
		}
		return copied
	}
	copyOf = func(value any) any {
		switch value := value.(type) {
		case nil, string, bool, int, int64, float64:
			return value
		case []any:
			items := slices.Clone(value)
			for i, item := range items {
				items[i] = copyOf(item)
			}
			return items
		}
		if _, isTable := asTable(value); isTable || isFiles(value) {
			return copyValue(value, copyItems)
		}
		return deepCopy(value)
	}
	return func(value any) any {
		if value == nil {
			return deepCopy(value) // which fails
		}
		return copyOf(value)
	}
}

func isFiles(value any) bool {
	return reflect.TypeOf(value).ConvertibleTo(reflect.TypeFor[map[string][]byte]())
}

func toJSON(value any) (string, error) {
	data, err := json.Marshal(value)
	return string(data), err
}

// toYAML goes by way of JSON, as Helm's library does. The second step is the slow one, and is made once for a value.
func (m *machine) toYAML(value any) (string, error) {
	asJSON, err := toJSON(value)
	if err != nil {
		return "", err
	}
	text := m.cache.yaml.Get(asJSON, func() string {
		data, _ := yaml.JSONToYAML([]byte(asJSON)) // which is empty after an error, and at no other time
		return string(data)
	})
	if text == "" {
		return "", errUnsure
	}
	return strings.TrimSuffix(text, "\n"), nil
}

// fromYAML parses a text once, and gives each caller a copy.
func (m *machine) fromYAML(text string) (map[string]any, error) {
	tree := m.cache.trees.Get(text, func() table {
		tree := table{}
		if unmarshalYAML([]byte(text), &tree) != nil {
			return nil
		}
		return tree
	})
	if tree == nil {
		return nil, errUnsure
	}
	return copyTable(tree), nil
}

func unmarshalYAML(data []byte, into any) error { return yaml.Unmarshal(data, into) }

// decoder returns a function that reads text into a value that starts empty.
func decoder[Out any](unmarshal func([]byte, any) error, empty func() Out) func(string) (Out, error) {
	return func(text string) (Out, error) {
		result := empty()
		err := unmarshal([]byte(text), &result)
		return result, err
	}
}
