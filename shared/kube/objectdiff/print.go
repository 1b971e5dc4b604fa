package objectdiff

import (
	"unicode/utf8"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Heading prints the line that names something and its change.
func Heading(p *output.Page, change values.ChangeKind, name, note string) {
	signs := map[values.ChangeKind]output.Cell{
		values.Added:   {Text: "+ ", Style: output.Green},
		values.Changed: {Text: "~ ", Style: output.Yellow},
		values.Removed: {Text: "- ", Style: output.Red},
	}
	if note != "" {
		note = "  " + note
	}
	p.Line(signs[change], output.Cell{Text: name, Style: output.Bold}, output.Cell{Text: note, Style: output.Faint})
}

// Print prints each object and, unless brief is set, its fields.
func Print(p *output.Page, objects []Object, brief bool) {
	for i, object := range objects {
		note := ""
		if object.Replaces != "" {
			note = "replaces " + object.Replaces
		}
		Heading(p, object.Change, object.Object, note)
		if !brief {
			for _, field := range object.Fields {
				field.print(p)
			}
		}
		if !brief || i == len(objects)-1 {
			p.Blank()
		}
	}
}

func (f Field) print(p *output.Page) {
	causes := f.causeCells()
	name := f.Display.Name
	width := utf8.RuneCountInString("  " + name)
	for _, cell := range causes {
		width += utf8.RuneCountInString(cell.Text)
	}
	if p.Width() > 0 && width > p.Width() {
		name = manifest.ShortField(name)
	}
	p.Line(append([]output.Cell{{Text: "  " + name}}, causes...)...)

	if f.Display.Lines != nil {
		p.TextDiff(*f.Display.Lines)
	} else {
		p.ValueDiff(f.Display.From, f.Display.To)
	}
}

func (f Field) causeCells() []output.Cell {
	var cells []output.Cell
	for _, cause := range f.Causes {
		if cause.Key != "" {
			cells = append(cells, output.Cell{Text: "  " + cause.Key})
		}
		place := output.Cell{Text: string(cause.Kind), Style: output.Faint}
		if cause.Origin.Kind != "" {
			place = output.PlaceCell(cause.Origin)
		}
		place.Text = "  " + place.Text
		cells = append(cells, place)
	}
	return cells
}
