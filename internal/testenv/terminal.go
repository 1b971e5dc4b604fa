package testenv

import (
	"io"
	"strings"

	"github.com/creack/pty"
)

// OnTerminal runs a shell command on a terminal of this size, and returns all that the terminal was sent.
func (s *Sandbox) OnTerminal(columns, rows uint16, command string) string {
	s.t.Helper()
	cmd := s.Command("sh", "-c", command)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	Check(s.t, err)
	defer terminal.Close()
	screen, _ := io.ReadAll(terminal) // it ends in an error when the command closes its side
	_ = cmd.Wait()                    // a finding is no failure here, and the screen shows any other
	return strings.ReplaceAll(string(screen), "\r\n", "\n")
}
