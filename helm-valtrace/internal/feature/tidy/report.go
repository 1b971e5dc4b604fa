package tidy

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/output"
)

// Report is the lines that can go.
type Report struct {
	Helm      engine.Info `json:"helm"`
	Removable []Entry     `json:"removable"`
	Kept      []Entry     `json:"kept"`
	Written   []string    `json:"written" secret:"none"`
	Notes     []string    `json:"notes,omitempty"`

	Edits     []output.Deletions `json:"-"`
	DropNulls bool               `json:"-"`
}

// Formats lists the values of --output.
func (Report) Formats() []output.Format[Report] {
	return output.OrJSON("diff", Report.diff)
}

func (r Report) diff(p *output.Page) {
	for _, edit := range r.Edits {
		p.Deletions(edit)
	}
	r.printKept(p, CopiedNull, "a copied null deletes its key")
	r.printKept(p, Entangled, "a comment, a line or a value that stays would change")
	r.printKept(p, KeepsNulls, "Helm 4 drops a subchart's own nulls unless you give it a key")
	isNull := func(e Entry) bool { return e.Reason != Entangled }
	if !r.DropNulls && slices.ContainsFunc(r.Kept, isNull) {
		p.Linef(output.Faint, "--drop-nulls removes those that change no manifest.")
	}
	p.Notes("", r.Notes)
	switch count := output.Count(len(r.Removable), "key"); {
	case len(r.Removable) == 0:
		p.Linef(output.Plain, "No line can go.")
	case len(r.Written) > 0:
		p.Linef(output.Green, "Removed %s from %s.", count, output.Count(len(r.Written), "file"))
	default:
		p.Linef(output.Plain, "%s can go; run again with --write.", count)
	}
}

func (r Report) printKept(p *output.Page, reason Reason, because string) {
	kept := slices.DeleteFunc(slices.Clone(r.Kept), func(e Entry) bool { return e.Reason != reason })
	if len(kept) > 0 {
		p.Linef(output.Yellow, "Kept, because %s:", because)
	}
	for _, entry := range kept {
		p.Linef(output.Plain, "  %s  %s", entry.Origin, entry.Key)
	}
}
