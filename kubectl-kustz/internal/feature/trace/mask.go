package trace

import (
	"fmt"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// masked returns the key with its secrets hidden, and whether it had any.
func (k Key) masked(r *secret.Redactor) (key values.Key, hidden bool) {
	key = k.Key
	if r.Shows() {
		return key, false
	}
	key.Value, hidden = k.mask(r, k.Value, k.Secrecy[0])
	key.Overrides = slices.Clone(k.Overrides)
	for i, loser := range k.Overrides {
		value, loserHidden := k.mask(r, loser.Value, k.Secrecy[i+1])
		key.Overrides[i].Value = value
		hidden = hidden || loserHidden
	}
	return key, hidden
}

func (k Key) mask(r *secret.Redactor, value any, secrecy Secrecy) (masked any, hidden bool) {
	switch {
	case secrecy == Never:
		return value, false
	case secrecy == Always && value != nil && value != "":
		return secret.Masked(secret.Mask), true
	}
	masked, hidden = r.Value(k.name(), value)
	if k.Path[0] == "patches" && maskPatches(value, masked) {
		hidden = true
	}
	return masked, hidden
}

// name is the part of the path by which a value is judged. The name of a container or an object is no part of it.
func (k Key) name() values.Path {
	if !k.IsField() {
		return k.Path[2:]
	}
	return spec.MaskingKey(k.Path)
}

// maskPatches hides in the copy of a list each inline patch that may write into a Secret.
// One that a later layer replaced was never read, so the collector does not know its data.
func maskPatches(plain, copied any) (hidden bool) {
	patches, _ := plain.([]any)
	for i, item := range patches {
		patch, _ := item.(map[string]any)
		text, inline := patch["patch"].(string)
		if inline && spec.MayHoldSecretData(fmt.Sprint(patch["target"], text)) {
			copied.([]any)[i].(map[string]any)["patch"] = secret.Masked(secret.Mask)
			hidden = true
		}
	}
	return hidden
}
