package remote

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// git runs the user's own binary in a new, bare repository.
type git struct {
	dir          string
	env, options []string
}

var (
	// ofOtherRepository are the variables that git gives a hook.
	ofOtherRepository = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|NAMESPACE)=`)
	// ofNetwork are the variables that say how to reach a server, and not who asks.
	ofNetwork = regexp.MustCompile(
		`^(?i)(PATH|SYSTEMROOT|GIT_EXEC_PATH|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH))=`)
)

// networkSettings are the same among git's settings.
const networkSettings = `^http\.(.*\.)?(proxy|sslcainfo|sslcapath|sslbackend)$`

// newGit makes the repository in an empty folder. Unless it is trusted, git gets that folder as its home, and only
// the user's settings for the network. So it has no credential helper, header, netrc, insteadOf, certificate or ssh.
func newGit(ctx context.Context, home string, isTrusted bool) (git, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return git{}, err
	}
	g := git{dir: filepath.Join(home, "git"), env: slices.DeleteFunc(os.Environ(), ofOtherRepository.MatchString)}
	// A transfer that stalls ends by itself, because killing git does not end its helper.
	g.set("core.hooksPath="+os.DevNull, "fetch.unpackLimit=1", "http.lowSpeedLimit=1", "http.lowSpeedTime=60")
	if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return g, err
	}
	if isTrusted {
		g.env = append(g.env, "GIT_ALLOW_PROTOCOL=http:https:ssh:git")
		return g, nil
	}
	settings, _ := g.run(ctx, "config", "-z", "--get-regexp", networkSettings) // fails if there is none
	for setting := range strings.FieldsFuncSeq(settings, func(r rune) bool { return r == 0 }) {
		g.set(strings.Replace(setting, "\n", "=", 1))
	}
	g.set("http.emptyAuth=false") // which would use a Kerberos ticket
	g.env = slices.DeleteFunc(g.env, func(variable string) bool { return !ofNetwork.MatchString(variable) })
	g.env = append(g.env, "HOME="+home, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=http:https")
	return g, nil
}

func (g *git) set(settings ...string) {
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
}

var fatalLine = regexp.MustCompile(`(?m)^fatal: ([[:print:]]{1,200})`)

// run returns what git prints. Its error is git's own reason, and not the rest, which may be any server's text.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.WaitDelay = filepath.Dir(g.dir), time.Second
	cmd.Env = slices.Concat(g.env, []string{"GIT_DIR=" + g.dir, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"})
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New("git fails")
		if match := fatalLine.FindSubmatch(userInURL.ReplaceAll(exit.Stderr, []byte("//"))); match != nil {
			err = errors.New("git says: " + strings.TrimRight(string(match[1]), ". "))
		}
	}
	return strings.TrimSpace(string(out)), err
}
