package impact

import (
	"strings"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// LearnSecrets teaches a masker what the templates put into Secrets, and what they make of a secret value.
func (a *Analysis) LearnSecrets(masker *secret.Masker, verdicts []Verdict) {
	base, _ := a.baseline() // Judge has reported it
	public := secret.Public{a.options.Name: true, a.options.Namespace: true}
	for _, chart := range a.trace.Chart.All() {
		public.Add(chart.Metadata.Name)
		values.Walk(chart.Values, func(_ values.Path, value any) { public.Add(value) })
	}
	for _, verdict := range verdicts {
		if masked, _ := masker.Value(verdict.Path, verdict.Value); masked != secret.Masked(secret.Mask) {
			continue
		}
		for _, effect := range verdict.Effects {
			if field := follow(effect.object.root, effect.field); effect.rewritten && field != nil && !public[field.Text] && masker.Known(field.Text) == field.Text {
				masker.Add(field.Text)
			}
		}
	}
	for file, text := range base.Files {
		if strings.Contains(text, "Secret") {
			for _, one := range base.of(file) {
				masker.LearnRendered(one.root, public)
			}
		}
	}
}
