package compare

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/target"
)

func TestEnvironments(t *testing.T) {
	flags := target.Flags{Files: []string{"base"}, Set: []string{"a=1"}}
	for arguments, want := range map[string]string{
		"dev= prod=x,y":          "dev [] base a=1; prod [x y] base x y a=1;",
		"p=https://me:pw@h/v?k=": "p [https://h/v] base",
		"prod.yaml":              "--env number 1 has no name",
		"a=x a=y":                "two environments called a",
	} {
		all, err := Environments(strings.Fields(arguments), target.Target{}, flags)
		var got strings.Builder
		for _, e := range all {
			fmt.Fprintf(&got, " %s %v", e.Name, e.Files)
			for _, layer := range e.Target.Layers {
				got.WriteString(" " + layer.File + layer.Assignment)
			}
			got.WriteString(";")
		}
		if text := fmt.Sprint(got.String(), err); !strings.Contains(text, want) {
			t.Errorf("%s: %s", arguments, text)
		}
	}
}

func TestAFileThatAllAppsReadIsNoOnesOwn(t *testing.T) {
	app := func(files ...string) target.Target { return target.Target{Layers: target.Flags{Files: files}.Layers()} }
	all := AppEnvironments([]target.Target{app("base", "dev"), app("base", "dev", "prod")})
	if got := fmt.Sprint(all[0].Files, all[1].Files); got != "[] [prod]" {
		t.Error(got)
	}
}
