package values

import (
	"slices"

	"kustz-valtrace/shared/diag"
)

// Key is one leaf of a traced tree, as reports show it.
type Key struct {
	Key       string      `json:"key" secret:"key"`
	Path      Path        `json:"path"`
	Value     any         `json:"value"`
	Origin    diag.Origin `json:"origin"`
	Overrides []Override  `json:"overrides"`
	// Definitions are the lines of the variables and the inputs in the value.
	Definitions []Definition `json:"definitions,omitempty"`
}

// Override is a value that lost.
type Override struct {
	diag.Origin
	Value any `json:"value"`
	// Key is set when the value stood higher up, where there is now a map.
	Key string `json:"key,omitempty" secret:"key"`
}

// IsUser reports whether a layer of the user's set the key, or tried to.
func (k Key) IsUser() bool {
	return k.Origin.IsUser() || slices.ContainsFunc(k.Overrides, func(o Override) bool { return o.IsUser() })
}

// AsKey describes the node as the key at path.
func (n *Node) AsKey(path Path) Key {
	key := Key{Key: path.String(), Path: path, Value: n.Plain(), Origin: n.Origin, Overrides: []Override{}}
	key.Definitions = n.Definitions()
	for _, loser := range n.Replaced {
		key.Overrides = append(key.Overrides, Override{Origin: loser.Origin, Value: loser.Plain()})
	}
	return key
}

// Keys lists the leaves below a map, in order. It is never nil.
func (n *Node) Keys() []Key { return n.appendKeys([]Key{}, nil, nil) }

func (n *Node) appendKeys(keys []Key, path Path, above []Override) []Key {
	for _, name := range n.Names() {
		field := n.Fields[name]
		at := path.Child(name)
		if field.IsLeaf() {
			key := field.AsKey(at)
			key.Overrides = append(key.Overrides, above...)
			keys = append(keys, key)
			continue
		}
		var displaced []Override
		for _, loser := range field.Replaced {
			if loser.Kind != Map {
				displaced = append(displaced, Override{Origin: loser.Origin, Value: loser.Plain(), Key: at.String()})
			}
		}
		keys = field.appendKeys(keys, at, append(displaced, above...))
	}
	return keys
}

// PathOf returns where one of the key's overrides stood.
func (k Key) PathOf(loser Override) Path {
	if loser.Key != "" {
		return ParsePath(loser.Key)
	}
	return k.Path
}
