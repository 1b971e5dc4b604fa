package cluster

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Deletion is a prune of all that an installation has.
type Deletion struct {
	app  Installation
	plan *Plan
	// dependents are the ReplicaSets, pods and so on that the cluster deletes after the app's own objects.
	dependents []*Stale
	// isGone says that the inventory has been deleted, and the lock with it.
	isGone bool
	// keptRevisions are those that the user may not delete, and that no deleted inventory has taken along.
	keptRevisions []Outcome
}

// PlanDeletion finds what can go, and dry-runs that. It takes Discard, and Timeout for the pods to end.
func (c *Client) PlanDeletion(ctx context.Context, app Installation, options Options) (*Deletion, error) {
	options.Prune = true
	return planDeletion(ctx, app, options, c.requestFor(app, nil))
}

func planDeletion(ctx context.Context, app Installation, options Options, r request) (*Deletion, error) {
	p := &Plan{request: r, Namespace: app.Namespace, Options: options, source: app.source()}
	p.journal.See(app.inventory)
	if _, err := p.journal.Index(); err != nil {
		return nil, err
	}
	d := &Deletion{app: app, plan: p}
	var err error
	if p.recorded, err = parseInventory(app.inventory); err != nil {
		return nil, err
	}
	if err := p.findStale(ctx); err != nil {
		return nil, err
	}
	if err := CheckDiscards(p); err != nil {
		return nil, err
	}
	p.keepShared(ctx)
	p.keepClaimOwners(ctx)
	d.findDependents(ctx)
	p.keepUsed(ctx)
	if err := p.checkPrune(ctx); err != nil {
		return nil, err
	}
	return d, p.client.explain(ctx.Err(), "finish the plan")
}

// findDependents follows the owner references. A list that fails only leaves more config in use.
func (d *Deletion) findDependents(ctx context.Context) {
	p := d.plan
	p.leaving = lists.Set(p.staleUsers(), (*Stale).uid) // any other may yet be kept
	namespaces := namespacesOf(p.candidates())
	if p.isAmongMany() {
		namespaces = p.recorded.namespaces()
	}
	isThere := lists.Set(p.Stale, func(s *Stale) manifest.ID { return s.ID })
	missing := lists.Filter(p.recorded, func(e entry) bool { return !isThere[e.id()] })
	for _, namespace := range namespaces {
		// referrers has each controller before what it makes.
		for _, l := range p.client.listAll(ctx, asCustom(referrers()), namespace) {
			for _, object := range l.objects {
				owners := object.Items("metadata", "ownerReferences")
				stays := func(owner manifest.Object) bool {
					return !p.leaving[owner.Text("uid")] && !isLeftBy(missing, object, owner)
				}
				if len(owners) > 0 && !slices.ContainsFunc(owners, stays) {
					p.leaving[uidOf(object)] = true
					d.dependents = append(d.dependents, &Stale{ID: object.ID(), Live: object, kind: l.Kind})
				}
			}
		}
	}
}

// isLeftBy reports whether an object stems from one that an interrupted run has deleted. Only names can still tell,
// and a pod's ReplicaSet or Job may be gone too.
func isLeftBy(missing inventory, object, owner manifest.Object) bool {
	return slices.ContainsFunc(missing, func(e entry) bool {
		isOwner := owner.Text("kind") == e.Kind && owner.Text("name") == e.Name
		isBelow := isEnding(object) && strings.HasPrefix(owner.Text("name"), e.Name+"-")
		return e.Namespace == object.ID().Namespace && (isOwner || isBelow)
	})
}

func isEnding(object manifest.Object) bool { return object.Text("metadata", "deletionTimestamp") != "" }

func uidOf(object manifest.Object) string { return object.Text("metadata", "uid") }

// IsProtected reports whether the installation was applied with protect.
func (d *Deletion) IsProtected() bool { return d.plan.IsProtected() }

// Preview is what Run will do.
func (d *Deletion) Preview() DeleteReport {
	return d.report(d.plan.Outcomes(), true)
}

// Run deletes the workloads, waits for their pods to end, and then deletes the config that nothing uses.
// The revisions and the inventory go last, so a second run finishes the first.
func (d *Deletion) Run(ctx context.Context) (DeleteReport, error) {
	err := d.lock(ctx)
	if err == nil && d.app.inventory != nil {
		err = d.end(ctx, d.removeObjects(ctx))
	}
	return d.report(append(d.plan.progress(), d.keptRevisions...), false), err
}

