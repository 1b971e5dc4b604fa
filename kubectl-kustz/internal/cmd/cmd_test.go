package cmd_test

import (
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/build/apptest"
	"kustz-valtrace/kubectl-kustz/internal/cmd"
)

func TestExitCodes(t *testing.T) {
	t.Chdir(apptest.Workspace(t, apptest.Files{"kustz.yml": apptest.Smallest, "kustz.prod.yml": "namespace: p"}).Dir)
	for _, test := range []struct {
		line string
		code int
		want string
	}{
		{"validate", 0, "No problems."},
		{"validate --set name=null -o json", 1, `"message": "name is missing"`},
		{"validate -o yaml", 2, "choose one of text, json"},
		{"build --env=", 2, "--env is empty"},
		{"build --image app:2", 0, "image: app:2"},
		{"diff --against-env prod", 1, "From prod to the base: 0 added, 1 changed, 0 removed."},
		{"render --check", 1, "The current folder is stale"},
		{"import", 2, "import takes a Deployment, a StatefulSet"},
	} {
		var out strings.Builder
		app := cli.NewApp(genericiooptions.IOStreams{Out: &out, ErrOut: &out})
		code := app.Run(cmd.New(app, "test"), strings.Fields(test.line))
		if code != test.code || !strings.Contains(out.String(), test.want) {
			t.Errorf("%s: exit %d\n%s", test.line, code, &out)
		}
	}
}
