package cmd

import (
	_ "embed"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/spec"
)

//go:embed default.yml
var defaultConfig []byte

func newDefault(app *cli.App) *cobra.Command {
	return printing(app, func() []byte { return defaultConfig }, &cobra.Command{
		Use:     "default",
		Short:   "Print a commented kustz.yml with every field",
		Example: "  kubectl kustz default > kustz.yml",
	})
}

func newSchema(app *cli.App) *cobra.Command {
	return printing(app, spec.Schema, &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of kustz.yml, for editors",
		Example: "  kubectl kustz schema > " + schemaFile,
	})
}

func printing(app *cli.App, text func() []byte, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cli.Args(0, 0), cobra.NoFileCompletions
	cmd.RunE = func(*cobra.Command, []string) error {
		_, err := app.Streams.Out.Write(text())
		return err
	}
	return cmd
}
