package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/lsp"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) lspCommand() *cobra.Command {
	var options session.Options
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Give an editor the findings and the origins as you type",
		Long: "Give an editor the findings and the origins as you type.\n\n" +
			"The editor starts this command, which speaks the language server protocol on standard input and output.\n" +
			"It runs no program of the repository, and downloads charts only from the repositories of helm repo add.",
		Example: `  helm valtrace lsp
  helm valtrace lsp --offline`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			in, out, done := p.Protocol()
			defer done()
			p.settings.Debug = false // Helm's log would only grow, because no report ends this run
			return lsp.Serve(cmd.Context(), in, out, func() *session.Session {
				s := p.newSession(options)
				s.Stdin, s.Progress, s.ManyRenders = nil, nil, nil
				return s
			})
		},
	}
	cmd.Flags().BoolVar(&options.Offline, "offline", false, "download no chart")
	return cmd
}
