package install_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"kustz-valtrace/internal/testenv"
)

// newKubectlUser has the folder bin on the PATH.
func newKubectlUser(t *testing.T, bin string) *testenv.Sandbox {
	t.Helper()
	s := newUser(t)
	s.Link("kubectl", testenv.Tool(t, "kubectl"))
	s.Setenv("PATH", bin+string(os.PathListSeparator)+s.Getenv("PATH"))
	return s
}

func checkKustz(t *testing.T, s *testenv.Sandbox, version string) {
	t.Helper()
	contains(t, s.Run("kubectl", "kustz", "build", "-c", "examples/kustz/hello/kustz.yml"), "kind: Deployment")
	contains(t, s.Run("kubectl", "kustz", "version"), "kubectl kustz "+version)
}

func checkCompletion(t *testing.T, s *testenv.Sandbox) {
	t.Helper()
	contains(t, s.Run("kubectl", "__complete", "kustz", "build", "-c", "examples/kustz/shop/kustz.yml", "--env", ""), "prod", "staging")
}

func testKrew(t *testing.T, r release) {
	root := t.TempDir()
	s := newKubectlUser(t, filepath.Join(root, "bin"))
	s.Setenv("KREW_ROOT", root)
	s.Link("kubectl-krew", testenv.Tool(t, "krew"))
	s.Run("make", "-C", r.source, "krew-manifest")
	manifest := filepath.Join(r.dist, "kustz.yaml")

	// krew lists and uninstalls only where it has an index.
	index := t.TempDir()
	testenv.WriteFile(t, filepath.Join(index, "plugins", "kustz.yaml"), testenv.ReadFile(t, manifest))
	s.Run("git", "init", "-q", index)
	commit(s, index)
	s.Setenv("KREW_DEFAULT_INDEX_URI", index)

	s.Run("kubectl", "krew", "install", "--manifest", manifest, "--archive", filepath.Join(r.dist, "kubectl-kustz_"+platform+".tar.gz"))
	checkKustz(t, s, r.version)
	s.Run("kubectl", "krew", "update")
	s.Run("kubectl", "krew", "uninstall", "kustz")

	s.Run("kubectl", "krew", "install", "kustz") // downloads, and checks the manifest's checksum
	checkKustz(t, s, r.version)
	contains(t, s.Run("kubectl", "krew", "list"), "kustz")
	s.Run("sh", "-c", regexp.MustCompile(`cd .* kubectl_complete-kustz`).FindString(testenv.ReadFile(t, manifest)))
	checkCompletion(t, s)
	s.Run("kubectl", "krew", "uninstall", "kustz")
	s.Setenv("PATH", filepath.Join(root, "bin")) // the developer may have installed it too
	if after := s.Try("kubectl", "kustz", "version"); after.Code != 1 {
		t.Errorf("after the uninstall: %+v", after)
	}
}

// The archives hold no real binary. krew checks the whole manifest, and picks the entry of KREW_OS and KREW_ARCH.
func testManifest(t *testing.T, r release) {
	s, dist := newUser(t), t.TempDir()
	s.Write("pack/LICENSE", "")
	s.Write("pack/kubectl-kustz", "")
	s.Write("pack/kubectl-kustz.exe", "")
	targets := strings.Split(regexp.MustCompile(`targets: \[(.*)\]`).FindStringSubmatch(testenv.ReadFile(t, testenv.Path(".goreleaser.yaml")))[1], ", ")
	if diff := cmp.Diff([]string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64", "windows_arm64"}, slices.Sorted(slices.Values(targets))); diff != "" {
		t.Errorf("targets: %s", diff)
	}
	archive := func(target string) string { return filepath.Join(dist, "kubectl-kustz_"+target+".tar.gz") }
	for _, target := range targets {
		binary := "kubectl-kustz"
		if strings.HasPrefix(target, "windows") {
			binary += ".exe"
		}
		s.Write("pack/"+binary, target) // gives each archive its own checksum
		s.Run("tar", "-czf", archive(target), "-C", "pack", "LICENSE", binary)
	}
	s.Write("kustz.yaml", s.Run("go", "run", "-C", r.source, "./hack/krew-manifest", ".krew.yaml", "v"+r.version, dist))
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "_")
		s.Setenv("KREW_ROOT", t.TempDir())
		s.Setenv("KREW_OS", system)
		s.Setenv("KREW_ARCH", arch)
		s.Run(testenv.Tool(t, "krew"), "install", "--manifest", "kustz.yaml", "--archive", archive(target))
	}
}

func testMake(t *testing.T, r release) {
	bin := filepath.Join(t.TempDir(), "my bin")
	s := newKubectlUser(t, bin)
	s.Run("make", "-C", r.source, "install", "BINDIR="+bin)
	checkKustz(t, s, r.version)
	checkCompletion(t, s)
	contains(t, s.Run("make", "-C", r.source, "demo"), "ci-42", "list-replaced", "kind: Deployment", "kustz.prod.yml:")
	if changed := s.Run("git", "-C", r.source, "status", "--porcelain"); changed != "" {
		t.Errorf("make has changed the clone:\n%s", changed)
	}
}
