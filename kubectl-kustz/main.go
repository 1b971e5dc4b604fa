// Command kubectl-kustz turns one short file into an app's Kubernetes objects, through kustomize.
package main

import (
	"os"
	_ "time/tzdata" // Windows and slim images have no time zones for validate to check against

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"kustz-valtrace/internal/ballast"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/cmd"
)

// version is set by the linker.
var version = "dev"

func main() {
	app := cli.NewApp(genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
	code := app.Run(cmd.New(app, version), cmd.Arguments(os.Args))
	ballast.Keep()
	os.Exit(code)
}
