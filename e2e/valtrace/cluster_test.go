package valtrace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	releasecommon "helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"kustz-valtrace/internal/testenv"
)

// The releases here hold only ConfigMaps and Deployments. A webhook would make the API server dial out.
func TestCluster(t *testing.T) {
	cluster := testenv.StartCluster(t)
	for name, test := range map[string]func(*testing.T, *testenv.Sandbox, *testenv.Cluster, string){
		"diff": testDiff, "plan": testPlan, "stuck": testPlanAfterTrouble,
	} {
		t.Run(name, func(t *testing.T) {
			eachHelm(t, func(t *testing.T, s *testenv.Sandbox, major int) {
				namespace := fmt.Sprint(name, major)
				s.Setenv("KUBECONFIG", cluster.Kubeconfig)
				s.Setenv("HELM_NAMESPACE", namespace)
				test(t, s, cluster, namespace)
			})
		})
	}
	t.Run("scripts", func(t *testing.T) {
		s := testenv.NewHelmUser(t, 4)
		s.Link("kubectl", testenv.Tool(t, "kubectl"))
		s.Setenv("KUBECONFIG", cluster.Kubeconfig)
		s.Setenv("NOBODY", cluster.User(t, "nobody"))
		s.Scripts(t, "testdata/cluster")
	})
}

type diffReport struct{ User, All, Rendered tree }

func helmValues(t *testing.T, s *testenv.Sandbox, args ...string) tree {
	t.Helper()
	values := testenv.Decode[tree](t, s.Run("helm", append([]string{"get", "values", "-o", "json"}, args...)...))
	if values == nil {
		return tree{}
	}
	return values
}

func testDiff(t *testing.T, s *testenv.Sandbox, _ *testenv.Cluster, _ string) {
	s.CopyLab()
	s.Write("platform/templates/probe.yaml", testenv.Probe)
	for _, storage := range []string{"secret", "configmap"} {
		s.Setenv("HELM_DRIVER", storage)
		for i, flags := range []string{
			"-f values/base.yaml -f values/prod.yaml --set image.tag=ci-42",
			"--set global.env=prod,tier=null,extra.big=25000000",
			"--reuse-values --set replicaCount=3",
			"--reset-values",
		} {
			s.Run("helm", append([]string{"upgrade", "--install", "--create-namespace", storage, "./platform"}, strings.Fields(flags)...)...)
			revision := fmt.Sprint("--revision=", i+1)
			got := report[diffReport](t, s, "diff", storage)
			equal(t, flags, diffReport{
				User: helmValues(t, s, storage), All: helmValues(t, s, storage, "--all"),
				Rendered: testenv.Probed(t, s.Run("helm", "get", "manifest", storage)),
			}, got)
			equal(t, revision, got, report[diffReport](t, s, "diff", storage, revision))
		}
		equal(t, "an old revision", helmValues(t, s, storage, "--all", "--revision=1"), report[diffReport](t, s, "diff", storage, "--revision=1").All)
	}
}

// writeVersions writes two versions of a chart, whose defaults move, come and go.
func writeVersions(s *testenv.Sandbox) {
	for version, defaults := range map[string][2]string{
		"1": {"tag: one\nold: 1\nlimits: {cpu: 1, memory: 2}\nblank: null\nglobal: {env: dev}\ncache: {enabled: false, size: 5}\n", "size: 1\nmode: lru\nglobal: {zone: a}\n"},
		"2": {"tag: two\nnew: 2\nlimits: {cpu: 3, memory: 2}\nblank: null\nglobal: {env: test}\ncache: {enabled: false, size: 6}\n", "size: 1\nmode: lfu\nttl: 9\nglobal: {zone: b}\n"},
	} {
		dir := "v" + version + "/"
		s.Write(dir+"Chart.yaml", "apiVersion: v2\nname: app\nversion: "+version+".0.0\n"+
			"dependencies: [{name: cache, version: '*', condition: cache.enabled}, {name: queue, version: '*'}]\n")
		s.Write(dir+"values.yaml", defaults[0])
		s.Write(dir+"templates/probe.yaml", testenv.Probe+"{{ with .Values.broken }}  'not a key': x{{ end }}\n")
		for _, sub := range []string{"cache", "queue"} {
			s.Write(dir+"charts/"+sub+"/Chart.yaml", "apiVersion: v2\nname: "+sub+"\nversion: "+version+".0.0\n")
			s.Write(dir+"charts/"+sub+"/values.yaml", defaults[1])
		}
	}
}

