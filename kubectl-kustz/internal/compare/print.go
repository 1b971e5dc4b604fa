package compare

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Heading prints the line that names an object and its change.
func Heading(out *render.Printer, change values.ChangeKind, name, note string) {
	sign := map[values.ChangeKind]render.Cell{
		values.Added: {Text: "+ ", Style: render.Green}, values.Changed: {Text: "~ ", Style: render.Yellow}, values.Removed: {Text: "- ", Style: render.Red},
	}[change]
	if note != "" {
		note = "  " + note
	}
	out.Line(sign, render.Cell{Text: name, Style: render.Bold}, render.Cell{Text: note, Style: render.Faint})
}

// Print prints each object and, unless brief is set, its fields.
func (r Report) Print(out *render.Printer, brief bool) {
	for i, object := range r.Objects {
		note := ""
		if object.Replaces != "" {
			note = "replaces " + object.Replaces
		}
		Heading(out, object.Change, object.Object, note)
		if !brief {
			for _, field := range object.Fields {
				field.print(out, object.isSecret)
			}
		}
		if !brief || i == len(r.Objects)-1 {
			out.Blank()
		}
	}
}

// Count is the number of objects with one kind of change.
func (r Report) Count(change values.ChangeKind) int {
	n := 0
	for _, object := range r.Objects {
		if object.Change == change {
			n++
		}
	}
	return n
}

var podSpec = regexp.MustCompile(`^(?:spec\.jobTemplate\.)?spec\.template\.spec\.`)

func (f Field) print(out *render.Printer, inSecret bool) {
	name := f.path.Named()
	from, to := f.plain.From, f.plain.To
	switch section := f.path[0].Name; {
	case f.Change == manifest.Reordered:
		name += " (order)"
	case section == "binaryData":
		f.From, f.To = size(from), size(to)
	case section == "data" && inSecret && out.Secrets.Off:
		from, to = decoded(from), decoded(to)
		f.From, f.To = from, to
	}
	cause := render.Cell{}
	if f.Origin.Kind != diag.Unknown {
		cause = render.PlaceCell(f.Origin)
		cause.Text = "  " + cause.Text
	}
	if out.Width > 0 && utf8.RuneCountInString("  "+name+cause.Text) > out.Width {
		name = podSpec.ReplaceAllString(name, "…")
	}
	out.Line(render.Cell{Text: "  " + name}, cause)

	old, wasText := from.(string)
	now, isText := to.(string)
	if wasText && isText && strings.Contains(old+now, "\n") && f.From != secret.Masked(secret.Mask) && f.To != secret.Masked(secret.Mask) {
		out.TextDiff(old, now)
	} else {
		out.ValueDiff(f.From, f.To)
	}
}

// decoded reads a value of a Secret, if it is text.
func decoded(value any) any {
	text, isText := value.(string)
	if plain, err := base64.StdEncoding.DecodeString(text); isText && err == nil && utf8.Valid(plain) {
		return string(plain)
	}
	return value
}

func size(value any) any {
	text, isText := value.(string)
	if !isText {
		return nil
	}
	return fmt.Sprintf("%d bytes", base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(text, "="))))
}
