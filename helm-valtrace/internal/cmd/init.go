package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/helm-valtrace/internal/feature/apps/setup"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/internal/cli"
)

func (p *plugin) initCommand() *cobra.Command {
	in, q := &input{plugin: p}, setup.Question{}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a repository's .valtrace.yaml from what it holds",
		Long: "Write a repository's .valtrace.yaml from what it holds.\n\n" +
			"It proposes the root charts, Argo CD's clusters and the test data to leave out,\n" +
			"and says what it could not tell. It overwrites nothing.",
		Example: `  helm valtrace init
  helm valtrace init --ci github --dry-run`,
		Args: cli.Args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(in.repository.From) > 0 { // it only tells which repository is meant
				in.repository.Root, in.repository.From = in.repository.Dir(cmd.Context()), nil
			}
			run := in.newSession(in.options)
			in.repository.Apps = nil
			repo, err := repository.Open(cmd.Context(), in.repository, run)
			var report setup.Report
			if err == nil {
				report, err = q.Run(cmd.Context(), run, repo)
			}
			if err != nil {
				return run.Masked(run.Apps, err)
			}
			return cli.Print(p.App, in.format, report)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	cli.Choice(cmd, flags, &q.CI, "ci", "", "also write the step that reviews each change", "", setup.GitHub, setup.GitLab)
	flags.BoolVar(&q.DryRun, "dry-run", false, "print the files, and write none")
	cli.OutputFlag[setup.Report](cmd, &in.format)
	in.addRepositoryFlags(cmd)
	// The settings are for the whole repository.
	for _, name := range []string{"from", "app"} {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}
