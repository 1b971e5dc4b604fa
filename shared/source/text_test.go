package source

import "testing"

func TestEncodings(t *testing.T) {
	for saved, isUTF16 := range map[string]bool{
		"é\n": false, "\xef\xbb\xbfé\n": false, "\xff\xfe\xe9\x00\n\x00": true, "\xfe\xff\x00\xe9\x00\n": true,
	} {
		file := &File{Data: []byte(saved)}
		again := string(file.Encode([]byte("é\n")))
		if file.Text() != "é\n" || again != saved || IsUTF16(file.Data) != isUTF16 {
			t.Errorf("%q: read as %q, saved as %q, UTF-16: %v", saved, file.Text(), again, IsUTF16(file.Data))
		}
	}
}

func TestJSONAsYAML(t *testing.T) {
	for text, want := range map[string]string{
		`{"a\/b": "c\/d", "e": 1}`:  `{"a/b" : "c/d" , "e": 1}`,
		`{"a": "\ud83d\uDE80\n"}`:   `{"a": "🚀\n"           }`,
		`{"half": "\ud83d"}`:        "{\"half\": \"\ufffd\"     }",
		`{"backslash": "\\/"}`:      `{"backslash": "\\/"}`,
		`{yaml: "\/"}`:              `{yaml: "\/"}`,
		`["not an object", "a\/b"]`: `["not an object", "a\/b"]`,
	} {
		if got := JSONAsYAML(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
