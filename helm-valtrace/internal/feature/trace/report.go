package trace

import (
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Report is who set each value.
type Report struct {
	Helm      engine.Info    `json:"helm"`
	Values    map[string]any `json:"values"`
	Keys      []values.Key   `json:"keys"`
	Deleted   []values.Key   `json:"deleted"`
	Subcharts []Subchart     `json:"subcharts"`
	Notes     []string       `json:"notes,omitempty"`
	Masked    []string       `json:"masked" secret:"masked"`

	// Defaults counts the keys that only --all would list.
	Defaults int `json:"-"`
	// All and Narrowed say that --all and --key were given.
	All, Narrowed bool `json:"-"`
	// Annotated holds every key of Values, for the comments of the YAML.
	Annotated []values.Key `json:"-"`
	// Check is set with --check-helm.
	Check *Check `json:"-"`
}

// Subchart is one that is on or off.
type Subchart struct {
	Path      string  `json:"path"`
	Chart     string  `json:"chart"`
	Enabled   bool    `json:"enabled"`
	DecidedBy *Switch `json:"decidedBy"`
	// Ignored is a switch that Helm passed over, because it is not a boolean.
	Ignored *Switch `json:"-"`
}

// Switch is a subchart's condition or tag.
type Switch struct {
	Key    string      `json:"key" secret:"key"`
	Origin diag.Origin `json:"origin"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{
		{Name: "table", Print: Report.table},
		{Name: "yaml", Print: Report.yaml},
		output.JSONFormat[Report](),
	}
}

func (r Report) yaml(p *output.Page) {
	p.AnnotatedYAML(r.Values, r.Annotated)
	for _, key := range r.Deleted {
		p.Linef(output.Faint, "# %s is deleted by the null at %s", key.Key, output.Place(key.Origin))
	}
	p.Notes("# ", r.Notes)
}

func (r Report) table(p *output.Page) {
	switch {
	case len(r.Keys)+len(r.Deleted) > 0:
		p.KeyTable(r.Keys, r.Deleted...)
		p.Blank()
	case r.Narrowed && r.Defaults == 0:
		p.Linef(output.Plain, "No key matches.")
	default:
		p.Linef(output.Plain, "None of these values is yours.")
	}
	for _, sub := range r.Subcharts {
		sub.print(p, r.All)
	}
	p.Notes("", r.Notes)
	switch {
	case r.Defaults == 1:
		p.Linef(output.Faint, "1 more key keeps its default; --all lists it.")
	case r.Defaults > 1:
		p.Linef(output.Faint, "%d more keys keep their defaults; --all lists them.", r.Defaults)
	}
}

// print says why a subchart is off. It says why one is on if the user did that, or if always is set.
func (s Subchart) print(p *output.Page, always bool) {
	state, style := "on", output.Plain
	if !s.Enabled {
		state, style = "off", output.Yellow
	}
	switch by := s.DecidedBy; {
	case by != nil && (always || !s.Enabled || by.Origin.IsUser()):
		p.Linef(style, "Subchart %s is %s: %s is %v (%s).", s.Path, state, by.Key, s.Enabled, by.Origin)
	case s.Ignored != nil && s.Enabled:
		p.Linef(output.Yellow, "Subchart %s is on: Helm ignores %s (%s), which is not a boolean.",
			s.Path, s.Ignored.Key, s.Ignored.Origin)
	case !s.Enabled:
		p.Linef(style, "Subchart %s is off.", s.Path)
	}
}

// Next explains the key that has overridden the most.
func (r Report) Next(made followup.Call) followup.Step {
	if len(r.Keys) == 0 {
		return followup.Step{}
	}
	contested := r.Keys[0]
	for _, key := range r.Keys {
		if len(key.Overrides) > len(contested.Overrides) {
			contested = key
		}
	}
	return followup.Explain(contested.Key, made)
}
