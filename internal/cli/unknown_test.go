package cli_test

import (
	"testing"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"kustz-valtrace/internal/cli"
)

func TestUnknownCommand(t *testing.T) {
	for typed, hint := range map[string]string{
		"tracee": "did you mean trace?",
		"hi":     "did you mean history?",
		"zzz":    "see helm valtrace --help",
	} {
		streams, _, _, stderr := genericiooptions.NewTestIOStreams()
		app := cli.NewApp(streams)
		root := app.Root("helm", "valtrace", "")
		for _, name := range []string{"trace", "history"} {
			root.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
		}
		code := app.Run(root, []string{"--color", "never", typed})
		want := `error: unknown command "` + typed + `" for "helm valtrace"` + "\n  fix: " + hint + "\n"
		if code != 2 || stderr.String() != want {
			t.Errorf("%s: exit %d: %s", typed, code, stderr)
		}
	}
}
