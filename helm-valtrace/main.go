// Command helm-valtrace is the Helm plugin that shows which file and line won for every value.
package main

import (
	"log/slog"
	"os"

	"k8s.io/klog/v2"

	"kustz-valtrace/helm-valtrace/internal/cmd"
	"kustz-valtrace/internal/cli"
)

var version = "dev"

func main() {
	// Helm's warnings quote values, secrets among them, and come once for each of its merges.
	// The reports say the same with a place. This silences Helm 3's log package too.
	silent := slog.New(slog.DiscardHandler)
	slog.SetDefault(silent)
	klog.SetSlogLogger(silent)

	app := cli.NewApp()
	os.Exit(app.Run(cmd.New(app, version), os.Args[1:]))
}
