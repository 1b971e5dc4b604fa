package kustz

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// TestReleases shares one API server, with the real controllers, among all that is about history and rollback.
func TestReleases(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	cluster.StartControllers(t)
	for name, test := range map[string]func(*testing.T, *testenv.Sandbox){
		"killed-apply":    killedRunIsFinished("apply", "--prune"),
		"killed-rollback": killedRunIsFinished("rollback", "--yes"),
		"killed-many":     killedRunOfManyIsFinished,
		"refused":         refusedWriteIsRolledBack,
		"at-once":         appliesTakeTurns,
		"first-at-once":   firstAppliesTakeTurns,
		"midway":          rollbackAwaitsARunningApply,
		"role":            leastRoleIsEnoughAndNoMore,
		"stalled":         stalledRunLosesTheLock,
		"replaced":        replacedRunTouchesNothing,
		"large":           largeAppIsRestored,
		"scripts":         func(t *testing.T, s *testenv.Sandbox) { s.Scripts(t, "testdata/releases") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.Setenv("KUBECONFIG", cluster.Kubeconfig)
			s.Setenv("TMPDIR", t.TempDir())
			test(t, s)
		})
	}
}

// writeVersions writes an app, and returns the command line that applies one version of it. Each version has its own
// image, config and Secret, and a ConfigMap that no other has.
func writeVersions(s *testenv.Sandbox, namespace string) func(version string, flags ...string) []string {
	s.Write("kustz.yml", `{name: app, namespace: `+namespace+`, service: {image: "app:0", envs: {configmaps: [flags], secrets: [db]}}}`)
	return func(version string, flags ...string) []string {
		return append([]string{
			"apply", "--tag", version, "--set", "configmaps.literals.flags.pairs.MODE=mode-" + version,
			"--set", "secrets.literals.db.pairs.PASSWORD=planted-" + version, "--set", "configmaps.literals.only-" + version + ".pairs.a=b",
		}, flags...)
	}
}

// isAt checks that nothing differs from a version, and that nothing of another is left.
func isAt(t *testing.T, s *testenv.Sandbox, apply []string) {
	t.Helper()
	result := s.Try(plugin, append([]string{"diff"}, apply[1:9]...)...)
	same(t, "the difference from "+apply[2], "No differences.\n", result.Stdout+result.Stderr)
}

type revision struct {
	Revision, RollbackTo int
	Status               string
	Restorable           bool
}

func revisionsOf(t *testing.T, s *testenv.Sandbox) []revision {
	t.Helper()
	return testenv.Decode[struct{ Revisions []revision }](t, s.Run(plugin, "history", "-o", "json")).Revisions
}

// runKilled kills a command as it sends one more than so many writes, and reports whether it got that far.
func runKilled(t *testing.T, s *testenv.Sandbox, writes int, args []string) (killed bool) {
	t.Helper()
	var seen atomic.Int64
	var process atomic.Pointer[os.Process]
	started := make(chan struct{})
	server := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		if <-started; isWrite(r) && seen.Add(1) > int64(writes) {
			_ = process.Load().Kill() // an earlier request may have done it
			<-r.Context().Done()
			return true
		}
		return false
	})
	command := s.Command(plugin, append(slices.Clone(args), "--kubeconfig", server)...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	process.Store(command.Process)
	close(started)
	if err := command.Wait(); command.ProcessState.ExitCode() > 0 {
		t.Fatalf("%v: %v", args, err)
	}
	return !command.ProcessState.Success()
}

// killedRunIsFinished goes from one version to another, and is killed at each of its writes in turn.
func killedRunIsFinished(command, flag string) func(*testing.T, *testenv.Sandbox) {
	return func(t *testing.T, s *testenv.Sandbox) {
		version := writeVersions(s, "killed-"+command)
		old, current := version("a", "--prune", "--wait"), version("b", "--prune", "--wait")
		s.Run(plugin, old...)
		for writes, killed := 0, true; killed; writes++ {
			args, undo, wanted, undone := version("b", flag), []string{"rollback", "--yes", "--wait"}, current, old
			if command == "rollback" {
				s.Run(plugin, current...)
				args, wanted = []string{command, flag}, old
			}
			if killed = runKilled(t, s, writes, args); !killed && writes < 9 {
				t.Errorf("it has only %d writes", writes)
			}
			s.Run(plugin, args...)
			isAt(t, s, wanted)
			all := revisionsOf(t, s)
			if last := all[len(all)-1]; last.Status != "applied" || !last.Restorable {
				t.Errorf("after %d writes the history is %+v", writes, all)
			}
			if command == "apply" { // the way back must have survived too
				s.Run(plugin, undo...)
				isAt(t, s, undone)
			}
		}
		stored := s.Run("kubectl", "get", "secrets", "-n", "killed-"+command, "--field-selector", "type=kustz/revision", "-o", "name")
		listed := revisionsOf(t, s)
		for name := range strings.Lines(stored) {
			if !slices.ContainsFunc(listed, func(r revision) bool { return strings.Contains(name, fmt.Sprintf("-%d.", r.Revision)) }) {
				t.Errorf("the history has lost track of %s", name)
			}
		}
	}
}

