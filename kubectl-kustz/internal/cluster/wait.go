package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
)

const pollInterval = 500 * time.Millisecond

// rollout is how far a workload has come.
type rollout struct {
	progress     string
	done, failed bool
	// problems holds what its conditions say is wrong.
	problems []string
}

// Wait follows the rollouts until they are done, and calls report whenever there is news.
// A timeout of 0 waits for ever.
func (p *Plan) Wait(ctx context.Context, timeout time.Duration, report func(news string)) error {
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	for _, s := range p.Steps {
		if s.ID.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, s.ID.Kind) {
			if err := p.follow(ctx, limited, s, report); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) follow(ctx, limited context.Context, s *Step, report func(string)) error {
	state, last := rollout{progress: "its status could not be read"}, ""
	for {
		live, err := p.client.get(limited, s.kind, s.ID.Namespace, s.ID.Name)
		switch {
		case err == nil && live == nil:
			return diag.Errorf(diag.Origin{}, "%s was deleted during its rollout", s.ID).Under("rollout", "").Fix("apply again")
		case err == nil:
			now := rolloutOf(live)
			// A look that the timeout cut short knows less than the one before.
			if now.problems = append(now.problems, p.podProblems(limited, s, now)...); limited.Err() == nil || now.done {
				state = now
			}
		case !unanswered(err): // a server that is only restarting gets until the timeout
			return p.client.explain(err, "follow "+s.ID.String())
		case limited.Err() == nil:
			state.problems = []string{"the cluster does not answer"}
		}
		news := strings.Join(append([]string{s.ID.String() + ": " + state.progress}, state.problems...), "; ")
		if news != last && limited.Err() == nil {
			report(news)
			last = news
		}
		switch {
		case state.done:
			return nil
		case state.failed:
			return p.stuck(s, state, "has failed")
		}
		select {
		case <-time.After(pollInterval):
		case <-limited.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return diag.Errorf(diag.Origin{}, "interrupted; all was applied, and the rollout goes on").Under("rollout", "")
			}
			return p.stuck(s, state, "is not done in time")
		}
	}
}

func (p *Plan) stuck(s *Step, state rollout, how string) error {
	reasons := strings.Join(append([]string{state.progress}, state.problems...), "\n")
	return diag.Errorf(diag.Origin{}, "all was applied, but the rollout of %s %s: %s", s.ID, how, reasons).Under("rollout", "").
		Fix("kubectl describe %s -n %s tells more", strings.ToLower(s.ID.String()), s.ID.Namespace)
}

// rolloutOf judges a workload by the same counts as kubectl rollout status.
func rolloutOf(workload manifest.Object) rollout {
	status := workload.Map("status")
	wanted, updated, all, available := workload.Int("spec", "replicas"), status.Int("updatedReplicas"), status.Int("replicas"), status.Int("availableReplicas")
	if workload.Text("kind") == "DaemonSet" {
		wanted, updated, available = status.Int("desiredNumberScheduled"), status.Int("updatedNumberScheduled"), status.Int("numberAvailable")
	}
	var r rollout
	switch {
	case status.Int("observedGeneration") < workload.Int("metadata", "generation"):
		return rollout{progress: "the controller has not seen the change yet"}
	case updated < wanted-workload.Int("spec", "updateStrategy", "rollingUpdate", "partition"):
		r.progress = fmt.Sprintf("%d of %d pods are updated", updated, wanted)
	case workload.Text("kind") == "Deployment" && all > updated:
		r.progress = fmt.Sprintf("old pods still running: %d", all-updated)
	case available < wanted:
		r.progress = fmt.Sprintf("%d of %d pods are available", available, wanted)
	default:
		return rollout{progress: "rolled out", done: true}
	}
	if workload.Map("spec")["paused"] == true {
		r.problems = append(r.problems, "it is paused")
	}
	for _, condition := range status.Items("conditions") {
		overdue := condition.Text("reason") == "ProgressDeadlineExceeded"
		if r.failed = r.failed || overdue; overdue || condition.Text("type") == "ReplicaFailure" && condition.Text("status") == "True" {
			r.problems = append(r.problems, because(condition))
		}
	}
	return r
}

// podProblems says what keeps a workload's pods from running, once for each cause.
func (p *Plan) podProblems(ctx context.Context, s *Step, state rollout) []string {
	selector := labels.Set{}
	for key, value := range s.Desired.Map("spec", "selector", "matchLabels") {
		selector[key] = fmt.Sprint(value)
	}
	if state.done || len(selector) == 0 {
		return nil
	}
	pods, _ := p.client.list(ctx, builtIn("", "v1", "pods"), s.ID.Namespace, selector.String()) // the counts must do, then
	var problems []string
	seen := map[string]bool{"": true}
	for _, pod := range pods {
		if reason, text := podProblem(pod.Map("status")); !seen[reason] && pod.Text("metadata", "deletionTimestamp") == "" {
			seen[reason], problems = true, append(problems, pod.ID().String()+": "+text)
		}
	}
	return problems
}

func podProblem(status manifest.Object) (reason, text string) {
	for _, condition := range status.Items("conditions") {
		if condition.Text("type") == "PodScheduled" && condition.Text("status") == "False" {
			return condition.Text("reason"), because(condition)
		}
	}
	for _, container := range slices.Concat(status.Items("initContainerStatuses"), status.Items("containerStatuses")) {
		name, waiting := "container "+container.Text("name"), container.Map("state", "waiting")
		switch last := container.Map("lastState", "terminated"); {
		case waiting != nil && last != nil:
			return waiting.Text("reason"), fmt.Sprintf("%s: %s after %s, exit code %d", name, waiting.Text("reason"), last.Text("reason"), last.Int("exitCode"))
		case waiting != nil && waiting.Text("reason") != "PodInitializing":
			return waiting.Text("reason"), name + ": " + because(waiting)
		case container.Map("state", "running") != nil && container["ready"] == false:
			return "NotReady", name + " runs, but is not ready"
		}
	}
	return "", ""
}

func because(status manifest.Object) string {
	return strings.TrimSuffix(cmp.Or(status.Text("reason"), "waiting")+": "+status.Text("message"), ": ")
}
