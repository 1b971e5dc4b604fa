// Package cli is the command-line frame of both plugins: the common flags, errors and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// ErrCheckFailed makes the exit code 1. The command has already printed its report.
var ErrCheckFailed = errors.New("a check did not hold")

// cleanupTime is how long an interrupted command gets to tidy up. Some of Helm's calls cannot be cancelled.
const cleanupTime = time.Second

// App is what all the commands of one run share. It keeps the output streams to itself,
// so that a command can print only what has been redacted.
type App struct {
	// Files and Secrets serve Print, Warn and errors. Findings quote their lines from Files.
	Files   source.Set
	Secrets secret.Collector

	streams genericiooptions.IOStreams
	color   output.ColorMode
	status  *output.StatusLine
	// running is the command that was called, once its flags are parsed.
	running *cobra.Command
	carried []followup.Flag
	paged   []string
	noPager bool
	linkDir string
	// transcript is nil unless the output is recorded.
	transcript *Transcript
	// finishing is held during work that the end of the process must not cut short.
	finishing sync.Mutex
}

// NewApp returns an App that reads and prints through streams.
func NewApp(streams genericiooptions.IOStreams) *App {
	app := &App{streams: streams}
	app.Secrets.Files = &app.Files
	app.status = output.NewStatusLine(app.stderr())
	return app
}

// Finish runs work that changes files. An interrupted process waits for it, however slow the disk is.
func (a *App) Finish(work func()) {
	a.finishing.Lock()
	defer a.finishing.Unlock()
	work()
}

// Root returns the top command of the plugin that users call as "host name".
func (a *App) Root(host, name, short string) *cobra.Command {
	root := &cobra.Command{
		Use:           host + "-" + name,
		Short:         short,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: host + " " + name},
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRun: func(cmd *cobra.Command, _ []string) { a.running = cmd },
	}
	root.SetIn(a.streams.In)
	root.SetOut(a.streams.Out)
	root.SetErr(a.streams.ErrOut)
	root.SetFlagErrorFunc(flagError)
	Choice(root, root.PersistentFlags(), &a.color, "color", "", "when to use colour", output.ColorAuto,
		output.ColorAlways, output.ColorNever)
	root.PersistentFlags().BoolVar(&a.Secrets.Show, "show-secrets", false,
		"print secrets in reports and errors, in place of masks")
	root.PersistentFlags().BoolVar(&a.noPager, "no-pager", false, "print long output straight to the terminal")
	a.groupFlagsInHelp(root)
	return root
}

// Run runs a command line, and returns the exit code: 0 done, 1 a check did not hold, 2 could not run.
func (a *App) Run(root *cobra.Command, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { a.status.Hide() }) // at once, and for good
	defer a.Progress("Working")()
	finished, err := workers.Await(ctx, cleanupTime, func() error {
		return execute(workers.WithLimit(ctx, workers.DefaultLimit()), root, args)
	})
	if ctx.Err() != nil {
		a.finishing.Lock() // for good, so that no such work starts now
	}
	if !finished {
		err = fmt.Errorf("interrupted: %w", context.Cause(ctx))
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrCheckFailed):
		return 1
	}
	a.Warn(diag.From(err)...)
	return 2
}

func execute(ctx context.Context, root *cobra.Command, args []string) error {
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return nil
	}
	if _, _, refusal := root.Find(args); refusal != nil {
		return unknownCommand(root, refusal)
	}
	return err
}
