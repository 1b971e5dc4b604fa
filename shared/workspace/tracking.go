package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Tracking is what git does with a path.
type Tracking int

// A path is in no repository, or would be part of a commit of everything, or is ignored.
const (
	NoRepository Tracking = iota
	Committed
	Ignored
)

// Track asks git about paths on disk, each in its own repository. A path need not exist, and links are followed.
// The error is for a repository about which git cannot be asked.
func Track(ctx context.Context, paths []string) (map[string]Tracking, error) {
	tracking := map[string]Tracking{}
	byTop := map[string]map[string][]string{} // the paths, by their names in each repository
	for _, path := range paths {
		top, name := inRepository(path)
		if top == "" {
			continue
		}
		if byTop[top] == nil {
			byTop[top] = map[string][]string{}
		}
		byTop[top][name] = append(byTop[top][name], path)
		tracking[path] = Committed
	}
	for top, named := range byTop {
		var input strings.Builder
		for name := range named {
			input.WriteString(name + "\x00")
		}
		cmd := gitCommand(ctx, top, nil, "check-ignore", "--stdin", "-z")
		cmd.Stdin = strings.NewReader(input.String())
		out, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() != 1 { // 1 means that none is ignored
			message, _, _ := strings.Cut(string(exit.Stderr), "\n")
			return nil, errors.New(message)
		} else if !ok && err != nil {
			return nil, err
		}
		for _, name := range records(string(out)) {
			for _, path := range named[name] {
				tracking[path] = Ignored
			}
		}
	}
	return tracking, nil
}

// IsInRepository reports whether a folder above a path has a .git. The path need not exist.
func IsInRepository(path string) bool {
	top, _ := inRepository(path)
	return top != ""
}

// inRepository looks for .git itself, so that a git that is missing or refuses never passes for no repository.
func inRepository(path string) (top, name string) {
	path, _ = filepath.Abs(path) // fails only without a current folder
	for dir, below := path, ""; dir != filepath.Dir(dir); {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			path = filepath.Join(resolved, below)
			break
		}
		dir, below = filepath.Dir(dir), filepath.Join(filepath.Base(dir), below)
	}
	for top = path; top != filepath.Dir(top); {
		top, name = filepath.Dir(top), filepath.Join(filepath.Base(top), name)
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, "./" + filepath.ToSlash(name) // a leading colon would be git's syntax
		}
	}
	return "", ""
}
