// Package secret keeps secrets out of all that the plugins print.
//
// A Collector learns the secrets of one target while its inputs are read. Freeze turns it into a Redactor, which
// never changes. Redact copies a report through a Redactor, and its result is the only type that a writer accepts.
package secret

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Mask stands in for a secret.
const Mask = "<masked>"

// MaskYAML is an alias with no anchor. Every YAML reader refuses it, so a mask cannot be deployed as a password.
const MaskYAML = "*masked"

// Masked is a value in a tree that has been hidden, whole or in part.
type Masked string

// Hidden reports whether a value that came from a Redactor has a mask in it.
func Hidden(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), Hidden)
	case []any:
		return slices.ContainsFunc(value, Hidden)
	case Masked:
		return true
	}
	return false
}

// scalarText spells a scalar, and a number without an exponent.
func scalarText(scalar any) string {
	switch scalar := scalar.(type) {
	case string:
		return scalar
	case float64:
		return strconv.FormatFloat(scalar, 'f', -1, 64)
	}
	return fmt.Sprint(scalar)
}
