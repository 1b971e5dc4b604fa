package report

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/tidy"
	"kustz-valtrace/shared/output"
)

// Tidy is the lines that can go.
type Tidy struct {
	Helm      Helm         `json:"helm"`
	Removable []tidy.Entry `json:"removable"`
	Kept      []tidy.Entry `json:"kept"`
	Written   []string     `json:"written" secret:"none"`
	Notes     []string     `json:"notes,omitempty"`

	Edits     []output.Deletions `json:"-"`
	DropNulls bool               `json:"-"`
}

// Formats lists the values of --output.
func (Tidy) Formats() []output.Format[Tidy] {
	return []output.Format[Tidy]{{Name: "diff", Print: Tidy.diff}, output.JSONFormat[Tidy]()}
}

func (r Tidy) diff(p *output.Page) {
	for _, edit := range r.Edits {
		p.Deletions(edit)
	}
	r.printKept(p, tidy.CopiedNull, "a copied null deletes its key")
	r.printKept(p, tidy.Entangled, "a comment, a line or a value that stays would change")
	r.printKept(p, tidy.KeepsNulls, "Helm 4 drops a subchart's own nulls unless you give it a key")
	isNull := func(e tidy.Entry) bool { return e.Reason != tidy.Entangled }
	if !r.DropNulls && slices.ContainsFunc(r.Kept, isNull) {
		p.Linef(output.Faint, "--drop-nulls removes those that change no manifest.")
	}
	printNotes(p, "", r.Notes)
	switch count := output.Count(len(r.Removable), "key"); {
	case len(r.Removable) == 0:
		p.Linef(output.Plain, "No line can go.")
	case len(r.Written) > 0:
		p.Linef(output.Green, "Removed %s from %s.", count, output.Count(len(r.Written), "file"))
	default:
		p.Linef(output.Plain, "%s can go; run again with --write.", count)
	}
}

func (r Tidy) printKept(p *output.Page, reason tidy.Reason, because string) {
	kept := slices.DeleteFunc(slices.Clone(r.Kept), func(e tidy.Entry) bool { return e.Reason != reason })
	if len(kept) > 0 {
		p.Linef(output.Yellow, "Kept, because %s:", because)
	}
	for _, entry := range kept {
		p.Linef(output.Plain, "  %s  %s", entry.Origin, entry.Key)
	}
}