// refusedWriteIsRolledBack has the server refuse the Deployment after its dry run, when the config is already written.
func refusedWriteIsRolledBack(t *testing.T, s *testenv.Sandbox) {
	version := writeVersions(s, "refused")
	s.Run(plugin, version("a", "--wait")...)
	var refuses atomic.Bool
	server := proxyServer(t, s, func(w http.ResponseWriter, r *http.Request) (handled bool) {
		if handled = isWrite(r) && strings.HasSuffix(r.URL.Path, "/deployments/app") && refuses.Swap(false); handled {
			http.Error(w, "a policy denies it", http.StatusForbidden)
		}
		return handled
	})
	next := version("b", "--prune", "--rollback-on-failure", "--kubeconfig", server)
	refuses.Store(true)
	result := s.Try(plugin, next...)
	refused(t, result, "app has failed, and is back at revision 1")
	same(t, "the secrets that it shows", 0, len(secretsIn(result.Stdout+result.Stderr)))
	isAt(t, s, version("a"))
	s.Run(plugin, next...)
	isAt(t, s, next)
	same(t, "the history", []revision{{1, 0, "ready", true}, {2, 0, "stopped", true}, {3, 1, "ready", true}, {4, 0, "ready", true}},
		revisionsOf(t, s))
}

func appliesTakeTurns(t *testing.T, s *testenv.Sandbox) {
	version := writeVersions(s, "turns")
	s.Run(plugin, version("first")...)
	takeTurns(t, s, version)
	same(t, "the revisions", 4, len(revisionsOf(t, s)))
}

// firstAppliesTakeTurns has no inventory yet, which is what holds the lock.
func firstAppliesTakeTurns(t *testing.T, s *testenv.Sandbox) {
	s.Run("kubectl", "create", "namespace", "first-turns")
	takeTurns(t, s, writeVersions(s, "first-turns"))
	same(t, "the revisions", 3, len(revisionsOf(t, s)))
}

// takeTurns lets no run write before all have made their plans.
func takeTurns(t *testing.T, s *testenv.Sandbox, version func(string, ...string) []string) {
	versions := []string{"a", "b", "c"}
	var planned, runs sync.WaitGroup
	planned.Add(len(versions))
	var mutex sync.Mutex
	var writers []string
	for _, name := range versions {
		arrive := sync.OnceFunc(planned.Done)
		server := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
			if isWrite(r) {
				arrive()
				planned.Wait()
			}
			if isWrite(r) && !slices.Contains([]string{"kustz.app", "configmaps"}, path.Base(r.URL.Path)) {
				mutex.Lock()
				defer mutex.Unlock()
				writers = append(writers, name)
			}
			return false
		})
		runs.Go(func() {
			defer arrive()
			result := s.Try(plugin, version(name, "--prune", "--kubeconfig", server)...)
			same(t, "the exit code after "+result.Stderr, 0, result.Code)
		})
	}
	runs.Wait()
	turns := slices.Compact(writers)
	same(t, "the turns", versions, slices.Sorted(slices.Values(turns)))
	isAt(t, s, version(turns[len(turns)-1]))
}

