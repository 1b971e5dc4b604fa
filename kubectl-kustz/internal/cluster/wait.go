package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const (
	ruleRollout  = "rollout"
	pollInterval = 500 * time.Millisecond
	// maxOutage ends a wait that has no timeout, or a long one, when the cluster is gone.
	maxOutage = 5 * time.Minute
)

// rollout is one object that is waited for.
type rollout struct {
	*Step
	state    ready.State
	answered time.Time
	// reported is the last news of it.
	reported string
}

// Wait follows all the objects until each is ready or one has failed, and calls report whenever there is news.
// A timeout of 0 is no limit.
func (p *Plan) Wait(ctx context.Context, timeout time.Duration, report func(news string)) error {
	steps := slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return s.implied || s.ID.IsConfig() })
	err := p.follow(ctx, steps, timeout, report, func(r *rollout, how string) error {
		return r.stuck("all was applied, but the rollout of " + r.ID.String() + " " + how)
	})
	if err != nil && ctx.Err() != nil {
		return failure(ruleRollout, "interrupted; all was applied, and the rollout goes on")
	}
	return p.conclude(ctx, err)
}

// follow is Wait for some of the steps. complain makes the error for one that has failed or is late.
func (p *Plan) follow(
	ctx context.Context, steps []*Step, timeout time.Duration, report func(news string),
	complain func(r *rollout, how string) error,
) error {
	unread := ready.State{Progress: "its status could not be read"}
	open := lists.Map(steps, func(s *Step) *rollout { return &rollout{Step: s, state: unread, answered: time.Now()} })
	isLate, err := p.client.poll(ctx, timeout, func(ctx context.Context) (bool, error) {
		if err := parallel(ctx, open, func(r *rollout) error { return p.client.refresh(ctx, r) }); err != nil {
			return false, err
		}
		var failures diag.List
		for _, r := range open {
			if news := r.news(); news != "" {
				report(news)
			}
			if r.state.Verdict == ready.Failed {
				failures.Add(complain(r, "has failed"))
			}
		}
		open = slices.DeleteFunc(open, func(r *rollout) bool { return r.state.Verdict != ready.Pending })
		return len(open) == 0, failures.Err()
	})
	if !isLate {
		return err
	}
	return lists.FlatMap(open, func(r *rollout) diag.List { return diag.From(complain(r, "is not done in time")) }).Err()
}

// poll asks until the answer is yes or an error, or until the time is up. A timeout of 0 is no limit.
func (c *Client) poll(ctx context.Context, timeout time.Duration, isDone wait.ConditionWithContextFunc) (
	isLate bool, err error,
) {
	limited := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	if err := wait.PollUntilContextCancel(limited, pollInterval, true, isDone); !wait.Interrupted(err) {
		return false, err
	}
	return ctx.Err() == nil, c.explain(ctx.Err(), "wait")
}

// refresh reads the object's state. It fails only where asking again would not help.
func (c *Client) refresh(ctx context.Context, r *rollout) error {
	live, err := c.Get(ctx, r.kind, r.ID.Namespace, r.ID.Name)
	switch {
	case err == nil:
		r.answered = time.Now()
		// A look that the timeout cut short knows less than the one before.
		if state := c.stateOf(ctx, r.Step, live); ctx.Err() == nil || state.Verdict != ready.Pending {
			r.state = state
		}
	case errors.Is(err, ctx.Err()): // the wait itself is over
	case (unanswered(err) || client.Transient(err)) && time.Since(r.answered) < maxOutage:
		r.state.Problems = []string{"the cluster does not answer"}
	default:
		return c.explain(err, "follow "+r.ID.String())
	}
	return nil
}

func (c *Client) stateOf(ctx context.Context, s *Step, live manifest.Object) ready.State {
	switch {
	case live == nil && s.Desired.Map("spec")["ttlSecondsAfterFinished"] != nil:
		return ready.Skip("it was removed when it ended, so its result is not known")
	case live == nil:
		return ready.State{Verdict: ready.Failed, Progress: "it was deleted meanwhile"}
	}
	state := c.ownState(ctx, live)
	if !state.IsSettled() && ready.RunsPods(s.ID) {
		_, problems := c.podProblems(ctx, live)
		state.Problems = append(state.Problems, problems...)
	}
	return state
}

// ownState judges an object without a look at its pods.
func (c *Client) ownState(ctx context.Context, live manifest.Object) ready.State {
	state := ready.Of(live)
	if !state.IsSettled() && live.ID().Kind == "PersistentVolumeClaim" && c.awaitsPod(ctx, live) {
		return ready.Skip("it is bound when a pod first uses it")
	}
	return state
}

// awaitsPod reports whether a claim stays pending until a pod uses it, which under a CronJob may take days.
func (c *Client) awaitsPod(ctx context.Context, claim manifest.Object) bool {
	name := claim.Text("spec", "storageClassName")
	if name == "" || claim.Text("status", "phase") != "Pending" {
		return false
	}
	class, err := c.Get(ctx, clusterWide("storage.k8s.io", "storageclasses"), "", name)
	if denied(err) {
		// Provisioning, which marks the claim, has not begun.
		return claim.Text("metadata", "annotations", "volume.kubernetes.io/storage-provisioner") == ""
	}
	return class.Text("volumeBindingMode") == "WaitForFirstConsumer"
}

func (c *Client) podProblems(ctx context.Context, workload manifest.Object) ([]manifest.Object, []string) {
	pods, err := c.podsOf(ctx, workload)
	if err != nil {
		return nil, []string{whyNot("list pods", err)}
	}
	problems := ready.PodProblems(pods)
	for _, pod := range ready.Blockers(workload, pods) {
		problems = append(problems, pod.ID().String()+": it has an earlier template, and is replaced only once it is "+
			"ready or you delete it")
	}
	return pods, problems
}

func (c *Client) podsOf(ctx context.Context, workload manifest.Object) ([]manifest.Object, error) {
	selector := labels.Set{}
	for key, value := range workload.Map("spec", "selector", "matchLabels") {
		selector[key] = fmt.Sprint(value)
	}
	if len(selector) == 0 {
		return nil, nil
	}
	options := metav1.ListOptions{LabelSelector: selector.String()}
	return c.list(ctx, builtIn("", "v1", "pods"), workload.ID().Namespace, options)
}

// news is "" if nothing has changed. Of the objects that are ready at once, only workloads are worth a line.
func (r *rollout) news() string {
	news := r.ID.String() + ": " + strings.Join(r.state.Lines(), "; ")
	if news == r.reported || r.reported == "" && r.state.Verdict == ready.Ready && !ready.RunsPods(r.ID) {
		return ""
	}
	r.reported = news
	return news
}

func (r *rollout) stuck(what string) *diag.Finding {
	command := "kubectl describe " + strings.ToLower(r.ID.Kind) + "/" + r.ID.Name
	if r.ID.Namespace != "" {
		command += " -n " + r.ID.Namespace
	}
	reasons := strings.Join(r.state.Lines(), "\n")
	return failure(ruleRollout, "%s: %s", what, reasons).Fix("%s tells more", command)
}
