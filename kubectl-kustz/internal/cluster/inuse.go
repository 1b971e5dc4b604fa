package cluster

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/cluster/reference"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// referrers are the built-in kinds that use config. A ReplicaSet without pods counts, as a ControllerRevision
// does, because a rollback needs its config. Each controller comes before the kinds that it makes.
func referrers() []*client.Kind {
	return []*client.Kind{
		builtIn("apps", "v1", "deployments"), builtIn("apps", "v1", "statefulsets"),
		builtIn("apps", "v1", "daemonsets"),
		builtIn("batch", "v1", "cronjobs"), builtIn("batch", "v1", "jobs"), builtIn("apps", "v1", "replicasets"),
		builtIn("", "v1", "replicationcontrollers"), builtIn("", "v1", "pods"),
		builtIn("apps", "v1", "controllerrevisions"),
		builtIn("", "v1", "serviceaccounts"), builtIn("networking.k8s.io", "v1", "ingresses"),
	}
}

// distantReferrers are the built-in kinds that can name config in a namespace that is not their own: in a field, in an
// annotation, or in a controller's arguments.
func distantReferrers() []*client.Kind {
	return []*client.Kind{
		clusterWide("", "persistentvolumes"), clusterWide("storage.k8s.io", "storageclasses"),
		clusterWide("networking.k8s.io", "ingressclasses"), builtIn("networking.k8s.io", "v1", "ingresses"),
		clusterWide("admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
		clusterWide("admissionregistration.k8s.io", "validatingwebhookconfigurations"),
		workloads("Deployment"), workloads("StatefulSet"), workloads("DaemonSet"),
	}
}

// listing is the objects of one kind in one namespace, or why they are not known.
type listing struct {
	customKind
	objects []manifest.Object
	err     error
	// privileged marks a list that is hidden even from a namespace's admin.
	privileged bool
}

// keepUsed keeps every stale object that something needs, or may need for all that we can see.
func (p *Plan) keepUsed(ctx context.Context) {
	for _, namespace := range namespacesOf(p.candidates()) {
		p.keepUsedIn(ctx, namespace)
	}
}

func namespacesOf(stale []*Stale) []string {
	return lists.Unique(lists.Map(stale, func(s *Stale) string { return s.ID.Namespace }))
}

// candidates lists the objects about to be pruned that others may refer to.
func (p *Plan) candidates() []*Stale {
	return slices.DeleteFunc(p.doomed(), func(s *Stale) bool { return !reference.Tracked(s.ID) })
}

func (p *Plan) keepUsedIn(ctx context.Context, namespace string) {
	open := func() []*Stale {
		return slices.DeleteFunc(p.candidates(), func(s *Stale) bool { return s.ID.Namespace != namespace || s.discarded })
	}
	listings := p.client.listAll(ctx, asCustom(referrers()), namespace)
	p.keepReferenced(open, listings)
	if len(open()) == 0 {
		return // the usual case, which spares a request for each custom kind
	}
	kinds, broken, err := p.client.customKinds(ctx)
	listings = append(listings, p.client.listBeyond(ctx, kinds, namespace)...)
	p.keepReferenced(open, listings)
	for _, s := range open() {
		gaps := p.client.gaps(ctx, listings, s.ID)
		if err != nil {
			gaps = append(gaps, whyNot("list the cluster's kinds", err))
		}
		if broken != nil {
			gaps = append(gaps, "the API "+strings.Join(broken, ", ")+" does not answer")
		}
		if gaps != nil {
			s.Keep = "it may be in use: " + strings.Join(gaps, "; ")
		} else if hidden := p.client.hiddenReferrer(ctx, listings, s.ID); hidden != "" {
			s.keepUnlessDiscarded("it may be in use elsewhere in the cluster: you may not list " + hidden)
		}
	}
	p.keepReferenced(open, listings)
}

// listBeyond lists the other kinds that may name a namespace's config, in the whole cluster.
// Where the user may not, it lists the custom ones in that namespace.
func (c *Client) listBeyond(ctx context.Context, custom []customKind, namespace string) []*listing {
	listings := slices.Concat(
		c.listAll(ctx, append(asCustom(distantReferrers()), custom...), metav1.NamespaceAll),
		c.listAll(ctx, asCustom([]*client.Kind{builtIn("", "v1", "podtemplates")}), namespace))
	var local []customKind
	for _, l := range listings {
		l.privileged = true
		if denied(l.err) && l.Namespaced && l.name != "" {
			local = append(local, l.customKind)
		}
	}
	return append(listings, c.listAll(ctx, local, namespace)...)
}

// hiddenReferrer names a kind that may use the target, and that takes more than a namespace's Role to list.
// That keeps only a Secret with a fixed name, which may be the last copy of a key. If it kept all config,
// nobody with such a Role could prune.
func (c *Client) hiddenReferrer(ctx context.Context, listings []*listing, target manifest.ID) string {
	if target.Kind != "Secret" || target.Stem() != target.Name {
		return ""
	}
	for _, l := range listings {
		if l.privileged && denied(l.err) && (l.name == "" || c.mayRefer(ctx, l.customKind, target)) {
			return l.String()
		}
	}
	return ""
}

func asCustom(builtIns []*client.Kind) []customKind {
	return lists.Map(builtIns, func(k *client.Kind) customKind { return customKind{Kind: k} })
}

// listAll stops at a cluster that does not answer, and gives the kinds that are left the same error.
func (c *Client) listAll(ctx context.Context, kinds []customKind, namespace string) []*listing {
	unasked := func(k customKind) *listing { return &listing{customKind: k, err: context.DeadlineExceeded} }
	listings := lists.Map(kinds, unasked)
	_ = parallel(ctx, listings, func(l *listing) error { // each listing holds its error
		l.objects, l.err = c.listEvery(ctx, l.Kind, namespace)
		if client.StatusOf(l.err).Code != 0 {
			return nil
		}
		return c.explain(l.err, "list "+l.String())
	})
	return listings
}

// keepReferenced goes on until nothing changes, because what is kept may need more: an account its pull secret.
func (p *Plan) keepReferenced(open func() []*Stale, listings []*listing) {
	for changed := true; changed; {
		changed = false
		users := p.usersAfterApply(listings)
		for _, s := range open() {
			uses := func(user manifest.Object) bool { return user.ID() != s.ID && reference.Refers(user, s.ID) }
			if user := lists.Find(users, uses); user != nil {
				s.Keep = nameSeenFrom(user.ID(), s.ID.Namespace) + " still uses it"
				changed = true
			}
		}
	}
}

func nameSeenFrom(id manifest.ID, namespace string) string {
	if id.Namespace == "" || id.Namespace == namespace {
		return id.String()
	}
	return id.String() + " in " + id.Namespace
}

// usersAfterApply has the app's own objects as the apply leaves them, and none of those that it prunes.
func (p *Plan) usersAfterApply(listings []*listing) []manifest.Object {
	users := lists.Map(p.Steps, func(s *Step) manifest.Object { return s.Result })
	for _, s := range p.Stale {
		if s.Keep != "" && s.Live != nil && !s.ID.IsConfig() && !reference.Finished(s.Live) {
			users = append(users, s.Live)
		}
	}
	for _, l := range listings {
		for _, object := range l.objects {
			id := object.ID()
			goes := p.isToBePruned(id) || p.leaving[uidOf(object)] || p.gone[uidOf(object)]
			if p.step(id) == nil && !goes && !reference.Finished(object) {
				users = append(users, object)
			}
		}
	}
	return users
}

// gaps says which of the lists that could name the target are missing.
func (c *Client) gaps(ctx context.Context, listings []*listing, target manifest.ID) []string {
	var refused, failed []string
	var failure error
	for _, l := range listings {
		switch {
		case l.err == nil, l.privileged && denied(l.err):
		case !denied(l.err):
			failed = append(failed, l.String())
			failure = l.err
		case l.name == "" || c.mayRefer(ctx, l.customKind, target):
			refused = append(refused, l.String())
		}
	}
	var gaps []string
	if refused != nil {
		gaps = append(gaps, "you may not list "+strings.Join(refused, ", "))
	}
	if failed != nil {
		gaps = append(gaps, whyNot("list "+strings.Join(failed, ", "), failure))
	}
	return gaps
}

// mayRefer spares a user the right to list the many custom kinds that have no field for a reference.
func (c *Client) mayRefer(ctx context.Context, k customKind, target manifest.ID) bool {
	schema := c.schemaOf(ctx, k)
	return schema == nil || reference.SchemaAllows(schema, target)
}
