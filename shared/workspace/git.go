package workspace

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// GitRoot returns the top folder of the repository that holds dir, or false if there is none or no git.
func GitRoot(ctx context.Context, dir string) (string, bool) {
	top, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	return top, err == nil && top != ""
}

// GitRemotes returns the URLs of the repository whose top folder is root. A remote that is a local folder says
// nothing about the repository's name, and is left out. A URL may hold a password, so never print one.
func GitRemotes(ctx context.Context, root string) []string {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err != nil {
		return nil
	}
	settings, _ := git(ctx, root, nil, "config", "--local", "--get-regexp", `^remote\..*\.url$`) // fails if none
	var urls []string
	for setting := range strings.Lines(settings) {
		_, url, _ := strings.Cut(strings.TrimSpace(setting), " ")
		if strings.Contains(url, ":") && !strings.HasPrefix(url, "file:") && !filepath.IsAbs(url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// gitCommand prepares the user's own binary. It takes no optional lock, so it never refreshes the index.
func gitCommand(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), namesRepository), []string{"GIT_OPTIONAL_LOCKS=0"}, env)
	return cmd
}

// namesRepository spots the variables that git gives a hook. They hold only in the top folder, and in no submodule.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}

// withoutFilters returns options under which git runs none of the programs that a .gitattributes can choose.
func withoutFilters(ctx context.Context, dir string) (options []string) {
	names, _ := git(ctx, dir, nil, "config", "-z", "--name-only", "--get-regexp", `^filter\.`) // fails if none
	for _, name := range records(names) {
		options = append(options, "-c", name+"=")
	}
	return options
}

// git returns the output of a command. Its error is what git printed.
func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	out, err := gitCommand(ctx, dir, env, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return strings.TrimRight(string(out), "\r\n"), err
}

// records cuts the output of a command that was given -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
