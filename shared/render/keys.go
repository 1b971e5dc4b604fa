package render

import (
	"fmt"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// KeyTable prints who set each key, and what that overrode.
func (p *Printer) KeyTable(keys []values.Key) {
	table := Table{Columns: []Column{{Title: "KEY"}, {Title: "VALUE", Elastic: true}, {Title: "SET BY"}, {Title: "OVERRIDES", Elastic: true}}}
	for _, key := range keys {
		table.Add(
			Cell{Text: key.Key},
			Cell{Text: p.Value(key.Path, key.Value), Style: Bold},
			PlaceCell(key.Origin),
			Cell{Text: p.Overrides(key), Style: Faint},
		)
	}
	p.Table(table)
}

// Place spells an origin, and how the value travelled from there.
func Place(origin diag.Origin) string {
	if origin.Via != "" {
		return fmt.Sprintf("%s (via %s)", origin, origin.Via)
	}
	return origin.String()
}

// PlaceCell is Place, in a style that makes the user's own layers stand out.
func PlaceCell(origin diag.Origin) Cell {
	if origin.IsUser() {
		return Cell{Text: Place(origin), Style: Cyan}
	}
	return Cell{Text: Place(origin)}
}

// Overrides names the strongest value that a key overrode, and counts the rest.
func (p *Printer) Overrides(key values.Key) string {
	if len(key.Overrides) == 0 {
		return ""
	}
	first := key.Overrides[0]
	text := fmt.Sprintf("%s (%s)", p.Value(key.PathOf(first), first.Value), first.Origin)
	if first.Key != "" {
		text = first.Key + ": " + text
	}
	if more := len(key.Overrides) - 1; more > 0 {
		text += fmt.Sprintf(", %d more", more)
	}
	return text
}
