package output

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
)

// notFound is the exit code of a shell that cannot find a command.
const notFound = 127

// Pager shows text that is taller than the terminal.
type Pager struct {
	// Command is a shell command, as in PAGER.
	Command string
	// Hold is given the wait for the pager. The process must not end before it, or the shell would get the keys too.
	Hold func(wait func())
}

// UsersPager returns the command in PAGER, or else less. It is "" where the user wants none, or no person is there.
func UsersPager() string {
	command, isSet := os.LookupEnv("PAGER")
	switch {
	case os.Getenv("CI") != "" || os.Getenv("TERM") == "dumb":
		return ""
	case !isSet:
		return "less"
	}
	return command
}

// show reports whether the pager ran.
func (p Pager) show(text string, terminal io.Writer) bool {
	cmd := exec.Command("sh", "-c", p.Command)
	cmd.Stdin, cmd.Stdout = strings.NewReader(text), terminal
	if _, isSet := os.LookupEnv("LESS"); !isSet {
		// These are git's, which pass colour and leave the text on the screen, and K, which quits on Ctrl-C.
		cmd.Env = append(os.Environ(), "LESS=FRXK")
	}
	var err error
	p.Hold(func() { err = cmd.Run() })
	exit, ran := errors.AsType[*exec.ExitError](err)
	return err == nil || ran && exit.ExitCode() != notFound
}
