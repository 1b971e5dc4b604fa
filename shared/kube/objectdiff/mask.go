package objectdiff

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Learn records the secrets of both sides of the pairs. A secret of one object may show in another.
func Learn(secrets *secret.Collector, pairs []manifest.Pair) {
	for _, pair := range pairs {
		secrets.LearnObject(pair.From)
		secrets.LearnObject(pair.To)
	}
}

// Prepare takes the values of the fields from masked copies of the whole object.
func (o *Object) Prepare(r *secret.Redactor) {
	o.Object, o.Namespace, o.Replaces = r.Name(o.Object), r.Name(o.Namespace), r.Name(o.Replaces)
	if len(o.Fields) == 0 || o.compared.To == nil { // an object that has been redacted before has only its masked values
		return
	}
	before, after := r.Tree(o.compared.From), r.Tree(o.compared.To)
	showsSecret := r.Shows() && o.compared.To.Text("kind") == "Secret"
	o.Fields = slices.Clone(o.Fields)
	for i := range o.Fields {
		field := &o.Fields[i]
		if field.Change == manifest.Reordered {
			field.From, _ = r.Value(nil, field.plain.From)
			field.To, _ = r.Value(nil, field.plain.To)
		} else {
			field.From, field.To = field.plain.FromField.In(before), field.plain.ToField.In(after)
		}
		field.Field, field.Display = r.Name(field.Field), field.display(showsSecret)
		field.Display.Name = r.Known(field.Display.Name) // an item's name is a value
	}
}

func (f *Field) display(showsSecret bool) Display {
	path := f.plain.Path()
	display := Display{Name: path.Named(), From: f.From, To: f.To}
	from, to := f.plain.From, f.plain.To
	switch section := path[0].Name; {
	case f.Change == manifest.Reordered:
		display.Name += " (order)"
	case section == "binaryData":
		display.From, display.To = size(from), size(to)
		return display
	case section == "data" && showsSecret:
		from, to = decoded(from), decoded(to)
		display.From, display.To = from, to
	}
	oldText, wasText := from.(string)
	newText, isText := to.(string)
	hiddenWhole := f.From == secret.Masked(secret.Mask) || f.To == secret.Masked(secret.Mask)
	if wasText && isText && !hiddenWhole && strings.Contains(oldText+newText, "\n") {
		display.Lines = new(output.NewTextDiff(oldText, newText))
	}
	return display
}

// decoded reads a value of a Secret, if it is text.
func decoded(value any) any {
	text, isText := value.(string)
	plain, err := base64.StdEncoding.DecodeString(text)
	if !isText || err != nil || !utf8.Valid(plain) {
		return value
	}
	return string(plain)
}

func size(value any) any {
	text, isText := value.(string)
	if !isText {
		return nil
	}
	return fmt.Sprintf("%d bytes", base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(text, "="))))
}
