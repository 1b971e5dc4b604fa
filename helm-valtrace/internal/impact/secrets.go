package impact

import (
	"encoding/base64"
	"strings"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// LearnSecrets teaches a masker what the templates put into Secrets. It passes over the words that charts keep there
// beside the passwords and also use in the open, such as "admin" or the release's name.
func (a *Analysis) LearnSecrets(masker *secret.Masker) {
	base, _ := a.baseline() // Judge has reported it
	var secrets []*document
	for file, text := range base.Files {
		if strings.Contains(text, "Secret") {
			for _, one := range base.of(file) {
				if one.id.Kind == "Secret" {
					secrets = append(secrets, one)
				}
			}
		}
	}
	public := map[string]bool{a.options.Name: true, a.options.Namespace: true, "true": true, "false": true}
	for _, chart := range a.trace.Chart.All() {
		public[chart.Metadata.Name] = true
		values.Walk(chart.Values, func(_ values.Path, value any) {
			if text, ok := value.(string); ok {
				public[text] = true
			}
		})
	}
	for _, one := range secrets {
		for _, section := range []string{"data", "stringData"} {
			if one.root.Find(section) == nil {
				continue
			}
			for name, field := range one.root.Find(section).Fields {
				text := field.Text
				if plain, err := base64.StdEncoding.DecodeString(text); section == "data" && err == nil {
					text = string(plain)
				}
				switch {
				case secret.IsCredential(name):
					masker.Add(text)
				case strings.Contains(strings.TrimSpace(text), "\n"):
					masker.Learn(nil, text) // a config file, most of whose lines are no secret
				case !public[text] && !strings.Contains(one.id.Name, text):
					masker.Add(text)
				}
			}
		}
	}
}
