// Package host knows the Helm binary that launched the plugin, and asks it for its own answer.
package host

import (
	"cmp"
	"context"
	"os"
	"os/exec"
)

// Helm is the user's Helm binary.
type Helm struct {
	// Bin is what Helm put into HELM_BIN, often a bare name. It is "" if the plugin was run directly.
	Bin string
}

// Launcher returns the Helm that launched this process.
func Launcher() Helm { return Helm{Bin: os.Getenv("HELM_BIN")} }

// Program is what to run for Helm: the launcher, or else the one on the PATH.
func (h Helm) Program() string { return cmp.Or(h.Bin, "helm") }

func (h Helm) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, h.Program(), args...)
}
