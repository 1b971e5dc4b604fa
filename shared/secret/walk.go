package secret

import (
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/shared/values"
)

// place is a position in a tree, and what the way there says about secrecy.
type place struct {
	// path is overwritten by the next sibling, so it must not be kept.
	path values.Path
	// label is the name that the value goes by: its key, or that of its variable or flag.
	label string
	evidence
	inside bool // below a key that opens
	inList bool
}

func (v verdicts) placeOf(path values.Path) place {
	at := place{path: slices.Clip(path)}
	for _, name := range path {
		at.label = labelBelow(at.label, name)
		if at.evidence < total {
			at.evidence, at.inside = v.step(name, at.inside)
		}
		if isSecretData(nil, name) {
			at.evidence = total
		}
	}
	return at
}

// labelBelow keeps the name under which all is ciphertext.
func labelBelow(label, name string) string {
	if label == "encryptedData" || label == "sops" {
		return label
	}
	return name
}

// describesField spots what a CRD's schema says about a field, which may well be called password. Only a default or an
// example there could be one.
func (at place) describesField() bool {
	const keywords = "description title type format pattern required enum rule message messageExpression " +
		"x-kubernetes-list-map-keys x-kubernetes-list-type x-kubernetes-map-type " +
		"minimum maximum minLength maxLength minItems maxItems minProperties maxProperties"
	if len(at.path) == 0 || !oneOf(at.path[len(at.path)-1], keywords) {
		return false
	}
	start := slices.Index(at.path, "openAPIV3Schema")
	return start >= 0 && !slices.Contains(at.path[start:], "default") && !slices.Contains(at.path[start:], "example")
}

// hides reports whether all of a scalar is secret at its place.
func (v verdicts) hides(at place, text string) bool {
	if at.evidence <= none || at.describesField() || !at.covers(text) {
		return false
	}
	if at.evidence < total && (isName(at.label, text) || at.isMountList() && isObjectName(text)) {
		return false
	}
	return at.evidence > certain || !v.of(at.label).isAddress || len(v.shapes(text, inData)) == 0
}

func (v verdicts) field(at place, parent map[string]any, name string) place {
	below := place{path: append(at.path, name), label: labelBelow(at.label, name), inList: at.inList}
	below.evidence, below.inside = v.step(name, at.inside)
	switch {
	case at.evidence >= total || isSecretData(parent, name):
		below.evidence = total
	case name == "value" && parent["op"] != nil && parent["path"] != nil:
		written := v.pointedAt(scalarText(parent["path"]))
		below.label, below.evidence, below.inside = written.label, max(below.evidence, written.evidence), written.inside
	case name == "value":
		for _, field := range []string{"key", "name"} {
			if variable, ok := parent[field].(string); ok {
				below.label, below.evidence = variable, max(below.evidence, v.of(variable).evidence)
			}
		}
	case picksEntry(at, parent, name):
		below.evidence = nameOnly
	case name == "key" && v.holdsKey(at.path, parent):
		below.evidence = certain
	case below.evidence == none && mayHoldPassword(parent, name):
		below.evidence = possible
	}
	return below
}

// mayHoldPassword spots what looks like one beside a user's name, under any word of any language.
func mayHoldPassword(fields map[string]any, name string) bool {
	hasUser := fields["user"] != nil || fields["username"] != nil || fields["login"] != nil
	text, _ := fields[name].(string)
	return hasUser && possible.covers(text) && !namesAnAccount(name) &&
		!oneOf(name, "db dbname schema server address url cluster")
}

// picksEntry spots a key that names an entry of a Secret. Below a secret's key, as in apiKeys: [{name: ci, key: …}],
// that takes more: the value repeats that key, or the key calls it a Secret and the value names a credential.
func picksEntry(at place, selector map[string]any, name string) bool {
	text, _ := selector[name].(string)
	if name == "secretKey" {
		return selector["remoteRef"] != nil || selector["remoteKey"] != nil ||
			selector["secretName"] != nil && text == "password"
	}
	if name == "key" && at.label == "extract" && slices.Contains(at.path, "dataFrom") { // of an ExternalSecret
		return true
	}
	return name == "key" && (at.label == "items" && selector["path"] != nil || selector["name"] != nil &&
		(!at.inside || slices.Equal(splitWords(text), splitWords(at.label)) ||
			hasSuffixOf(at.label, "secret Secret Secrets") && len(splitWords(text)) > 1 && isCredential(text) &&
				!strings.ContainsAny(text, "0123456789")))
}

// items returns the place of each item of a list, which may be a command line.
func (v verdicts) items(at place, list []any) []place {
	places := make([]place, len(list))
	command := commandLine{names: v}
	for i, item := range list {
		word, isText := item.(string)
		if !isText && values.KindOf(item) == values.Scalar {
			word = scalarText(item)
		}
		places[i] = at
		places[i].inList = true
		if isFlag(command.previous) && !isFlag(word) {
			places[i].label = command.previous
		}
		if _, isSecret := command.next(word); isSecret {
			places[i].evidence, places[i].label = total, "password"
		}
	}
	return places
}

// mayBeSecret passes over nulls, booleans and empty text. They give nothing away, and are what one needs to see
// when a password is missing.
func mayBeSecret(scalar any) bool { return !slices.Contains([]any{nil, true, false, ""}, scalar) }

// visit calls found for each scalar in a value that could be a secret.
func (v verdicts) visit(at place, value any, found func(place, any)) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			v.visit(v.field(at, value, name), field, found)
		}
	case []any:
		for i, below := range v.items(at, value) {
			v.visit(below, value[i], found)
		}
	default:
		if mayBeSecret(value) {
			found(at, value)
		}
	}
}

// rewrite is visit that passes each key through rename, and each such scalar through mask. It copies only the maps and
// lists that change, and reports whether any has.
func (v verdicts) rewrite(at place, original any, rename func(string) string, mask func(place, any) any) (any, bool) {
	switch value := original.(type) {
	case map[string]any:
		var copied map[string]any
		for name, field := range value {
			masked, isChanged := v.rewrite(v.field(at, value, name), field, rename, mask)
			if !isChanged && rename(name) == name {
				continue
			}
			if copied == nil {
				copied = maps.Clone(value)
			}
			delete(copied, name)
			copied[rename(name)] = masked
		}
		if copied != nil {
			return copied, true
		}
	case []any:
		var copied []any
		for i, below := range v.items(at, value) {
			masked, isChanged := v.rewrite(below, value[i], rename, mask)
			if isChanged && copied == nil {
				copied = slices.Clone(value)
			}
			if isChanged {
				copied[i] = masked
			}
		}
		if copied != nil {
			return copied, true
		}
	default:
		if mayBeSecret(value) {
			masked := mask(at, value)
			return masked, Hidden(masked)
		}
	}
	return original, false
}

func isSecretData(object map[string]any, name string) bool {
	isData := strings.EqualFold(name, "data") || strings.EqualFold(name, "stringData") // a typo must not show it
	return name == "stringData" || isData && object["kind"] == "Secret" ||
		name == "kubectl.kubernetes.io/last-applied-configuration" // repeats the whole object
}

// holdsKey spots api: {key: …} and tls: {key: …}, unless that names an entry of a Secret.
func (v verdicts) holdsKey(path values.Path, parent map[string]any) bool {
	if len(path) == 0 || parent["name"] != nil || parent["secretName"] != nil {
		return false
	}
	above := path[len(path)-1]
	return v.isCredential(above+"_key") && !v.of(above).closes
}
