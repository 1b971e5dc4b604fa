package promote

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func TestSetImage(t *testing.T) {
	const service, worker = "service.image", "workers.mail.image"
	for _, test := range []struct{ key, text, want string }{
		{service, "service:\n  image: a:1 # a:1\n", "service:\n  image: a:2 # a:1\n"},
		{service, "# é\nService: {args: [é], IMAGE: 'a:1'}", "# é\nService: {args: [é], IMAGE: 'a:2'}"},
		{service, "service:\n  image: &own !!str \"a:1\"\n", "service:\n  image: &own !!str \"a:2\"\n"},
		{service, "service:\n  image: >- # a:1\n    a:1\n", "service:\n  image: >- # a:1\n    a:2\n"},
		{service, `service: {image: "a\x3a1"}`, `service: {image: a:2}`},
		{service, "", "service:\n  image: a:2\n"},
		{service, "---\n# none\n", "---\n# none\nservice:\n  image: a:2\n"},
		{service, "namespace: a # b", "namespace: a # b\nservice:\n  image: a:2"},
		{service, "{}\n", "{service: {image: \"a:2\"}}\n"},
		{service, "service: {replicas: 2, } # b\n", "service: {replicas: 2, image: \"a:2\", } # b\n"},
		{service, "service:\n    args:\n    - a # b\n\n# c\nx: y\n", "service:\n    args:\n    - a # b\n    image: a:2\n\n# c\nx: y\n"},
		{worker, "x: y\n", "x: y\nworkers:\n  - name: mail\n    image: a:2\n"},
		{worker, "workers:\n- name: b\n", "workers:\n- name: b\n- name: mail\n  image: a:2\n"},
		{worker, "workers:\n  - name: mail\n  - name: b\n", "workers:\n  - name: mail\n    image: a:2\n  - name: b\n"},
		{worker, "workers:\n  b: null\n", "workers:\n  b: null\n  mail:\n    image: a:2\n"},
		{worker, "workers: {mail: {image: null}}\n", "workers: {mail: {image: a:2}}\n"},
		{worker, "workers: [{name: b}]\n", "workers: [{name: b}, {name: mail, image: \"a:2\"}]\n"},
	} {
		for how, save := range map[string]func(string) []byte{
			"as it is": func(text string) []byte { return []byte(text) },
			"with a byte order mark and CRLF": func(text string) []byte {
				return []byte("\ufeff# top\r\n" + strings.ReplaceAll(text, "\n", "\r\n"))
			},
			"as UTF-16": func(text string) []byte { return (&source.File{Data: []byte("\xff\xfe")}).Encode([]byte("#\n" + text)) },
		} {
			got, err := setImage(&source.File{Data: save(test.text)}, values.ParsePath(test.key), "a:2")
			if want := save(test.want); err != nil || string(got) != string(want) {
				t.Errorf("%q %s: want %q, got %q and %v", test.text, how, want, got, err)
			}
		}
	}
}
