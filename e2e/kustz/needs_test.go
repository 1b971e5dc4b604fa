package kustz

import (
	"slices"
	"strings"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// inOrder checks that each event has occurred, and after the one before it.
func inOrder(t *testing.T, events []string, wanted ...string) {
	t.Helper()
	last := -1
	for _, event := range wanted {
		at := slices.Index(events, event)
		if at <= last {
			t.Errorf("want %q in this order, got %q", wanted, events)
			return
		}
		last = at
	}
}

func appsAreAppliedInOrder(t *testing.T, s *testenv.Sandbox) {
	cluster := withControllers(t, s)
	write := func(name, fields string) {
		s.Write("apps/"+name+"/kustz.yml", "{name: "+name+", namespace: needs, "+fields+"}")
	}
	write("api", `needs: [db, cache], service: {image: "api:1"}, jobs: [{name: migrate}]`)
	write("cache", `service: {image: "cache:1"}`)
	write("db", `service: {kind: StatefulSet, image: "db:1"}, jobs: [{name: init, image: "init:1"}]`)
	write("docs", `service: {image: "docs:1"}`)
	write("web", `needs: [api], service: {image: "web:1"}`)

	// What fails holds back those that need it, however far down, and no other app.
	failed := s.Try(plugin, "apply", "-R", "apps", "--tag", "init=broken")
	refused(t, failed, "apps/api/kustz.yml:1:39: apps/api was not applied, because apps/db is not ready")
	refused(t, failed, "applied: apps/cache, apps/docs\n  | stopped in: apps/db\n  | not applied: apps/api, apps/web")
	events := strings.Join(cluster.takeEvents(), ", ")
	if strings.Contains(events, "/api") || strings.Contains(events, "/web") {
		t.Errorf("an app was applied without what it needs: %s", events)
	}

	s.Run(plugin, "apply", "-R", "apps")
	inOrder(t, cluster.takeEvents(), "write statefulsets/db", "ready statefulsets/db", "write jobs/api-migrate",
		"complete jobs/api-migrate", "write deployments/api", "ready deployments/api", "write deployments/web")

	// A new version waits for the rollout of all that it needs.
	s.Run(plugin, "apply", "-R", "apps", "--tag", "db=2", "--tag", "cache=2", "--tag", "api=2")
	rollout := cluster.takeEvents()
	inOrder(t, rollout, "write statefulsets/db", "ready statefulsets/db", "write jobs/api-migrate")
	inOrder(t, rollout, "write deployments/cache", "ready deployments/cache", "write jobs/api-migrate")

	// A job that never ends does not keep the app beside it, which comes later by its folder, from being applied.
	late := s.Try(plugin, "apply", "-R", "apps", "--tag", "init=endless", "--tag", "docs=2", "--timeout", "3s")
	refused(t, late, "Job/db-init is not done in time")
	inOrder(t, cluster.takeEvents(), "write deployments/docs")
}

// killedRunOfManyIsFinished kills an apply and a delete of two apps at each of their writes in turn.
func killedRunOfManyIsFinished(t *testing.T, s *testenv.Sandbox) {
	const shared = `namespace: killed-many, configmaps: {literals: [{name: both, pairs: {A: b}}]}, `
	s.Write("api/kustz.yml", `{name: api, needs: [db], `+shared+`service: {image: "api:1", envs: {configmaps: [both]}}}`)
	s.Write("db/kustz.yml", `{name: db, `+shared+`service: {image: "db:1", envs: {configmaps: [both]}}}`)
	apply, remove := []string{"apply", "-R", "."}, []string{"delete", "-R", ".", "--yes"}
	left := func(kinds string) string { return s.Run("kubectl", "get", kinds, "-n", "killed-many", "-o", "name") }
	killedRun := func(writes int, args []string) bool {
		killed := runKilled(t, s, writes, args)
		if there := left("deployments,configmaps"); strings.Contains(there, "apps/api\n") &&
			(!strings.Contains(there, "apps/db\n") || !strings.Contains(there, "configmap/both\n")) {
			t.Errorf("after %d writes of %s, api lacks what it needs:\n%s", writes, args[0], there)
		}
		s.Run(plugin, args...)
		return killed
	}
	writes := 0
	for killed := true; killed; writes++ {
		killed = killedRun(writes, apply)
		s.Run(plugin, "diff", "-R", ".")
		killed = killedRun(writes, remove) || killed
		same(t, "what is left", "", left("deployments,configmaps,secrets"))
	}
	if writes < 10 {
		t.Errorf("the runs have only %d writes", writes)
	}
}
