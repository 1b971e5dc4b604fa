package kustz

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// race runs two command lines in turn. Ours start with kubectl where the peer does, so both pay for its start-up.
func race(b *testing.B, s *testenv.Sandbox, ours, peer string) {
	b.Helper()
	command := func(line string) func() *exec.Cmd {
		words := strings.Fields(line)
		return func() *exec.Cmd { return s.Command(words[0], words[1:]...) }
	}
	testenv.Race(b, command(ours), command(peer))
}

func newShop(t testing.TB) *testenv.Sandbox {
	t.Helper()
	s := newSandbox(t)
	s.CopyIn(testenv.Path("examples", "kustz", "shop"), ".")
	return s
}

func BenchmarkBuild(b *testing.B) {
	s := newShop(b)
	s.CopyIn("testdata/cases/full-v1", "case")
	in(s, "case").Run(plugin, "render")
	for _, start := range []string{plugin, "kubectl kustz"} {
		b.Run("case/"+start, func(b *testing.B) { race(b, in(s, "case"), start+" build", "kubectl kustomize") })
		b.Run("shop/"+start, func(b *testing.B) { race(b, s, start+" build --env prod", "kubectl kustomize rendered/prod") })
	}
}

func BenchmarkBuildThousandFiles(b *testing.B) {
	for _, generators := range []int{1, 100} {
		s, config := newSandbox(b), smallest+"generatorOptions: {hashSuffix: true}\nconfigmaps:\n  files:\n"
		for n := range generators {
			config += fmt.Sprintf("  - {name: boards-%d, files: [boards-%[1]d/*.json]}\n", n)
		}
		for n := range 1000 {
			s.Write(fmt.Sprintf("boards-%d/%d.json", n%generators, n), strings.Repeat(fmt.Sprintf("{\"panel\": %d}\n", n), 40))
		}
		s.Write("kustz.yml", config)
		s.Run(plugin, "render", "--output-dir", "out")
		same(b, "the objects", s.Run("kustomize", "build", "out"), s.Run(plugin, "build"))
		b.Run(fmt.Sprint("generators=", generators), func(b *testing.B) { race(b, s, plugin+" build", "kustomize build out") })
	}
}

// BenchmarkCluster gives each side a namespace of its own, so that neither meets the other's fields.
func BenchmarkCluster(b *testing.B) {
	s := newShop(b)
	s.Setenv("KUBECONFIG", testenv.StartCluster(b).Kubeconfig)
	s.Run("kubectl", "create", "namespace", "peer")
	for _, tag := range []string{"1", "2"} {
		s.Run(plugin, "render", "--env", "prod", "--set", "namespace=peer", "--image", "shop:"+tag, "--output-dir", tag)
	}
	const ourApply, peerApply = "kubectl kustz apply --env prod --image shop:", "kubectl apply --server-side -k "
	b.Run("apply/unchanged", func(b *testing.B) { race(b, s, ourApply+"1", peerApply+"1") })
	b.Run("diff", func(b *testing.B) {
		s.Run("sh", "-c", ourApply+"1 && "+peerApply+"1")
		race(b, s, "kubectl kustz diff --env prod --image shop:2", "kubectl diff -k 2")
	})
	b.Run("apply/changed", func(b *testing.B) {
		alternating := func(line string) func() *exec.Cmd {
			tag := 1
			return func() *exec.Cmd {
				tag = 3 - tag
				return s.Command("kubectl", strings.Fields(fmt.Sprint(line, tag))[1:]...)
			}
		}
		testenv.Race(b, alternating(ourApply), alternating(peerApply))
	})
}

// BenchmarkRollback goes back and forth between two images. Helm gets the same objects, as a chart without templating.
func BenchmarkRollback(b *testing.B) {
	s := newShop(b)
	s.Setenv("KUBECONFIG", testenv.StartCluster(b).Kubeconfig)
	s.Write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	for _, helm := range []string{"helm3", "helm4"} {
		s.Link(helm, testenv.Tool(b, helm))
		b.Run(helm, func(b *testing.B) {
			ours := []string{"--env", "prod", "--set", "namespace=ours-" + helm}
			for _, image := range []string{"shop:1", "shop:2"} {
				s.Run(plugin, append([]string{"apply", "--image", image}, ours...)...)
				s.Write("chart/templates/all.yaml", s.Run(plugin, "build", "--env", "prod", "--set", "namespace="+helm, "--image", image))
				s.Run(helm, "upgrade", "--install", "shop", "chart", "-n", helm, "--create-namespace")
			}
			latest := 2 // each rollback adds a revision, so the one before the latest has the other image
			testenv.Race(b, func() *exec.Cmd {
				latest++
				return s.Command("kubectl", "kustz", "rollback", "shop/prod", "-n", "ours-"+helm, "--yes", "--to", fmt.Sprint(latest-2))
			}, func() *exec.Cmd { return s.Command(helm, "rollback", "shop", "-n", helm) })
		})
	}
}
