package spec

import (
	"fmt"
	"regexp"

	"kustz-valtrace/shared/values"
)

var secretDataSign = regexp.MustCompile(`secretGenerator|kind\W+Secret\b|stringData|path\W+/data\b`)

// MayHoldSecretData judges YAML whose secrets were never learned, such as an older file or an overridden patch.
func MayHoldSecretData(text string) bool { return secretDataSign.MatchString(text) }

// IsSecretValue reports whether a key of the merged file holds a Secret's data.
func IsSecretValue(key values.Path) bool {
	return len(key) > 3 && key[0] == "secrets" && key[3] == "pairs"
}

// NamesSecrets reports whether a key holds names, paths or references. Some of those keys sound
// like credentials, and masking their values would hide the very names that reports are about.
func NamesSecrets(key values.Path) bool {
	for i, name := range key {
		if i > 0 && key[i-1] == "envs" && (name == "secrets" || name == "refs") {
			return true
		}
	}
	return len(key) > 0 && key[0] == "secrets" && !IsSecretValue(key)
}

// MaskingKey is the part of a key that says whether its value is secret. The name of an entry is no
// part of it: a sidecar called token-refresher has no secret image.
func MaskingKey(key values.Path) values.Path {
	switch {
	case len(key) > 3 && key[0] == "configmaps":
		return key[3:]
	case len(key) > 2 && ListsContainers(key[0]):
		return key[2:]
	}
	return key
}

// learn teaches the collector one layer, so that it also knows the values that a later one overrides.
func (l *loader) learn(key values.Path, node *values.Node) {
	for name, field := range node.Fields {
		l.learn(key.Child(name), field)
	}
	switch {
	case !node.IsLeaf() || node.Kind == values.Null || NamesSecrets(key):
	case IsSecretValue(key):
		l.secrets.Add(node.Text)
	default:
		l.secrets.LearnFrom(node.Origin, MaskingKey(key), AsTyped(node))
	}
}

// AsTyped is a node's plain value, with scalars as text where their type would change their spelling.
func AsTyped(node *values.Node) any {
	return node.PlainBy(func(n *values.Node) any {
		_, isFloat := n.Value.(float64)
		if n.Kind == values.Scalar && (isFloat || fmt.Sprint(n.Value) != n.Text) {
			return n.Text
		}
		return n.Value
	})
}
