package layer_test

import (
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"env/a?b.yaml":                                     "env/a?b.yaml",
		"https://me:pw@host/v@1.yaml?sig=key":              "https://host/v@1.yaml",
		"https://me:p/w?@host/v.yaml?sig=key":              "https://host/v.yaml",
		"git+https://me:pw@host/r@v.yaml?ref=main&key=x":   "git+https://host/r@v.yaml?ref=main",
		"secrets://env/a b.yaml":                           "secrets://env/a b.yaml",
		"secrets://?vals!env/a.yaml":                       "secrets://env/a.yaml",
		"secrets://https://me:pw@host/v.yaml?sig=key":      "secrets://https://host/v.yaml",
		"secrets://https://me:p!w@host/v.yaml":             "secrets://https://host/v.yaml",
		"secrets+age-import://key.txt?env/a.yaml":          "secrets+age-import://env/a.yaml",
		"secrets+gpg-import-kubernetes://?ns/n#key?a.yaml": "secrets+gpg-import-kubernetes://a.yaml",
		"secrets+literal://hunter2":                        "secrets+literal://…",
	} {
		if got := layer.Redact(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestLayersNameTheirGetter(t *testing.T) {
	reader := layer.Reader{Workspace: workspace.Current(), Secrets: &secret.Collector{}, Stdin: strings.NewReader("a: 0"),
		Download: func(address string) (*layer.Download, error) {
			download := &layer.Download{Name: address, Data: []byte("a: 1")}
			if strings.HasPrefix(address, "secrets:") {
				download.Getter = "secrets"
			}
			return download, nil
		}}
	stack, err := reader.Read(engine.New(4), target.Flags{
		Files:      []string{"secrets://a", "https://host/a", "-"},
		SetFile:    []string{"b=secrets://a,c=https://host/a"},
		SetLiteral: []string{"d=secrets://a"},
	}.Layers())
	var got []string
	for _, one := range stack.Layers {
		got = append(got, one.Getter)
	}
	if want := []string{"secrets", "", "", "secrets", "", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
