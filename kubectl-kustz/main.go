// Command kubectl-kustz turns one short file into an app's Kubernetes objects, through kustomize.
package main

import (
	"os"
	"runtime/debug"

	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cmd"
)

// version is set by the linker.
var version = "dev"

func main() {
	// A run is short and kustomize makes much garbage, so collect late, but before memory gets tight.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(1 << 30)
	app := cli.NewApp()
	os.Exit(app.Run(cmd.New(app, version), cmd.Arguments(os.Args)))
}
