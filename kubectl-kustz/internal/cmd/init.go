package cmd

import (
	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/feature/scaffold"
)

func newInit(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a small kustz.yml",
		Long: `Write a small kustz.yml that builds as it is. The name defaults to that of the
current folder.

The file points editors at a schema, for completion. If no folder from here up
has a kustz.schema.json, one is written at the top of the git repository, or
else beside the file.`,
		Example: `  kubectl kustz init
  kubectl kustz init shop --image registry.example.com/shop:1.0`,
		Args:              cli.Args(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	image := cmd.Flags().String("image", "nginx:1.27", "the container's `image`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := scaffold.FolderName(".")
		if len(args) > 0 {
			name = args[0]
		}
		report, err := scaffold.Init(cmd.Context(), name, *image)
		if err != nil {
			return err
		}
		return cli.Print(app, "", report)
	}
	return cmd
}
