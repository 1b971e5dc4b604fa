package sops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// AsEnv rewrites a flat YAML or JSON file as an encrypted env file with some of its keys, and needs no key for that.
// sops ties each value to the path of its key, which is the same in both formats.
func (f *File) AsEnv(keys []string) *File {
	fields := f.Documents[0].Fields
	// The file's checksum follows the order of its values.
	keys = slices.SortedFunc(slices.Values(keys), func(a, b string) int {
		first, second := fields[a].Origin, fields[b].Origin
		return cmp.Or(cmp.Compare(first.Line, second.Line), cmp.Compare(first.Column, second.Column))
	})
	var text strings.Builder
	for _, key := range keys {
		writeLine(&text, key, fields[key].Text)
	}
	for _, name := range f.metadata.Names() {
		flatten(&text, envPrefix+name, f.metadata.Fields[name])
	}
	env := Parse(&source.File{Name: f.Name, Data: []byte(text.String())})
	env.rewritten = true
	return env
}

// flatten spells nested data as sops does in an env file.
func flatten(text *strings.Builder, key string, node *values.Node) {
	if node.Kind == values.Scalar {
		writeLine(text, key, node.Text)
	}
	for i, item := range node.Items {
		flatten(text, fmt.Sprintf("%s__list_%d", key, i), item)
	}
	for _, name := range node.Names() {
		flatten(text, key+"__map_"+name, node.Fields[name])
	}
}

func writeLine(text *strings.Builder, key, value string) {
	text.WriteString(key + "=" + strings.ReplaceAll(value, "\n", `\n`) + "\n")
}
