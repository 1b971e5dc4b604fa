// Package cmd holds the commands of kubectl kustz, one in each file: flags in, report out.
package cmd

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/shared/review"
)

// New returns the top command.
func New(app *cli.App, version string) *cobra.Command {
	root := app.Root("kubectl", "kustz", "Turn one short file into an app's Kubernetes objects, through kustomize")
	root.Example = `  kubectl kustz init shop --image nginx:1.27
  kubectl kustz build
  kubectl kustz apply --wait`
	cli.AddCommands(root, "Start an app", newInit(app), newImport(app), newDefault(app), newSchema(app))
	cli.AddCommands(root, "Work with its files", newValidate(app), newTrace(app), newBuild(app), newRender(app),
		newPromote(app))
	cli.AddCommands(root, "Work with a cluster", newDiff(app), newApply(app), newList(app), newStatus(app),
		newHistory(app), newRollback(app), newDelete(app))
	app.AddHelp(root, review.FindingRules())
	app.Page("default", "schema", "validate", "trace", "build", "diff", "list", "status", "history")
	app.AddVersion(root, version, "sigs.k8s.io/kustomize/api", "k8s.io/client-go")
	return root
}

// Arguments returns the command line to run. kubectl completes a plugin by running
// kubectl_complete-kustz, so under that name the binary answers with completions.
func Arguments(commandLine []string) []string {
	if strings.HasPrefix(filepath.Base(commandLine[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, commandLine[1:]...)
	}
	return commandLine[1:]
}