// rollbackAwaitsARunningApply starts when the apply has the lock and has changed nothing, so nothing differs yet.
func rollbackAwaitsARunningApply(t *testing.T, s *testenv.Sandbox) {
	version := writeVersions(s, "midway")
	s.Run(plugin, version("a")...)
	locked, polled := make(chan struct{}), make(chan struct{})
	hasLock, release := sync.OnceFunc(func() { close(locked) }), sync.OnceFunc(func() { close(polled) })
	applier := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		if isWrite(r) && path.Base(r.URL.Path) != "kustz.app" {
			hasLock()
			<-polled
		}
		return false
	})
	var reads atomic.Int64
	waiter := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		if path.Base(r.URL.Path) == "kustz.app" && reads.Add(1) > 3 {
			release()
		}
		return false
	})
	var apply sync.WaitGroup
	apply.Go(func() {
		defer hasLock()
		same(t, "the apply's exit code", 0, s.Try(plugin, version("b", "--prune", "--kubeconfig", applier, "--request-timeout", "0")...).Code)
	})
	<-locked
	result := s.Try(plugin, "rollback", "--kubeconfig", waiter)
	release()
	apply.Wait()
	refused(t, result, "no terminal on which to ask")
	isAt(t, s, version("b"))
}

// stalledRunLosesTheLock cuts a run off after its first object. To the next run, that is a kill on another machine.
func stalledRunLosesTheLock(t *testing.T, s *testenv.Sandbox) {
	version := writeVersions(s, "stalled")
	s.Run(plugin, version("first")...)
	stalled, resumed := make(chan struct{}), make(chan struct{})
	var isStalled atomic.Bool
	server := proxyServer(t, s, func(w http.ResponseWriter, r *http.Request) (handled bool) {
		if handled = isWrite(r) && strings.HasSuffix(r.URL.Path, "/configmaps/flags") && !isStalled.Swap(true); handled {
			close(stalled)
			<-resumed
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"apiVersion": "v1", "kind": "ConfigMap"}`)
		} else if isStalled.Load() {
			<-resumed
		}
		return handled
	})
	slow := make(chan testenv.Result)
	go func() { slow <- s.Try(plugin, version("slow", "--kubeconfig", server, "--request-timeout", "0")...) }()
	select {
	case <-stalled:
	case result := <-slow:
		t.Fatalf("it has ended early: %s", result.Stderr)
	}
	// A timeout that is shorter than the lock's lifetime must not make the wait hopeless.
	next := s.Try(plugin, version("next", "--prune", "--timeout", "1s")...)
	close(resumed)
	refused(t, <-slow, "this run has stalled, and another has taken over app")
	if next.Code != 0 || !strings.Contains(next.Stderr, "waiting for a run by admin") {
		t.Errorf("exit %d:\n%s", next.Code, next.Stderr)
	}
	isAt(t, s, version("next"))
	same(t, "the stalled revision", "stopped", revisionsOf(t, s)[1].Status)
}

// replacedRunTouchesNothing applies a fix while a run waits for its bad release.
func replacedRunTouchesNothing(t *testing.T, s *testenv.Sandbox) {
	version := writeVersions(s, "replaced")
	s.Run(plugin, version("a", "--wait")...)
	var waits atomic.Bool
	fix := sync.OnceFunc(func() { same(t, "the fix's exit code", 0, s.Try(plugin, version("fix", "--prune")...).Code) })
	server := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		if strings.HasSuffix(r.URL.Path, "/deployments/app") && isWrite(r) {
			waits.Store(true)
		} else if strings.HasSuffix(r.URL.Path, "/deployments/app") && waits.Load() {
			fix()
		}
		return false
	})
	result := s.Try(plugin, version("crash", "--prune", "--rollback-on-failure", "--kubeconfig", server, "--request-timeout", "0")...)
	refused(t, result, "app has meanwhile been changed to revision 3 by admin")
	isAt(t, s, version("fix"))
	same(t, "the bad revision", "applied", revisionsOf(t, s)[1].Status)
}

// largeAppIsRestored has more than a Secret can hold, even when it is compressed.
func largeAppIsRestored(t *testing.T, s *testenv.Sandbox) {
	s.Write("kustz.yml", smallest+"namespace: large\nconfigmaps: {files: [{name: a, files: [a]}, {name: b, files: [b]}, {name: c, files: [c]}]}")
	for _, name := range []string{"a", "b", "c"} {
		var noise strings.Builder
		for range 25_000 {
			noise.WriteString(rand.Text())
		}
		s.Write(name, noise.String())
	}
	s.Run(plugin, "apply")
	s.Run("kubectl", "get", "secret", "revision-1-2.kustz.app", "-n", "large")
	s.Run(plugin, "apply", "--prune", "--set", "configmaps=null")
	s.Run(plugin, "rollback", "--yes")
	s.Run(plugin, "diff", "--brief")
	s.Run(plugin, "delete", "--yes")
	same(t, "what is left", "", s.Run("kubectl", "get", "secrets,configmaps", "-n", "large", "-o", "name"))
}
