package trace

import (
	"fmt"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/spec"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Masked returns the key with its secrets hidden, and whether it had any.
func (k Key) Masked(secrets *secret.Masker) (values.Key, bool) {
	key, hidden := k.Key, false
	mask := func(value any, secrecy Secrecy) any {
		if secrecy == Always && !secrets.Off && value != nil && value != "" {
			hidden = true
			return secret.Masked(secret.Mask)
		} else if secrecy == Never {
			return value
		}
		masked, was := secrets.Value(k.name(), value)
		if k.Path[0] == "patches" && !secrets.Off {
			was = maskPatches(value, masked) || was
		}
		hidden = hidden || was
		return masked
	}
	key.Value, key.Overrides = mask(key.Value, k.Secrecy[0]), slices.Clone(key.Overrides)
	for i, loser := range key.Overrides {
		key.Overrides[i].Value = mask(loser.Value, k.Secrecy[i+1])
	}
	return key, hidden
}

// name is the part of the path by which a value is judged. The name of a container or an object is no part of it.
func (k Key) name() values.Path {
	if !k.IsField() {
		return k.Path[2:]
	}
	return spec.MaskingKey(k.Path)
}

// maskPatches hides in the copy of a list each inline patch that may write into a Secret.
// One that a later layer replaced was never read, so the masker does not know its data.
func maskPatches(plain, copied any) (hidden bool) {
	patches, _ := plain.([]any)
	for i, item := range patches {
		patch, _ := item.(map[string]any)
		if text, inline := patch["patch"].(string); inline && spec.MayHoldSecretData(fmt.Sprint(patch["target"], text)) {
			copied.([]any)[i].(map[string]any)["patch"], hidden = secret.Masked(secret.Mask), true
		}
	}
	return hidden
}
