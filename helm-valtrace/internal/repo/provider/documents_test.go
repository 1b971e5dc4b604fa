package provider

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/shared/source"
)

func TestObjectsAreFoundHoweverTheFileIsSaved(t *testing.T) {
	const object = "apiVersion: example.com/v1\nkind: Thing\n"
	for text, want := range map[string]string{
		object:                       "[f:1] []",
		"\xef\xbb\xbf" + object:      "[f:1] []",
		"a: 1\n--- # x\n\n" + object: "[f:4] []",
		strings.ReplaceAll("---\n"+object+"---\n"+object, "\n", "\r\n"):                   "[f:2 f:5] []",
		`{"apiVersion": "example.com/v1", "kind": "Thing"}`:                               "[f:1] []",
		"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: example.com/v1, kind: Thing}": "[f:4] []",
		"apiVersion: other.com/v1\nkind: Thing\n":                                         "[] []",
		object + "a: b: c\n---\n" + object:                                                "[f:5] [f:3]",
		object + "{{- if .x }}\n":                                                         "[] []",
		"apiVersion: example.com/v1\nkind: Other\nref:\n  kind: Thing\na: [\n":            "[] []",
	} {
		objects, problems := split((&source.File{Name: "f", Data: []byte(text)}).Span()).
			objects([]Kind{{Group: "example.com", Name: "Thing"}})
		var found, broken []string
		for _, o := range objects {
			found = append(found, o.Origin.String())
		}
		for _, p := range problems {
			broken = append(broken, p.Origin.String())
		}
		if got := fmt.Sprint(found, broken); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestASourceIsThisRepositoryUnlessItIsKnownToBeAnother(t *testing.T) {
	for _, test := range []struct {
		known, url string
		want       bool
	}{
		{"git@example.com:team/Deploy.git", "https://me:pw@example.com/team/deploy", true},
		{"https://example.com/team/deploy", "ssh://git@ssh.example.com:443/team/deploy.git/", true},
		{"git@ssh.dev.example.com:v3/org/shop/deploy", "https://org@dev.example.com/org/shop/_git/deploy", true},
		{"ssh://git@example.com:7999/team/deploy.git", "https://example.com/scm/team/deploy.git", true},
		{"git@work:team/deploy.git", "https://example.com/team/deploy", true},
		{"git@example.com-work:team/deploy.git", "https://example.com/team/deploy", true},
		{"git@work:team/deploy.git", "https://example.com/vendor/deploy", false},
		{"git@example.com:team/deploy.git", "https://example.com/vendor/deploy.git", false},
		{"git@example.com:team/deploy.git", "https://other.example.com/team/deploy.git", false},
		{"git@example.com:team/deploy.git", "https://example.com/team/charts.git", false},
		{"git@example.com:team/deploy.git", "", false},
	} {
		if (Repository{URLs: []string{test.known}}).Is(test.url) != test.want || !(Repository{}).Is(test.url) {
			t.Errorf("%+v", test)
		}
	}
}
