package blame

import (
	"cmp"
	"fmt"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
)

// keysOnLine is how many keys a comment names. JSON has them all.
const keysOnLine = 3

// Report is the fields of the manifests, each with the keys that decide it.
type Report struct {
	Helm         engine.Info `json:"helm"`
	Fields       []Field     `json:"fields"`
	Unused       []Key       `json:"unused"`
	Undetermined []Key       `json:"undetermined"`
	Notes        []string    `json:"notes,omitempty"`

	Manifests []Manifest `json:"-"`
	// SwitchedOff holds the objects that a key keeps out of the manifests.
	SwitchedOff []Field `json:"-"`
}

// Field is one field.
type Field struct {
	probe.Effect
	Keys []Key `json:"keys"`
}

// Key is one key or, with no name, a line of a step after Helm. Reason says why it decides nothing.
type Key struct {
	Key    string       `json:"key" secret:"key"`
	Origin diag.Origin  `json:"origin"`
	Reason probe.Status `json:"reason,omitempty"`
}

// Manifest is one rendered document, with its keys as notes.
type Manifest struct {
	Template string `secret:"none"`
	// Absent holds the fields that a key keeps out of it.
	Absent   []Field
	Document output.Document
}

// Credit spells keys with their origins. A flag's origin repeats the key, so that part is left out.
func Credit(keys ...Key) string {
	var parts []string
	seen := map[string]bool{}
	for _, key := range keys {
		part := cmp.Or(key.Key, "after Helm") + "  " + strings.TrimSuffix(key.Origin.String(), " "+key.Key)
		if !seen[part] {
			seen[part], parts = true, append(parts, part)
		}
	}
	if more := len(parts) - keysOnLine; more > 0 {
		parts = append(parts[:keysOnLine], fmt.Sprintf("%d more", more))
	}
	return strings.Join(parts, ", ")
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "yaml", Print: Report.yaml}, output.JSONFormat[Report]()}
}

// yaml writes all but the manifests as comments, so that the whole stays YAML.
func (r Report) yaml(p *output.Page) {
	for _, manifest := range r.Manifests {
		p.Linef(output.Plain, "---")
		p.Linef(output.Faint, "# Source: %s", manifest.Template)
		for _, field := range manifest.Absent {
			p.Linef(output.Cyan, "# No %s: %s", field.Field, Credit(field.Keys...))
		}
		p.Document(manifest.Document)
	}
	printHeading(p, "Switched off", len(r.SwitchedOff))
	for _, object := range r.SwitchedOff {
		p.Linef(output.Cyan, "#   %s: %s", object.Object, Credit(object.Keys...))
	}
	printIdleKeys(p, "Unused", r.Unused)
	printIdleKeys(p, "Undetermined", r.Undetermined)
	printHeading(p, "Notes", len(r.Notes))
	p.Notes("#   ", r.Notes)
}

func printHeading(p *output.Page, title string, entries int) {
	if entries > 0 {
		p.Blank()
		p.Linef(output.Bold, "# %s:", title)
	}
}

func printIdleKeys(p *output.Page, title string, keys []Key) {
	printHeading(p, title, len(keys))
	for _, key := range keys {
		p.Linef(output.Yellow, "#   %s: %s", Credit(key), key.Reason.Why())
	}
}

// Next explains a key that decides nothing, or else looks for lines that can go.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Unused) > 0 {
		return followup.Explain(r.Unused[0].Key, made)
	}
	return followup.Step{Purpose: "To find the lines that can go", Call: made.To("tidy", made.Args...)}
}
