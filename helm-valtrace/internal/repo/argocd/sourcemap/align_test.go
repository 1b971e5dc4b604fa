package sourcemap

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachLineIsPlacedInItsTemplate(t *testing.T) {
	// A semicolon stands for the end of a line.
	for _, c := range []struct{ name, template, output, want string }{
		{"no actions", "a: 1;b: 2", "a: 1;b: 2", "[1 2]"},
		{"the branch that ran", "{{ if .x }};a: 1;{{ else }};a: 2;{{ end }}", "a: 2", "[4]"},
		{"a literal before a wildcard", "{{ if .x }};a: {{ .x }};{{ else }};a: 2;{{ end }}", "a: 2", "[4]"},
		{"equal keys", "a:;  x: {{ .a }};b:;  x: {{ .b }}", "a:;  x: 1;b:;  x: 1", "[1 2 3 4]"},
		{"a loop", "{{ range . }};- n: {{ . }};  v: 1;{{ end }};z:", "- n: a;  v: 1;- n: b;  v: 1;z:", "[2 3 2 3 5]"},
		{"printed lines", "a:;  {{- toYaml . | nindent 2 }};b:;  x: 1", "a:;  x: 1;  y: 2;b:;  x: 1", "[1 2 2 3 4]"},
		{"lines printed after a key", "a: {{ toYaml . | nindent 2 }};b: 1", "a: ;  x: 1;b: 1", "[1 1 2]"},
		{"printed keys", "{{ range . }};{{ .key }}: {{ .value }};{{ end }};z:", "a: 1;b: 2;z:", "[2 2 4]"},
		{"printed lines before printed keys", "{{ toYaml . }};z:;{{ range . }};  {{ . }}:;{{ end }}", "a: 1;z:;  b:", "[1 2 4]"},
		{"documents", "{{ range . }};---;a: {{ . }};{{ end }}", "---;a: 1;---;a: 2", "[2 3 2 3]"},
	} {
		var got []int
		for _, p := range align(strings.Split(c.output, ";"), compile(strings.Split(c.template, ";"))) {
			got = append(got, p.line)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: %v, want %s", c.name, got, c.want)
		}
	}
}
