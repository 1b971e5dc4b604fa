package cli_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"kustz-valtrace/internal/cli"
)

func TestExitCodesAndErrors(t *testing.T) {
	for _, test := range []struct {
		args   string
		work   func() error
		code   int
		stderr string
	}{
		{"do it", func() error { return cli.Verdict(nil, true) }, 0, ""},
		{"do it", func() error { return cli.Verdict(nil, false) }, 1, ""},
		{"do it", func() error { return cli.Verdict(errors.New("disk full"), false) }, 2, "error: disk full\n"},
		{"do it", func() error { panic("oops") }, 2, "internal fault: oops"},
		{"do it", func() error { return errors.New("cannot use hunter2-xyz") }, 2, "cannot use <masked>\n"},
		{"do it --show-secrets", func() error { return errors.New("cannot use hunter2-xyz") }, 2, "cannot use hunter2-xyz\n"},
		{"do", nil, 2, "error: an argument is missing\n"},
		{"do it stray", nil, 2, "error: too many arguments: got 2, and do takes at most 1\n"},
		{"do it --colour never", nil, 2, "did you mean --color?"},
		{"do it --color pink", nil, 2, "choose one of auto, always, never"},
	} {
		streams, _, stdout, stderr := genericiooptions.NewTestIOStreams()
		app := cli.NewApp(streams)
		app.Secrets.Add("hunter2-xyz")
		root := app.Root("helm", "valtrace", "")
		root.AddCommand(&cobra.Command{Use: "do", Args: cli.Args(1, 1), RunE: func(*cobra.Command, []string) error { return test.work() }})
		code := app.Run(root, strings.Fields(test.args))
		saysIt := strings.Contains(stderr.String(), test.stderr) && (stderr.Len() == 0) == (test.stderr == "")
		if code != test.code || !saysIt || stdout.Len() > 0 {
			t.Errorf("%s: exit %d, with %q and %q; want %d and %q", test.args, code, stdout, stderr, test.code, test.stderr)
		}
	}
}
