package source

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// encodingOf goes by the byte order mark. Text without one is UTF-8, and is left as it is.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// IsUTF16 reports whether a file is saved as Windows PowerShell saves it.
func IsUTF16(data []byte) bool {
	found := encodingOf(data)
	return found != encoding.Nop && found != unicode.UTF8BOM
}

// Decode returns a file's content as UTF-8, without a byte order mark.
func Decode(data []byte) string {
	// These decoders pass or replace what they cannot read, and do not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text)
}

// Encode spells a text as the file is saved.
func (f *File) Encode(text []byte) []byte {
	data, _ := encodingOf(f.Data).NewEncoder().Bytes(text) // each of them has all of Unicode
	return data
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// notInYAML finds a slash or a surrogate that is escaped.
	notInYAML = regexp.MustCompile(`\\(/|u[dD][89a-fA-F])`)
)

// JSONAsYAML respells the escapes that YAML readers lack, in a text that kubectl would read as JSON.
// Every key and value keeps its line and column. Any other text is returned as it is.
func JSONAsYAML(text string) string {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || !notInYAML.MatchString(text) || !json.Valid([]byte(text)) {
		return text
	}
	return jsonString.ReplaceAllStringFunc(text, func(literal string) string {
		var value string
		if !notInYAML.MatchString(literal) || json.Unmarshal([]byte(literal), &value) != nil {
			return literal
		}
		quoted := strconv.Quote(value) // YAML has all of Go's escapes
		return quoted + strings.Repeat(" ", max(0, utf8.RuneCountInString(literal)-utf8.RuneCountInString(quoted)))
	})
}
