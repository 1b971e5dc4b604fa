package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// NewHelmUser returns a sandbox with valtrace in place as a plugin. Its PATH has helm3, helm4,
// one of them as helm, and the bare binary as helm-valtrace.
func NewHelmUser(t testing.TB, major int) *Sandbox {
	t.Helper()
	s := NewSandbox(t)
	plugins := t.TempDir()
	s.Link("helm-valtrace", Plugin(t, "helm-valtrace"))
	s.Link("helm3", Tool(t, "helm3"))
	s.Link("helm4", Tool(t, "helm4"))
	s.Link("helm", Tool(t, fmt.Sprint("helm", major)))
	Check(t, os.Mkdir(filepath.Join(plugins, "valtrace"), 0o755))
	links := map[string]string{
		"plugin.yaml":     "plugin.yaml",
		"plugin.complete": "plugin.complete",
		"valtrace":        "bin/helm-valtrace",
	}
	for name, target := range links {
		Check(t, os.Symlink(Path(target), filepath.Join(plugins, "valtrace", name)))
	}
	s.Setenv("HELM_PLUGINS", plugins)
	return s
}

// CopyLab puts the example charts into a Helm user's sandbox, ready to install.
func (s *Sandbox) CopyLab() {
	s.CopyIn(Path("examples", "helm"), ".")
	s.Run("helm", "dependency", "update", "platform", "--skip-refresh")
}
