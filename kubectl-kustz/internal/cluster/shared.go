package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/shared/kube/manifest"
)

// keepShared keeps every stale object that the inventory of another app or environment lists.
func (p *Plan) keepShared(ctx context.Context) {
	open := p.doomed()
	if len(open) == 0 {
		return
	}
	others, err := p.otherInventories(ctx, open)
	for _, s := range open {
		if err != nil {
			s.Keep = "another app may have it: " + whyNot("list configmaps, which hold the inventories", err)
		} else {
			s.Keep = listedBy(others, s.ID)
		}
	}
}

// otherInventories looks in all namespaces. For a user who may not, it looks in those that the app has a part in.
func (p *Plan) otherInventories(ctx context.Context, stale []*Stale) ([]manifest.Object, error) {
	selector := metav1.ListOptions{LabelSelector: inventorySelector}
	found, err := p.client.list(ctx, configMaps(), metav1.NamespaceAll, selector)
	if denied(err) {
		isKnown := func(namespace string) bool { return namespace == "" || namespace == p.Namespace }
		for _, namespace := range slices.Insert(slices.DeleteFunc(namespacesOf(stale), isKnown), 0, p.Namespace) {
			var local []manifest.Object
			if local, err = p.client.list(ctx, configMaps(), namespace, selector); err != nil {
				break
			}
			found = append(found, local...)
		}
	}
	ours := manifest.ID{Kind: "ConfigMap", Namespace: p.Namespace, Name: p.owner.inventoryName()}
	return slices.DeleteFunc(found, func(object manifest.Object) bool {
		return !IsInventory(object) || object.ID() == ours || p.gone[uidOf(object)]
	}), err
}

// listedBy gives the reason to keep an object that one of the inventories has, or "".
func listedBy(inventories []manifest.Object, id manifest.ID) string {
	for _, object := range inventories {
		name := "the inventory of " + object.Text("data", "owner")
		home := object.ID().Namespace
		if home != id.Namespace {
			name += " in " + home
		}
		entries, err := parseInventory(object)
		if err != nil && home == id.Namespace {
			return name + " may list it, and cannot be read"
		}
		if entries.has(id) {
			return name + " lists it too"
		}
	}
	return ""
}
