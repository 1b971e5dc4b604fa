package flux

import (
	"context"
	"path"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// leaveEntry covers the objects that start a cluster and that nothing in it applies.
func (c *cluster) leaveEntry(b *build) {
	app := path.Join(c.entry.name, b.request.Dir)
	for _, built := range b.result.Objects {
		gap := provider.ObjectGap(app, built.Node)
		gap.Reason = built.ID().String() + " itself changes, and no app in the repository deploys it"
		if fields := shownFields(built.ID().Kind); c.isUsed(built.Node) || built.ID().Kind == kindRelease {
			gap.Declared, gap.OnlyEdits = provider.Without(gap.Declared, fields...), true
			c.Leave(gap)
			c.Leave(encryptedInput(app, built))
		} else if built.ID().Kind != kindConfigMap && built.ID().Kind != kindSecret && built.ID().Kind != kindDeployment {
			c.Leave(gap)
		}
	}
}

// encryptedInput keeps only the values that cannot be read, of an object that gives values or variables.
func encryptedInput(app string, built kustomize.Object) target.Gap {
	o := &object{Object: built, written: built.Node}
	hidden := &values.Node{Kind: values.Map, Origin: o.Origin, Fields: map[string]*values.Node{}}
	for _, key := range o.dataKeys() {
		if d, _ := o.datum(key); d.isEncrypted || sops.HasCiphertext([]byte(d.node.Text)) {
			hidden.Fields[key] = d.node
		}
	}
	name := path.Join(o.kind(), o.namespace(), o.DeclaredName)
	reason := name + " is encrypted, and gives values or variables"
	return target.Gap{App: app, Reason: reason, Declared: hidden, OnlyEdits: true}
}

// use records that what an object says is followed.
func (c *cluster) use(o *object) *object {
	if o != nil {
		c.used.Store(o.kind()+"/"+nameOf(o.Node), true)
	}
	return o
}

func (c *cluster) isUsed(node *values.Node) bool {
	_, isUsed := c.used.Load(node.TextAt("kind") + "/" + nameOf(node))
	return isUsed
}

// leaveResourceSets covers the Kustomizations and releases that the Flux operator makes from templates.
func (r *repository) leaveResourceSets(ctx context.Context) {
	if r.Gaps == nil {
		return
	}
	sets, _ := r.Documents(ctx, provider.Kind{Group: "fluxcd.controlplane.io", Name: "ResourceSet"}) // builds report them
	for _, set := range sets {
		gap := target.Gap{App: nameOf(set), HidesApps: true, Reason: "a ResourceSet is not expanded", Declared: set}
		for _, dir := range provider.TextsUnder(set.Find("spec", "resources"), "path", "chart") {
			gap.Paths = append(gap.Paths, inSource(provider.GlobOf(dir)))
		}
		r.Leave(gap)
	}
}
