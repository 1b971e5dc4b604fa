package scaffold_test

import (
	"fmt"
	"os"
	"testing"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/feature/scaffold"
)

func TestInit(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct{ name, image, want string }{
		{"Not a name", "a:1", "error"},
		{"app", "a: 1", "error"},
		{"app", "a:1", "[kustz.yml kustz.schema.json]"},
		{"again", "a:1", "error"},
	} {
		report, err := scaffold.Init(t.Context(), test.name, test.image)
		got := fmt.Sprint(report.Files)
		if err != nil {
			got = "error"
		}
		if got != test.want {
			t.Errorf("%+v: got %s, error %v", test, got, err)
		}
	}
	written, err := os.ReadFile("kustz.yml")
	testenv.Check(t, err)
	p, _ := apptest.Load(t, apptest.Files{"kustz.yml": string(written)})
	if p.Spec.Name.Value != "app" || len(p.Findings) > 0 {
		t.Errorf("the app is %s, with %v", p.Spec.Name.Value, p.Findings)
	}
}
