package secret

import (
	"encoding/base64"
	"strings"

	"kustz-valtrace/shared/values"
)

// Public holds the words that charts keep in Secrets beside the passwords and also use in the open,
// such as "admin" or the release's name.
type Public map[string]bool

// Add records a value, if it is text.
func (p Public) Add(value any) {
	if text, ok := value.(string); ok {
		p[text] = true
	}
}

// LearnRendered records what a template has put into an object, if that is a Secret.
func (m *Masker) LearnRendered(object *values.Node, public Public) {
	kind, own := object.Find("kind"), object.Find("metadata", "name")
	if kind == nil || kind.Text != "Secret" {
		return
	}
	for _, section := range []string{"data", "stringData"} {
		if object.Find(section) == nil {
			continue
		}
		for name, field := range object.Find(section).Fields {
			text := field.Text
			if plain, err := base64.StdEncoding.DecodeString(text); section == "data" && err == nil {
				text = string(plain)
			}
			switch {
			case IsCredential(name):
				m.Add(text)
			case strings.Contains(strings.TrimSpace(text), "\n"):
				m.Learn(nil, text) // a config file, most of whose lines are no secret
			case !public[text] && (own == nil || !strings.Contains(own.Text, text)):
				m.Add(text)
			}
		}
	}
}
