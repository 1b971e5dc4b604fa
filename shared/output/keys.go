package output

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// KeyTable prints who set each key, and what that overrode. The deleted keys come last.
func (p *Page) KeyTable(keys []values.Key, deleted ...values.Key) { p.keyTable(keys, deleted, false) }

// KeyChains is KeyTable with a row for each overridden value, where that only counts the weaker ones.
func (p *Page) KeyChains(keys []values.Key, deleted ...values.Key) { p.keyTable(keys, deleted, true) }

func (p *Page) keyTable(keys, deleted []values.Key, chains bool) {
	table := Table{Columns: []Column{
		{Title: "KEY"}, {Title: "VALUE", Elastic: true}, {Title: "SET BY"}, {Title: "OVERRIDES", Elastic: true},
	}}
	for i, key := range slices.Concat(keys, deleted) {
		value := Cell{Text: "(deleted)", Style: Red}
		if i < len(keys) {
			value = Cell{Text: Value(key.Value), Style: Bold}
		}
		var weaker []values.Override
		if chains && len(key.Overrides) > 0 {
			key.Overrides, weaker = key.Overrides[:1], key.Overrides[1:]
		}
		table.Add(Cell{Text: key.Key}, value, PlaceCell(key.Origin), Cell{Text: Overrides(key), Style: Faint})
		for _, definition := range key.Definitions {
			table.Add(Cell{}, Cell{}, Cell{Text: Definition(definition), Style: Cyan}, Cell{})
		}
		for loser := range slices.Chunk(weaker, 1) {
			table.Add(Cell{}, Cell{}, Cell{}, Cell{Text: Overrides(values.Key{Overrides: loser}), Style: Faint})
		}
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

// Definition spells where a variable or an input is defined.
func Definition(d values.Definition) string { return fmt.Sprintf("%s (defines %s)", d.Origin, d.Name) }

// PlaceCell is Place, in a style that makes the user's own layers stand out.
func PlaceCell(origin diag.Origin) Cell {
	if origin.IsUser() {
		return Cell{Text: Place(origin), Style: Cyan}
	}
	return Cell{Text: Place(origin)}
}

// Overrides names the strongest value that a key overrode, and counts the rest.
func Overrides(key values.Key) string {
	if len(key.Overrides) == 0 {
		return ""
	}
	first := key.Overrides[0]
	text := fmt.Sprintf("%s (%s)", Value(first.Value), first.Origin)
	if first.Key != "" {
		text = first.Key + ": " + text
	}
	if more := len(key.Overrides) - 1; more > 0 {
		text += fmt.Sprintf(", %d more", more)
	}
	return text
}

// Sides shows the old and the new value of a change. Two lists that would look alike are spelled out.
func Sides(change values.Change) (from, to Cell) {
	from, to = Cell{Text: Value(change.From)}, Cell{Text: Value(change.To), Style: Bold}
	switch none := (Cell{Text: "(none)", Style: Faint}); {
	case change.Change == values.Added:
		from = none
	case change.Change == values.Removed:
		to = none
	case from.Text == to.Text:
		from.Text, to.Text = Whole(change.From), Whole(change.To)
	}
	return from, to
}
