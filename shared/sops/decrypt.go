package sops

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"kustz-valtrace/shared/diag"
)

// The exit codes of sops that a user can act on.
const (
	exitChecksum = 51
	exitNoKey    = 128
)

// Decrypt returns the plain text. It passes through pipes only, and never reaches a disk.
func (f *File) Decrypt(ctx context.Context) ([]byte, error) {
	format := string(f.Format)
	// A .sops.yaml can change the indentation of the output, and Flux reads none.
	args := []string{"--config", os.DevNull, "decrypt", "--input-type", format, "--output-type", format}
	if f.rewritten {
		args = append(args, "--ignore-mac") // it may lack keys, and Flux checks no checksum either
	}
	if runtime.GOOS != "windows" {
		args = append(args, "/dev/stdin") // before 3.10, sops needs a file's name
	}
	cmd := exec.CommandContext(ctx, "sops", args...)
	cmd.Stdin = strings.NewReader(f.Text)
	plain, err := cmd.Output()
	if err != nil {
		return nil, f.explain(ctx, err)
	}
	return plain, nil
}

// explain never repeats what sops has printed, which can quote a value.
func (f *File) explain(ctx context.Context, err error) error {
	failure := func(why string) *diag.Finding {
		return diag.Errorf(diag.InFile(f.Name), "cannot decrypt %s: %s", f.Name, why).Under("sops", "")
	}
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return failure("interrupted")
	case errors.Is(err, exec.ErrNotFound):
		return failure("it is encrypted with SOPS, and there is no sops on the PATH").
			Fix("install sops 3.9 or later; validate works without it")
	case !ran:
		return failure(err.Error()).Fix("check that sops runs")
	case exit.ExitCode() == exitNoKey:
		return failure("sops has no key that opens it").
			Fix("give sops the key, for example in SOPS_AGE_KEY_FILE; sops decrypt %s lists the keys that it tried", f.Name)
	case exit.ExitCode() == exitChecksum:
		return failure("it was changed without sops, so its checksum is wrong").
			Fix("restore the file, and make the change with sops edit %s", f.Name)
	}
	return failure("sops ended with "+exit.String()).Fix("sops decrypt %s says why", f.Name)
}
