// Package trace lists who set each field, each container variable and each generated key.
package trace

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Key is one row of the trace.
type Key struct {
	values.Key
	// Deleted says that a null took the key away.
	Deleted bool
	// Secrecy says how to mask the value, and then each of the overrides.
	Secrecy []Secrecy
	// IsFile says that the value is the content of a whole file.
	IsFile bool
}

// IsField tells the keys of kustz.yml from variables and generated keys.
func (k Key) IsField() bool {
	return !slices.Contains([]string{"env", "configmap", "secret"}, k.Path[0])
}

// Secrecy says whether a value is secret.
type Secrecy int

// Most values are judged by their names. A Secret's data is always secret, and a reference to one never.
const (
	ByName Secrecy = iota
	Always
	Never
)

// Keys lists the fields of the merged file, then variables as env.CONTAINER.NAME,
// then generated keys as configmap.NAME.KEY and secret.NAME.KEY.
func Keys(p *project.Project) []Key {
	keys := append(fields(p.Spec), lists.FlatMap(p.App.Containers, variables)...)
	for _, kind := range []string{inputs.ConfigMap, inputs.Secret} {
		for _, g := range p.Inputs.Generators {
			for _, name := range lists.Keys(g.Entries) {
				if g.Kind == kind {
					keys = append(keys, generated(g, name))
				}
			}
		}
	}
	return keys
}

func fields(s *spec.Spec) []Key {
	var keys []Key
	for _, field := range typed(values.Merge(defaults(s), s.Node)).Keys() {
		// Defaults are listed where they apply, and are nothing to have overridden.
		field.Overrides = slices.DeleteFunc(field.Overrides, func(o values.Override) bool {
			return o.Kind == diag.Default
		})
		secrecy := ByName
		if spec.IsSecretValue(field.Path) {
			secrecy = Always
		} else if spec.NamesSecrets(field.Path) {
			secrecy = Never
		}
		key := Key{Key: field, Deleted: field.Value == nil, Secrecy: []Secrecy{secrecy}}
		for _, loser := range field.Overrides {
			if field.Path[0] == "secrets" && values.KindOf(loser.Value) == values.Map {
				key.Secrecy = append(key.Secrecy, Always) // a deleted section may hold pairs
			} else {
				key.Secrecy = append(key.Secrecy, secrecy)
			}
		}
		isEntryName := len(field.Path) > 2 && field.Path[len(field.Path)-1] == "name" &&
			field.Value == field.Path[len(field.Path)-2]
		if !isEntryName && (!key.Deleted || len(field.Overrides) > 0) {
			keys = append(keys, key)
		}
	}
	return keys
}

// defaults holds what applies to the fields that were left out.
func defaults(s *spec.Spec) *values.Node {
	service := map[string]any{"name": s.Name.Value}
	if !s.Service.Autoscale.Given() && s.Service.Kind.Value != "DaemonSet" {
		service["replicas"] = int64(1)
	}
	tree := map[string]any{
		"apiVersion":       spec.Version,
		"generatorOptions": map[string]any{"hashSuffix": false},
	}
	if s.HasService() {
		tree["service"] = service
	}
	if s.ServiceAccount.Given() {
		service["serviceAccount"] = s.Name.Value
	}
	for _, worker := range s.Workers {
		if !worker.Autoscale.Given() {
			tree = values.Put(tree, worker.Replicas.Key, int64(1))
		}
	}
	for _, job := range s.Jobs {
		tree = values.Put(tree, job.When.Key, waves.Before)
	}
	if len(spec.Names(s.Selector)) == 0 {
		tree["selector"] = map[string]any{"app": s.Name.Value}
	}
	if len(s.DNS.Config.Nameservers) > 0 {
		tree["dns"] = map[string]any{"policy": "None"}
	}
	return values.FromPlain(tree, diag.Origin{Kind: diag.Default})
}

// typed copies a tree with each scalar as it was typed, so that 1.10 does not show as 1.1.
func typed(node *values.Node) *values.Node {
	return values.Rewrite(node, func(n *values.Node) {
		if n.Kind == values.Scalar {
			n.Value = spec.AsTyped(n)
		}
		n.Replaced = slices.Clone(n.Replaced)
		for i, loser := range n.Replaced {
			own := *loser
			own.Replaced = nil // they are in this list already
			n.Replaced[i] = typed(&own)
		}
	})
}

// variables lays a container's own variables over its envFrom sources, as the kubelet does.
func variables(c generate.Container) []Key {
	layers := map[string][]Key{} // strongest first
	for name, node := range c.Variables {
		key := entry(node, nil, ByName)
		if c.Refs[name] != nil {
			key.Secrecy[0] = Never
		}
		layers[name] = []Key{key}
	}
	for _, g := range slices.Backward(c.From) {
		for name := range g.Entries {
			layers[name] = append(layers[name], generated(g, name))
		}
	}
	var keys []Key
	for _, name := range lists.Keys(layers) {
		key := layers[name][0]
		for _, hidden := range layers[name][1:] {
			key.Overrides = append(key.Overrides, values.Override{
				Origin: hidden.Origin,
				Value:  hidden.Value,
				Key:    hidden.Key.Key,
			})
			key.Secrecy = append(key.Secrecy, hidden.Secrecy[0])
		}
		key.Path = values.Path{"env", c.Name, name}
		key.Key.Key = key.Path.String()
		keys = append(keys, key)
	}
	return keys
}

func generated(g *inputs.Generator, name string) Key {
	kind, secrecy := "configmap", ByName
	if g.Kind == inputs.Secret {
		kind, secrecy = "secret", Always
	}
	key := entry(g.Entries[name], values.Path{kind, g.Name.Value, name}, secrecy)
	key.IsFile = g.Mode == inputs.Files
	if text := g.Entries[name].Text; !utf8.ValidString(text) {
		key.Value = fmt.Sprintf("[%d bytes of binary data]", len(text))
	}
	return key
}

// entry is a variable or a generated key, whose values are all text.
func entry(node *values.Node, path values.Path, secrecy Secrecy) Key {
	key := Key{Key: node.AsKey(path), Secrecy: slices.Repeat([]Secrecy{secrecy}, 1+len(node.Replaced))}
	key.Value = node.Text
	for i, loser := range node.Replaced {
		if loser.Kind == values.Scalar {
			key.Overrides[i].Value = loser.Text
		}
	}
	return key
}
