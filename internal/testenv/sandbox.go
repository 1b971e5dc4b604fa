package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Sandbox is a home folder, a PATH and a kubeconfig of a test's own.
type Sandbox struct {
	// Dir is where Run runs. It starts empty.
	Dir string
	// Env is the whole environment. A later entry wins, so append to it.
	Env []string

	t   testing.TB
	bin string
}

// NewSandbox returns a sandbox whose kubeconfig points at a loopback server that refuses every request.
func NewSandbox(t testing.TB) *Sandbox {
	t.Helper()
	home := t.TempDir()
	s := &Sandbox{Dir: t.TempDir(), t: t, bin: t.TempDir()}
	s.Env = []string{
		"HOME=" + home,
		"PATH=" + s.bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HELM_CACHE_HOME=" + filepath.Join(home, "helm-cache"),
		"HELM_CONFIG_HOME=" + filepath.Join(home, "helm-config"),
		"HELM_DATA_HOME=" + filepath.Join(home, "helm-data"),
		"KREW_ROOT=" + filepath.Join(home, "krew"),
		"KREW_NO_UPGRADE_CHECK=1",
		"KREW_DEFAULT_INDEX_URI=" + filepath.Join(home, "no-index"),
	}
	nowhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this test has no cluster", http.StatusServiceUnavailable)
	}))
	t.Cleanup(nowhere.Close)
	s.Setenv("KUBECONFIG", Kubeconfig(t, nowhere.URL))
	return s
}

// Kubeconfig writes a kubeconfig with one context, "test", for a server of the test's own.
func Kubeconfig(t testing.TB, server string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	WriteFile(t, path, fmt.Sprintf("apiVersion: v1\nkind: Config\ncurrent-context: test\n"+
		"clusters: [{name: test, cluster: {server: %q}}]\ncontexts: [{name: test, context: {cluster: test}}]\n", server))
	return path
}

// WriteFile writes a file, and the folders above it.
func WriteFile(t testing.TB, path, content string) {
	t.Helper()
	Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600)))
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ReadFile returns the content of the file at the joined path.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Check(t, err)
	return string(data)
}

// Getenv returns a variable.
func (s *Sandbox) Getenv(name string) (value string) {
	for _, entry := range s.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// OnlyLinked takes all but the linked programs off the PATH.
func (s *Sandbox) OnlyLinked() { s.Setenv("PATH", s.bin) }

// Setenv sets a variable.
func (s *Sandbox) Setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// Link puts a program on the PATH under a name.
func (s *Sandbox) Link(name, program string) {
	s.t.Helper()
	Check(s.t, os.Symlink(program, filepath.Join(s.bin, name)))
}

// Command returns a command that will run in the sandbox. The program is a path, or a name that was linked.
func (s *Sandbox) Command(program string, args ...string) *exec.Cmd {
	if linked, err := exec.LookPath(filepath.Join(s.bin, program)); err == nil {
		program = linked
	}
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return cmd
}

// Result is what a command printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command that may fail.
func (s *Sandbox) Try(program string, args ...string) Result {
	var stdout, stderr bytes.Buffer
	cmd := s.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Stderr: err.Error(), Code: -1}
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its standard output.
func (s *Sandbox) Run(program string, args ...string) string {
	s.t.Helper()
	result := s.Try(program, args...)
	if result.Code != 0 {
		s.t.Fatalf("%s %s: exit %d\n%s%s", program, strings.Join(args, " "), result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}
