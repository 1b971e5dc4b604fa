// Command helm-valtrace is the Helm plugin that shows which file and line won for every value.
package main

import (
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"kustz-valtrace/helm-valtrace/internal/cmd"
	"kustz-valtrace/helm-valtrace/internal/helm/host"
	"kustz-valtrace/internal/ballast"
	"kustz-valtrace/internal/cli"
)

var version = "dev"

func main() {
	keepWithinBudget()

	// Helm's warnings quote values, secrets among them, and come once for each of its merges.
	// The reports say the same with a place, so they are printed only under --debug, and masked.
	log := &host.Log{}
	slog.SetDefault(slog.New(log))
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))

	// Helm's code tells a getter plugin that os.Args[0] is Helm, and helm-secrets runs it.
	os.Args[0] = host.Launcher().Program()

	app := cli.NewApp(genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr})
	// Helm's code prints some warnings to os.Stdout, where they would break a report. The app has the real one.
	os.Stdout = os.Stderr
	code := app.Run(cmd.New(app, log, version, ballast.ForManyRenders), os.Args[1:])
	ballast.Keep()
	os.Exit(code)
}

// budget keeps a run under 1 GB, the program's own pages included.
const budget = 900 << 20

// keepWithinBudget has the collector run before the heap passes the budget. A fixed limit would make it run without
// pause on a repository that needs more, so each collection moves the limit to half again what is in use.
func keepWithinBudget() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(budget)
	afterEachCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(budget, int64(live[0].Value.Uint64()/2*3)))
	})
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*int), func(do func()) {
		do()
		afterEachCollection(do)
	}, do)
}
