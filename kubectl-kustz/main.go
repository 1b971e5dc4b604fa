// Command kubectl-kustz turns one short file into an app's Kubernetes objects, through kustomize.
package main

import (
	"os"
	_ "time/tzdata" // Windows and slim images have no time zones for validate to check against

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cmd"
)

// version is set by the linker.
var version = "dev"

func main() {
	app := cli.NewApp()
	os.Exit(app.Run(cmd.New(app, version), cmd.Arguments(os.Args)))
}
