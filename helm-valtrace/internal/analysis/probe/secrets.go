package probe

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/secret"
)

// LearnSecrets records what the templates put into Secrets, and what they make of a secret value.
func (a *Analysis) LearnSecrets(secrets *secret.Collector, verdicts []Verdict) {
	base, _ := a.baseline() // Judge has reported it
	secrets.LearnManifests(slices.Collect(maps.Values(base.Files)), a.trace.User.Values)
	known := secrets.Freeze()
	for _, verdict := range verdicts {
		if masked, _ := known.Value(verdict.Path, verdict.Value); masked != secret.Masked(secret.Mask) {
			continue
		}
		for _, effect := range verdict.Effects {
			field := effect.field.NodeIn(effect.object.root)
			if !effect.rewritten || field == nil || known.Finds(verdict.Value, field.Text) {
				continue
			}
			// A weak password is a public word too, so only its place can tell that this one is the password.
			if field.Text == verdict.Value || !secrets.IsPublic(field.Text) {
				secrets.Hide(effect.field.Keys(), field.Text)
			}
		}
	}
}
