package testenv

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// GitPassword is what a GitServer wants, from any user, for the repositories beneath /private/.
const GitPassword = "made-up-for-git"

// GitServer is git http-backend on loopback. Beneath /files/ it serves the files of work trees as they are.
type GitServer struct {
	URL string

	t        testing.TB
	dir      string
	mu       sync.Mutex
	requests []string
}

// NewGitServer starts a server that has no repository yet.
func NewGitServer(t testing.TB) *GitServer {
	t.Helper()
	g := &GitServer{t: t, dir: t.TempDir()}
	git, err := exec.LookPath("git")
	Check(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{
		"GIT_PROJECT_ROOT=" + g.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1",
	}, Stderr: t.Output()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		g.mu.Lock()
		g.requests = append(g.requests, r.Method+" "+r.URL.Path+" "+password)
		g.mu.Unlock()
		switch {
		case strings.HasPrefix(r.URL.Path, "/private/") && password != GitPassword:
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasPrefix(r.URL.Path, "/files/"):
			http.FileServer(http.Dir(g.dir)).ServeHTTP(w, r)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

// Commit adds the files of a txtar archive to the main of a repository such as public/shop, tags the commit, and
// returns its id. In the files, URL stands for the server's. A file that reads "link TARGET" becomes a link.
func (g *GitServer) Commit(repository, tag, archive string) string {
	g.t.Helper()
	dir := filepath.Join(g.dir, repository)
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "URL", g.URL))).Files {
		path := filepath.Join(dir, file.Name)
		WriteFile(g.t, path, string(file.Data))
		if target, isLink := strings.CutPrefix(string(file.Data), "link "); isLink {
			_ = os.Remove(path) // else the link cannot be made
			Check(g.t, os.Symlink(strings.TrimSpace(target), path))
		}
	}
	s := &Sandbox{Dir: dir, t: g.t, Env: []string{"HOME=" + g.dir, "PATH=" + os.Getenv("PATH")}}
	s.CommitAll()
	s.Run("git", "tag", tag)
	return strings.TrimSpace(s.Run("git", "rev-parse", "HEAD"))
}

// Requests returns those since the last call, one a line, as METHOD PATH PASSWORD.
func (g *GitServer) Requests() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	requests := strings.Join(g.requests, "\n")
	g.requests = nil
	return requests
}
