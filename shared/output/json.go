package output

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/pretty"
)

// OrJSON lists the formats of a report that has one for people, which is the default, and JSON.
func OrJSON[Report any](name string, write func(Report, *Page)) []Format[Report] {
	return []Format[Report]{{Name: name, Print: write}, JSONFormat[Report]()}
}

// JSONFormat prints a report as JSON.
func JSONFormat[Report any]() Format[Report] {
	return Format[Report]{Name: "json", Print: PrintJSON[Report]}
}

// PrintJSON is the writer of JSONFormat, for the formats that are JSON of another shape.
func PrintJSON[Document any](document Document, p *Page) {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if p.err = cmp.Or(p.err, encoder.Encode(document)); p.err == nil {
		// The encoder's own indenter checks every byte again, which is a tenth of a large trace.
		p.write(string(pretty.PrettyOptions(escapeControls(compact.Bytes()), &pretty.Options{Indent: "  "})))
	}
}

// escapeControls covers what encoding/json lets through: the controls above ASCII, which terminals obey.
func escapeControls(text []byte) []byte {
	var escaped []byte
	done := 0
	for at, r := range string(text) {
		if r >= 0x7f && (r <= 0x9f || unicode.Is(unicode.Bidi_Control, r)) {
			escaped = fmt.Appendf(escaped, `%s\u%04x`, text[done:at], r)
			done = at + utf8.RuneLen(r)
		}
	}
	return append(escaped, text[done:]...)
}
