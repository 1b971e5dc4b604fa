package manifest

import "bytes"

// WithoutDescriptions drops the prose of a schema, which is three quarters of the time that it takes to parse.
func WithoutDescriptions(document []byte) []byte {
	var kept []byte
	const notInside = -1
	inside := notInside
	for line := range bytes.Lines(document) {
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if inside != notInside && (indent > inside || len(bytes.TrimSpace(text)) == 0) {
			continue
		}
		inside = notInside
		// A property that is named description has a map, which starts on the next line or with a brace.
		prose, isDescription := bytes.CutPrefix(text, []byte("description: "))
		if prose = bytes.TrimSpace(prose); isDescription && len(prose) > 0 && !bytes.ContainsAny(prose[:1], "{&*#") {
			inside = indent
			continue
		}
		kept = append(kept, line...)
	}
	return kept
}
