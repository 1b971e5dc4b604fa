package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Report is the answer of a command, as plain data. The first of its formats is the default.
type Report[R any] interface{ Formats() []output.Format[R] }

// OutputFlag adds -o to a command, with the formats of its report.
func OutputFlag[R Report[R]](cmd *cobra.Command, target *Format) {
	var report R
	names := lists.Map(report.Formats(), func(format output.Format[R]) Format { return Format(format.Name) })
	Choice(cmd, cmd.Flags(), target, "output", "o", "format of the report", names...)
}

// Write prints a report on standard output.
func Write[R Report[R]](a *App, name Format, report secret.Redacted[R]) error {
	err := write(a.stdout(), name, report)
	leader, leads := any(report.Report()).(followup.Leader)
	if err == nil && leads && (output.Format[R]{Name: string(name)}).IsForPeople() {
		a.suggest(leader)
	}
	return err
}

// Print is Write for a report whose secrets the app's own collector has learned.
func Print[R Report[R]](a *App, name Format, report R) error {
	return Write(a, name, secret.Redact(a.redactor(), report))
}

// Tell prints on standard error, in the default format, a report that is not the command's answer.
func Tell[R Report[R]](a *App, report R) error {
	return write(a.stderr(), "", secret.Redact(a.redactor(), report))
}

func write[R Report[R]](stream output.Stream, name Format, report secret.Redacted[R]) error {
	for _, format := range report.Report().Formats() {
		if name == "" || format.Name == string(name) {
			return output.Write(stream, format, report)
		}
	}
	return diag.Errorf(diag.Origin{}, "this report has no format %s", name)
}

// Verdict ends a command that has printed the report of a check. printErr is the error of printing it.
func Verdict(printErr error, held bool) error {
	if held {
		return printErr
	}
	return cmp.Or(printErr, ErrCheckFailed)
}

// Stdin is standard input.
func (a *App) Stdin() io.Reader {
	if a.hasKeyboard() {
		return keyboard{a.streams.In, a.status}
	}
	return a.streams.In
}

// Product prints what a command exists to make, unmasked.
func (a *App) Product(text string) error { return a.stdout().Product(text) }

// Warn prints findings on standard error. If that fails, there is nowhere to say so.
func (a *App) Warn(findings ...*diag.Finding) {
	if len(findings) > 0 {
		_ = output.Write(a.stderr(), output.FindingsFormat(), secret.Redact(a.redactor(), diag.List(findings)))
	}
}

// Sayf prints a line on standard error.
func (a *App) Sayf(style output.Style, format string, args ...any) {
	line := output.Format[string]{Print: func(text string, p *output.Page) { p.Linef(style, "%s", text) }}
	_ = output.Write(a.stderr(), line, secret.Redact(a.redactor(), fmt.Sprintf(format, args...)))
}

func (a *App) stdout() output.Stream {
	stream := output.NewStream(a.streams.Out, a.color)
	stream.Dir, stream.Status, stream.Pager, stream.Echo = a.linkDir, a.status, a.pager(), a.echo(false)
	return stream
}

func (a *App) stderr() output.Stream {
	stream := output.NewStream(a.streams.ErrOut, a.color)
	stream.Dir, stream.Status, stream.Echo = a.linkDir, a.status, a.echo(true)
	return stream
}

func (a *App) redactor() *secret.Redactor { return a.Secrets.Freeze() }
