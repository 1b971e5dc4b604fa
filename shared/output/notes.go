package output

// Notes says what could not be known. In YAML, prefix makes each note a comment.
func (p *Page) Notes(prefix string, notes []string) {
	for _, note := range notes {
		p.Linef(Yellow, "%s%s", prefix, note)
	}
}

// ValueCell spells a value for a table.
func ValueCell(value any, style Style) Cell { return Cell{Text: Value(value), Style: style} }
