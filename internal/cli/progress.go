package cli

import (
	"io"

	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
)

// Progress names what is taking long, until the function that it returns is called. A command need not call it:
// a terminal is told of any work that takes over a second, and the line makes way for all output.
func (a *App) Progress(activity string) (stop func()) {
	return a.ChangingProgress(func() string { return activity })
}

// ChangingProgress is Progress for an activity that counts its steps.
func (a *App) ChangingProgress(activity func() string) (stop func()) {
	return a.status.Show(func() secret.Redacted[string] { return secret.Redact(a.redactor(), activity()) })
}

// keyboard keeps the status line away from what the user is typing.
type keyboard struct {
	in     io.Reader
	status *output.StatusLine
}

func (k keyboard) Read(into []byte) (int, error) {
	defer k.status.Hide()()
	return k.in.Read(into)
}
