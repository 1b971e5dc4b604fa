package values

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	yaml11 "sigs.k8s.io/yaml"
)

// KeyInYAML11 spells a key as the YAML 1.1 reader of Helm and kustomize does, to which on is true and 1.10 is 1.1.
func KeyInYAML11(key *yaml.Node) string {
	if key.Style != 0 || key.Tag == "!!str" && !IsBoolWord(key.Value) {
		return key.Value
	}
	var parsed map[string]any
	if yaml11.Unmarshal([]byte(key.Value+": 0"), &parsed) == nil {
		for name := range parsed {
			return name
		}
	}
	return key.Value
}

// IsBoolWord reports whether a bare word may be a boolean in YAML 1.1, although YAML 1.2 takes it for text.
func IsBoolWord(word string) bool {
	return len(word) <= 3 && slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(word))
}