// planThenUpgrade compares a plan with the upgrade that follows it.
func planThenUpgrade(t *testing.T, s *testenv.Sandbox, args ...string) {
	t.Helper()
	plan := report[struct{ User, Values tree }](t, s, append([]string{"plan", "--fail-on", "never"}, args...)...)
	s.Run("helm", append([]string{"upgrade"}, args...)...)
	equal(t, fmt.Sprint("values of ", args), testenv.Probed(t, s.Run("helm", "get", "manifest", args[0])), plan.Values)
	equal(t, fmt.Sprint("user of ", args), helmValues(t, s, args[0]), plan.User)
}

func modes() [][]string {
	return [][]string{nil, {"--reset-values"}, {"--reuse-values"}, {"--reset-then-reuse-values"}}
}

func testPlan(t *testing.T, s *testenv.Sandbox, _ *testenv.Cluster, _ string) {
	writeVersions(s)
	for i, given := range []string{"", "--set new=5", "--set tag=null,limits.cpu=null,queue.mode=null,nowhere=null", "--set global.env=prod,cache.enabled=true"} {
		for j, mode := range modes() {
			name := fmt.Sprintf("r%d%d", i, j)
			s.Run("helm", "install", name, "./v1", "--create-namespace", "--set", "tag=mine,old=7,limits.memory=null,global.team=shop,queue.size=3,cache.size=8")
			planThenUpgrade(t, s, slices.Concat([]string{name, "./v2"}, mode, strings.Fields(given))...)
			// A second step starts from whatever the first one has stored.
			planThenUpgrade(t, s, slices.Concat([]string{name, "./v1", "--set", "queue.global.zone=c"}, modes()[(i+j)%4])...)
		}
	}
}

// storageOf opens Helm's own storage, for the states that its commands do not leave on request.
func storageOf(t testing.TB, cluster *testenv.Cluster, namespace string) *storage.Storage {
	t.Helper()
	config := rest.CopyConfig(cluster.Config)
	config.QPS = -1
	client, err := core.NewForConfig(config)
	if err != nil {
		t.Fatal(err)
	}
	return storage.Init(driver.NewSecrets(client.Secrets(namespace)))
}

func lastRevision(t testing.TB, store *storage.Storage, name string) *releasev1.Release {
	t.Helper()
	last, err := store.Last(name)
	if err != nil {
		t.Fatal(err)
	}
	return last.(*releasev1.Release)
}

func testPlanAfterTrouble(t *testing.T, s *testenv.Sandbox, cluster *testenv.Cluster, namespace string) {
	writeVersions(s)
	for i, mode := range modes() {
		name := fmt.Sprint("failed", i)
		s.Run("helm", "install", name, "./v1", "--create-namespace", "--set", "tag=good")
		if failed := s.Try("helm", "upgrade", name, "./v1", "--set", "tag=bad,broken=true"); !strings.Contains(s.Run("helm", "history", name), "\tfailed") {
			t.Fatalf("the upgrade did not fail: %+v", failed)
		}
		planThenUpgrade(t, s, append([]string{name, "./v2"}, mode...)...)
	}

	store := storageOf(t, cluster, namespace)
	stuck := lastRevision(t, store, "failed0")
	stuck.Version, stuck.Info.Status = stuck.Version+1, releasecommon.StatusPendingUpgrade
	if err := store.Create(stuck); err != nil {
		t.Fatal(err)
	}
	plan, upgrade := s.Try("helm", "valtrace", "plan", "failed0", "./v2"), s.Try("helm", "upgrade", "failed0", "./v2")
	if plan.Code != 2 || !strings.Contains(plan.Stderr, "revision 4 of failed0 is pending-upgrade") || !strings.Contains(upgrade.Stderr, "in progress") {
		t.Errorf("plan: %+v\nupgrade: %+v", plan, upgrade)
	}

	type revision struct {
		Status string
		Base   int
	}
	history := report[struct{ Revisions []revision }](t, s, "history", "failed0")
	equal(t, "history", []revision{{"superseded", 0}, {"failed", 1}, {"deployed", 1}, {"pending-upgrade", 3}}, history.Revisions)
}
