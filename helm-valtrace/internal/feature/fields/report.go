package fields

import (
	"strings"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Report is the fields of an app's objects.
type Report struct {
	Objects []objecttrace.Object `json:"objects"`
	Notes   []string             `json:"notes"`

	// Documents has the YAML of each of the Objects, for that format alone.
	Documents []Document `json:"-"`
}

// Document is an object as YAML.
type Document struct {
	Text output.Document
	// Fields holds the innermost field that starts on each line of the Text.
	Fields map[int]string `secret:"none"`
}

func newDocument(object manifest.Object) Document {
	data, _ := yaml.Marshal(object) // it has come from YAML
	fields := map[int]string{}
	roots, _, _ := values.Parse(source.Span{Data: data})
	for _, root := range roots {
		manifest.WalkNodes(root, func(field manifest.Field, node *values.Node) { fields[node.Origin.Line] = field.String() })
	}
	// The fields go in as notes, which follow their lines if the text must be quoted anew.
	d := Document{Text: output.NewDocument(strings.TrimSuffix(string(data), "\n"), fields)}
	d.Fields, d.Text.Notes = d.Text.Notes, nil
	return d
}

// Formats has those of all three commands.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "table", Print: Report.table},
		{Name: "text", Print: Report.table},
		{Name: "yaml", Print: Report.yaml},
		output.JSONFormat[Report](),
	}
}

func (r Report) table(p *output.Page) {
	if objecttrace.Print(p, r.Objects); len(r.Objects) == 0 {
		p.Linef(output.Plain, "No field matches.")
	}
	p.Notes("", r.Notes)
}

// yaml writes the notes only now, from values that are masked.
func (r Report) yaml(p *output.Page) {
	for i, d := range r.Documents {
		notes := map[string]string{}
		for _, field := range r.Objects[i].Fields {
			note, key := output.Place(field.Origin), values.Key{}
			for _, loser := range field.Overrides {
				key.Overrides = append(key.Overrides, values.Override{Origin: loser.Origin, Value: loser.Value})
			}
			if key.Overrides != nil {
				note += ", over " + output.Overrides(key)
			}
			notes[field.Field] = note
		}
		d.Text.Notes = map[int]string{}
		for line, field := range d.Fields {
			if note, isListed := notes[field]; isListed {
				d.Text.Notes[line] = note
			}
		}
		p.Linef(output.Plain, "---")
		p.Document(d.Text)
	}
	p.Notes("# ", r.Notes)
}
