package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/manifest"
)

// claimOwners says what the garbage collector would delete claims for, in one namespace or in all.
type claimOwners struct {
	// claims names a claim for the UID of each owner, and of each owner's owner.
	claims map[string]string
	// gap says why there may be more.
	gap string
}

// keepClaimOwners keeps every stale object that would take a claim with it, as an operator's database does.
func (p *Plan) keepClaimOwners(ctx context.Context) {
	byNamespace := map[string]*claimOwners{}
	for _, s := range p.doomed() {
		if s.discarded {
			continue
		}
		if byNamespace[s.ID.Namespace] == nil { // an object without a namespace can own claims in any
			byNamespace[s.ID.Namespace] = p.client.claimOwnersIn(ctx, s.ID.Namespace)
		}
		found := byNamespace[s.ID.Namespace]
		if claim := found.claims[uidOf(s.Live)]; claim != "" {
			s.keepUnlessDiscarded("deleting it would destroy the data on " + claim + ", which it owns")
		} else if found.gap != "" && mayOwnClaims(s.ID) {
			s.keepUnlessDiscarded("it may own a claim: " + found.gap)
		}
	}
}

// mayOwnClaims leaves out the kinds whose controllers are known to make no claims: Kubernetes' own, of which a
// StatefulSet says in its spec what becomes of them, and the others that kustz generates.
func mayOwnClaims(id manifest.ID) bool {
	return !scheme.Scheme.IsGroupRegistered(id.Group) && id.Kind != "HTTPRoute" && id.Kind != "ServiceMonitor"
}

func (c *Client) claimOwnersIn(ctx context.Context, namespace string) *claimOwners {
	found := &claimOwners{claims: map[string]string{}}
	claims, err := c.listEvery(ctx, builtIn("", "v1", "persistentvolumeclaims"), namespace)
	if err != nil {
		found.gap = whyNot("list persistentvolumeclaims", err)
	}
	for _, claim := range slices.DeleteFunc(claims, isEphemeral) {
		c.addOwners(ctx, found, claim, claim.ID())
	}
	return found
}

func (c *Client) addOwners(ctx context.Context, found *claimOwners, object manifest.Object, claim manifest.ID) {
	for _, owner := range object.Items("metadata", "ownerReferences") {
		if found.claims[owner.Text("uid")] != "" {
			continue
		}
		found.claims[owner.Text("uid")] = claim.String()
		e := entry{owner.Text("apiVersion"), owner.Text("kind"), claim.Namespace, owner.Text("name")}
		_, live, err := c.getRecorded(ctx, e)
		if err != nil {
			found.gap = cmp.Or(found.gap, whyNot("read "+e.id().String()+", which owns "+claim.String(), err))
		} else if uidOf(live) == owner.Text("uid") {
			c.addOwners(ctx, found, live, claim)
		}
	}
}

// isEphemeral reports whether a claim is a pod's scratch volume, which Kubernetes names POD-VOLUME.
func isEphemeral(claim manifest.Object) bool {
	return slices.ContainsFunc(claim.Items("metadata", "ownerReferences"), func(owner manifest.Object) bool {
		return owner.Text("kind") == "Pod" && strings.HasPrefix(claim.ID().Name, owner.Text("name")+"-")
	})
}
