package cli

import "io"

// Protocol hands standard input and output to a server, which must redact all that it sends.
// The status line stays away until done is called.
func (a *App) Protocol() (in io.Reader, out io.Writer, done func()) {
	return a.streams.In, a.streams.Out, a.status.Hide()
}
