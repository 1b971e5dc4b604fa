package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// Status is the state of an installation.
type Status struct {
	Summary
	Deployed bool           `json:"deployed"`
	Objects  []ObjectStatus `json:"objects"`
}

// Summary is what list says of an installation.
type Summary struct {
	Installation
	Ready bool `json:"ready"`
	// Image is that of the first container of the app's own workload.
	Image string `json:"image"`
	// Serving lists the images that its ready pods run there. It is nil if that is not known.
	Serving []string `json:"serving"`
	// RollingOut is Image while that does not serve alone.
	RollingOut string `json:"rollingOut,omitempty"`
	// LastApply is when an apply last changed something, in RFC 3339.
	LastApply string `json:"lastApply" secret:"none"`
	// Reason is the first thing that keeps it from being ready.
	Reason string `json:"reason,omitempty"`
}

// ObjectStatus is the state of one object.
type ObjectStatus struct {
	Object    string `json:"object" secret:"none"`
	Namespace string `json:"namespace" secret:"none"`
	Ready     bool   `json:"ready"`
	Progress  string `json:"progress"`
	// Problems holds what its own status, its pods and its events say against it.
	Problems []string `json:"problems"`
	RunsPods bool     `json:"-"`

	entry entry
	live  manifest.Object
}

// List sums up the installations of a namespace, or of all if that is "".
func (c *Client) List(ctx context.Context, namespace string) (List, error) {
	all, err := c.Installations(ctx, namespace)
	if err != nil {
		return List{}, err
	}
	list := List{Namespace: namespace, Apps: make([]Summary, len(all))}
	var summaries []*Summary
	for i, installation := range all {
		list.Apps[i].Installation = installation
		summaries = append(summaries, &list.Apps[i])
	}
	err = parallel(ctx, summaries, func(summary *Summary) error {
		status, err := c.survey(ctx, summary.Installation)
		if *summary = status.Summary; err == nil || Unreachable(err) {
			return err
		}
		summary.Reason = diag.From(err)[0].Message // one damaged inventory must not hide the other apps
		return nil
	})
	return list, err
}

// Status says how far each object of an installation has come, and what holds it up.
// secrets learns what the pods may have printed into their events.
func (c *Client) Status(ctx context.Context, app Installation, secrets *secret.Collector) (Status, error) {
	status, err := c.survey(ctx, app)
	if err != nil {
		return status, err
	}
	for i := range status.Objects {
		if o := &status.Objects[i]; !o.Ready && o.live != nil {
			secrets.LearnObject(o.live)
			o.Problems = append(o.Problems, c.obstacles(ctx, o.live, secrets)...)
		}
	}
	return status, c.explain(ctx.Err(), "read the status")
}

// survey judges each object by its own status. It reads no config, which has none, so it needs no right to Secrets.
func (c *Client) survey(ctx context.Context, app Installation) (Status, error) {
	status := Status{Deployed: true, Objects: []ObjectStatus{}}
	status.Installation, status.LastApply = app, lastApply(app.inventory)
	recorded, err := parseInventory(app.inventory)
	if err != nil {
		return status, err
	}
	objects := lists.Map(lists.Filter(recorded, func(e entry) bool { return !e.id().IsConfig() }), newObjectStatus)
	if err := parallel(ctx, objects, func(o *ObjectStatus) error { return c.judge(ctx, app, o) }); err != nil {
		return status, err
	}
	var workload manifest.Object
	for _, o := range objects {
		status.Objects = append(status.Objects, *o)
		status.LastApply = max(status.LastApply, lastApply(o.live))
		if !o.Ready && status.Reason == "" {
			status.Reason = o.Object + ": " + o.Progress
		}
		containers := o.live.Items("spec", "template", "spec", "containers")
		if len(containers) > 0 && !app.hasLost(o.live) && (workload == nil || o.entry.Name == app.Name) {
			status.Image, workload = containers[0].Text("image"), o.live
		}
	}
	c.noteServing(ctx, &status.Summary, workload)
	// An app may well have no workload. A delete that keeps something takes the revisions away.
	if index, _ := history.IndexOf(app.inventory); status.Reason == "" && workload == nil && len(index.Revisions) == 0 {
		status.Reason = "it has no workload, only what was kept"
	}
	status.Ready = status.Reason == ""
	return status, nil
}

func newObjectStatus(e entry) *ObjectStatus {
	return &ObjectStatus{Object: e.id().String(), Namespace: e.Namespace, entry: e}
}

func (c *Client) judge(ctx context.Context, app Installation, o *ObjectStatus) (err error) {
	_, o.live, err = c.getRecorded(ctx, o.entry)
	var state ready.State
	switch id := o.entry.id(); {
	case errors.Is(err, errUnserved):
		state.Progress = err.Error()
	case err != nil && client.StatusOf(err).Code == 0:
		return c.explain(err, "read "+id.String())
	case denied(err) && id.Group == "rbac.authorization.k8s.io": // hidden from viewers, and without a status
		state = ready.State{Verdict: ready.Skipped, Progress: whyNot("read it", err)}
	case err != nil:
		state.Progress = whyNot("read it", err)
	case o.live == nil && isJob(id):
		state = ready.State{Verdict: ready.Skipped, Progress: "it has not run, or was removed when it ended"}
	case o.live == nil:
		state.Progress = "it does not exist; apply makes it again, or forgets it"
	case app.hasLost(o.live):
		state.Progress = "it is now part of " + signatureOf(o.live)
	default:
		state = c.ownState(ctx, o.live)
	}
	o.Ready, o.Progress = state.IsSettled(), state.Progress
	o.RunsPods = ready.RunsPods(o.entry.id())
	o.Problems = append([]string{}, state.Problems...)
	return nil
}

// hasLost reports whether another environment has taken an object, or another app the workload that has our name.
// Any other object may be one that two apps share.
func (i Installation) hasLost(live manifest.Object) bool {
	last, home := lastOwner(live)
	isService := ready.RunsPods(live.ID()) && live.ID().Name == i.Name && live.ID().Namespace == i.Namespace
	return i.owner().isRivalFor(live, i.Namespace) || isService && last != "" && (last != i.owner() || home != i.Namespace)
}

// lastApply is when we last changed an object. The server keeps that time for each field manager.
func lastApply(object manifest.Object) string {
	times := []string{""}
	for _, fields := range wrapped(object).GetManagedFields() {
		if fields.Manager == fieldManager && fields.Time != nil {
			times = append(times, fields.Time.UTC().Format(time.RFC3339))
		}
	}
	return slices.Max(times)
}
