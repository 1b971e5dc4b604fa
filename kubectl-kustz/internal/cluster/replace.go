package cluster

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/kubectl-kustz/internal/cluster/reference"
	"kustz-valtrace/shared/kube/manifest"
)

// mustReplace reports whether a live Job has to make way: the server refuses to change it, or the rollout
// would wait for one that can never complete.
func (p *Plan) mustReplace(s *Step) bool {
	if s.Live == nil || !isJob(s.ID) {
		return false
	}
	return apierrors.IsInvalid(s.refusal) || s.refusal == nil && p.isOrderedJob(s) && isLost(s.Live)
}

func isJob(id manifest.ID) bool { return id.Group == "batch" && id.Kind == "Job" }

func isLost(job manifest.Object) bool {
	return ready.Of(job).Verdict == ready.Failed || isEnding(job)
}

// dryRunReplacement finds what the new Job will be. Its own name is taken, so the dry run uses another.
func (p *Plan) dryRunReplacement(ctx context.Context, s *Step) error {
	uid := s.Live.Text("metadata", "uid")
	standIn := wrapped(s.Desired).DeepCopy()
	standIn.SetName("dry-run-" + uid)
	result, err := apply(ctx, p.client.In(s.kind, s.ID.Namespace), standIn.Object, applyOptions(false, true))
	if err != nil {
		return err
	}
	// The server copies a Job's name and UID into its selector and its labels, where they are no news in a diff.
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	identity := strings.NewReplacer(standIn.GetName(), s.ID.Name, result.Text("metadata", "uid"), uid)
	var replacement map[string]any
	if err := json.Unmarshal([]byte(identity.Replace(string(text))), &replacement); err != nil {
		return err
	}
	s.note = "a Job cannot be changed in place"
	if s.refusal == nil {
		s.note = "its last run did not succeed"
	}
	s.Result, s.replaces = replacement, true
	s.conflicts, s.takeover = nil, takeover{}
	return nil
}

// awaitLastRun lets the old Job end by itself, because a migration that is cut short can do harm.
func (p *Plan) awaitLastRun(ctx context.Context, s *Step) error {
	told := false
	isLate, err := p.client.poll(ctx, p.Timeout, func(context.Context) (bool, error) {
		old, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
		if err != nil || old == nil || !p.client.isAtWork(ctx, old) {
			return true, p.client.explain(err, "read "+s.ID.String())
		}
		if !told {
			p.tell(s.ID.String() + ": waiting for its last run to end")
			told = true
		}
		return false, nil
	})
	if !isLate {
		return err
	}
	return failure("job", "the last run of %s is still going, so it was not replaced", s.ID).
		Fix("wait for it, or stop it with kubectl delete job/%s -n %s", s.ID.Name, s.ID.Namespace)
}

// isAtWork reports whether a Job may have a container running. One whose pods cannot start, for a wrong image
// perhaps, is active for ever, and the deploy that puts that right must get past it.
func (c *Client) isAtWork(ctx context.Context, job manifest.Object) bool {
	if reference.Finished(job) || job.Int("status", "active") == 0 {
		return false
	}
	pods, _ := c.podsOf(ctx, job) // pods that cannot be seen may be running
	pods = slices.DeleteFunc(pods, reference.Finished)
	return len(pods) == 0 || slices.ContainsFunc(pods, func(pod manifest.Object) bool {
		statuses := pod.Items("status", "containerStatuses")
		if statuses == nil {
			return pod.Text("status", "phase") != "Pending"
		}
		return slices.ContainsFunc(statuses, func(status manifest.Object) bool {
			return status.Map("state", "waiting") == nil
		})
	})
}

// removeJob deletes the Job that the plan saw, and waits until its name is free.
func (p *Plan) removeJob(ctx context.Context, s *Step, dryRun bool) error {
	if err := p.remove(ctx, &Stale{ID: s.ID, Live: s.Live, kind: s.kind}, dryRun); err != nil || dryRun {
		return err
	}
	// If a finalizer holds it for longer, the server refuses the write that follows, and says why.
	_ = wait.PollUntilContextTimeout(ctx, pollInterval, settleTime, true, func(ctx context.Context) (bool, error) {
		left, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
		return uidOf(left) != uidOf(s.Live), err
	})
	return nil
}
