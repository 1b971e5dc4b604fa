package flux

import (
	"context"
	"fmt"
	"path"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// leaveObjects covers all that a build applies beside the charts of its releases.
func (c *cluster) leaveObjects(b *build) {
	if c.Gaps == nil || b.skipped != nil {
		return
	}
	gap := target.Gap{App: path.Join(c.entry.name, b.remote, b.request.Dir)}
	if b.of != nil {
		gap.App = path.Join(c.entry.name, b.of.build.remote, "kustomization", nameOf(b.of.Node))
		gap.Declared = b.of.With(values.Path{"variables"}, values.FromPlain(b.variables.digest(), b.of.Origin))
	}
	if b.request.Dir == "" {
		for _, name := range b.result.Files {
			gap.Paths = append(gap.Paths, provider.Literal(name))
		}
		gap.Parts = func(context.Context) (gaps []target.Gap) {
			for _, built := range b.result.Objects {
				gaps = append(gaps, c.gapOf(gap.App, &object{Object: built, build: b}, built.Node))
			}
			if len(c.entry.parts[0].kustomizations) == 0 {
				return gaps // nothing says that the other objects in these files are deployed
			}
			return append(gaps, c.ManifestGaps(gap.App, b.result.Files, allKinds()...)...)
		}
		c.Leave(gap)
		return
	}
	gap.Paths = []string{provider.Literal(b.request.Dir)}
	for _, component := range b.request.Overlay.ItemsAt("components") {
		gap.Paths = append(gap.Paths, provider.Literal(path.Join(b.request.Dir, component.Text)))
	}
	for _, name := range b.result.Files {
		if kustomize.IsFile(name) && b.request.Overlay.Find("resources") != nil {
			gap.Paths = append(gap.Paths, provider.Literal(path.Dir(name)))
		}
	}
	gap.Parts = func(ctx context.Context) []target.Gap { return c.partsOf(ctx, b, gap.App) }
	c.Leave(gap)
}

// digest changes with any of the variables.
func (v *variables) digest() string {
	if v == nil {
		return ""
	}
	texts := map[string]string{}
	for name, one := range v.byName {
		texts[name] = one.text
	}
	return fmt.Sprint(texts)
}

func (c *cluster) partsOf(ctx context.Context, b *build, app string) []target.Gap {
	request := b.request
	request.Kinds = nil
	result, err := c.builder.Build(ctx, request)
	gaps := provider.IncompleteGaps(c.Input, app, request.Dir, result, err)
	for _, built := range result.Objects {
		node, _ := b.variables.substitute(built.Node) // one that fails is compared as it is written
		gaps = append(gaps, c.gapOf(app, &object{Object: built, build: b}, node))
	}
	return gaps
}

// gapOf leaves out of an object the fields whose effect shows elsewhere: in a release, or in the objects of a build.
func (c *cluster) gapOf(app string, built *object, node *values.Node) target.Gap {
	_, isUsed := c.used.Load(built.kind() + "/" + nameOf(node))
	var shown []string
	switch kind := built.kind(); {
	case kind == kindRelease:
		shown = []string{"values", "valuesFrom", "chart", "chartRef", "releaseName", "targetNamespace"}
	case kind == kindKustomization && isUsed:
		shown = []string{"path", "patches", "images", "components", "postBuild", "targetNamespace"}
	case isUsed && (kind == kindOCI || kind == kindHelm || kind == kindChart):
		shown = []string{"url", "ref", "chart", "version", "valuesFiles"}
	case isUsed && (kind == kindConfigMap || kind == kindSecret):
		return encryptedInput(app, built, node)
	default:
		return provider.ObjectGap(app, provider.WithoutCiphertext(node))
	}
	for _, field := range shown {
		node = provider.Without(node, "spec."+field)
	}
	gap := provider.ObjectGap(app, node)
	gap.Reason = built.kind() + "/" + nameOf(node) + " itself changes, and only charts are rendered"
	gap.OnlyEdits = true
	return gap
}

// encryptedInput keeps only the values that cannot be read, of an object that gives values or variables.
func encryptedInput(app string, built *object, node *values.Node) target.Gap {
	o := &object{Object: kustomize.Object{Node: node}, written: node}
	hidden := &values.Node{Kind: values.Map, Origin: node.Origin, Fields: map[string]*values.Node{}}
	for _, key := range o.dataKeys() {
		if d, _ := o.datum(key); d.isEncrypted || sops.HasCiphertext([]byte(d.node.Text)) {
			hidden.Fields[key] = d.node
		}
	}
	name := path.Join(built.kind(), built.namespace(), built.DeclaredName)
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