func (d *Deletion) removeObjects(ctx context.Context) error {
	p := d.plan
	p.results = map[manifest.ID]error{}
	err := p.inspectAgain(ctx) // the user may have taken a while to answer
	if err == nil {
		err = p.removeAll(ctx, p.staleUsers())
	}
	if err == nil {
		err = d.awaitDependents(ctx)
	}
	if err == nil {
		p.leaving = nil
		p.keepUsed(ctx)
		err = p.removeAll(ctx, p.candidates())
	}
	if err == nil {
		err = p.writeInventory(ctx, false)
	}
	if err == nil {
		err = p.confirmInventory(ctx)
	}
	return err
}

// awaitDependents usually needs no verdict: what a pod that is still there uses will be kept.
func (d *Deletion) awaitDependents(ctx context.Context) error {
	switch p := d.plan; {
	case p.mustEnd:
		return d.awaitEnd(ctx)
	case p.isAmongMany() || len(p.candidates()) > 0:
		_, _ = d.awaitGone(ctx, d.dependents)
	}
	return nil
}

// awaitGone returns one of the objects if it is still there after the timeout.
func (d *Deletion) awaitGone(ctx context.Context, open []*Stale) (*Stale, error) {
	p := d.plan
	isLate, err := p.client.poll(ctx, p.Timeout, func(ctx context.Context) (bool, error) {
		for ; len(open) > 0; open = open[1:] {
			if isThere, err := d.isThere(ctx, open[0]); err != nil || isThere {
				return false, err
			}
			open[0].released = true
		}
		return true, nil
	})
	if isLate {
		return open[0], nil
	}
	return nil, p.client.explain(err, "wait for the pods to end")
}

// isThere looks for a dependent as it was found, by a list, since the user may have no other right to its kind.
func (d *Deletion) isThere(ctx context.Context, s *Stale) (bool, error) {
	isIt := func(live manifest.Object) bool { return uidOf(live) == s.uid() }
	if !slices.Contains(d.dependents, s) {
		live, err := d.plan.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
		return isIt(live), err
	}
	named := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", s.ID.Name).String()}
	found, err := d.plan.client.list(ctx, s.kind, s.ID.Namespace, named)
	return slices.ContainsFunc(found, isIt), err
}

// removeEmptyInventory leaves one alone to which an apply has added meanwhile.
func (d *Deletion) removeEmptyInventory(ctx context.Context) error {
	p := d.plan
	name := p.owner.inventoryName()
	err := client.RetryOnConflict(func() error {
		current, err := p.client.Get(ctx, configMaps(), p.Namespace, name)
		if entries, damage := parseInventory(current); err != nil || damage != nil || len(entries) > 0 {
			return err
		}
		unchanged := metav1.NewRVDeletionPrecondition(current.Text("metadata", "resourceVersion"))
		err = client.WithRetries(ctx, func() error {
			return client.IgnoreNotFound(p.client.In(configMaps(), p.Namespace).Delete(ctx, name, *unchanged))
		})
		d.isGone = err == nil
		return err
	})
	return p.client.explain(err, "delete the inventory ConfigMap/"+name)
}

func (d *Deletion) report(outcomes []Outcome, dryRun bool) DeleteReport {
	report := DeleteReport{Installation: d.app, DryRun: dryRun, Objects: []Outcome{}}
	for _, outcome := range outcomes {
		if outcome.Action == Pruned {
			outcome.Action, outcome.Reason = Deleted, d.claimsLeftBy(outcome.id)
		}
		report.Objects = append(report.Objects, outcome)
	}
	return report
}

// claimsLeftBy names the claims of a StatefulSet's pods, which no inventory lists.
func (d *Deletion) claimsLeftBy(id manifest.ID) string {
	live := lists.Find(d.plan.Stale, func(s *Stale) bool { return s.ID == id }).Live
	claimsOf := func(template manifest.Object) string { return template.Text("metadata", "name") + "-" + id.Name + "-*" }
	names := lists.Map(live.Items("spec", "volumeClaimTemplates"), claimsOf)
	if names == nil || holdsData(live) {
		return ""
	}
	return "its pods' claims stay: " + strings.Join(names, ", ")
}
