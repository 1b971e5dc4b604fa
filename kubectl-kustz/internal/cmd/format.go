package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/scaffold"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
)

func newDefault(app *cli.App) *cobra.Command {
	return printing(app, scaffold.Default, &cobra.Command{
		Use:     "default",
		Short:   "Print a commented kustz.yml with every field",
		Example: "  kubectl kustz default > kustz.yml",
	})
}

func newSchema(app *cli.App) *cobra.Command {
	return printing(app, func() string { return string(spec.Schema()) }, &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of kustz.yml, for editors",
		Example: "  kubectl kustz schema > " + scaffold.SchemaFile,
	})
}

func printing(app *cli.App, text func() string, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cli.Args(0, 0)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(*cobra.Command, []string) error { return app.Product(text()) }
	return cmd
}
