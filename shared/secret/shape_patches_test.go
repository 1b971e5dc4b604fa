package secret_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
)

func TestAQuotedLineHidesWhatAPatchWritesToASecret(t *testing.T) {
	for _, c := range []struct {
		patch   string
		isShown bool
	}{
		{"- op: add\n  path: /stringData/login\n  value: plumtree\n", false},
		{"- value: plumtree\n  op: add\n  path: /spec/values/db/password\n", false},
		{"- op: add\n  path: /stringData\n  value:\n    login: plumtree\n", false},
		{"- {op: add, path: /stringData/login, value: plumtree}\n", false},
		{"- op: remove\n  path: /spec/token\n- value: plumtree\n  op: add\n  path: /spec/tier\n", true},
	} {
		file := &source.File{Data: []byte(c.patch)}
		before, _, _ := strings.Cut(c.patch, "plumtree")
		line, _ := new(secret.Collector).Freeze().Line(file, 1+strings.Count(before, "\n"), false)
		if strings.Contains(line, "plumtree") != c.isShown {
			t.Errorf("%q is quoted as %q", c.patch, line)
		}
	}
}

func TestAMisspeltDataKeyOfASecretIsMasked(t *testing.T) {
	object := map[string]any{"kind": "Secret", "stringdata": map[string]any{"conn": "plumtree"}}
	if masked := new(secret.Collector).Freeze().Tree(object); !secret.Hidden(masked) {
		t.Errorf("got %v", masked)
	}
}
