package flux

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

// leaveEntry covers the objects that start a cluster and that nothing in it applies.
func (c *cluster) leaveEntry(b *build) {
	if c.Gaps == nil {
		return
	}
	app := path.Join(c.entry.name, b.request.Dir)
	whole := target.Gap{App: app, Reason: "nothing applies a cluster's entry"}
	var parts []target.Gap
	objects := b.result.Objects
	if b.request.Dir != "" {
		whole.Paths = []string{provider.Literal(b.request.Dir)}
		parts = provider.IncompleteGaps(c.Input, app, b.request.Dir, b.result, nil)
	} else {
		objects = nil
		for _, name := range c.unappliedFiles(b) {
			found, err := c.ObjectsIn([]string{name})
			found = slices.DeleteFunc(found, isAnotherTools)
			paths := []string{provider.Literal(name)}
			if err != nil {
				parts = append(parts, target.Gap{App: app, Reason: "it is not YAML, and no app deploys it", Paths: paths})
			}
			if err != nil || len(found) > 0 {
				objects, whole.Paths = append(objects, found...), append(whole.Paths, paths...)
			}
		}
	}
	for _, built := range objects {
		gap := provider.ObjectGap(app, built.Node)
		gap.Reason = built.ID().String() + " itself changes, and no app in the repository deploys it"
		if kind := built.ID().Kind; c.isUsed(built.Node) || kind == kindRelease {
			gap.Declared, gap.OnlyEdits = provider.Without(gap.Declared, shownFields(kind)...), true
			parts = append(parts, encryptedInput(app, built))
		}
		parts = append(parts, gap)
	}
	for i := range parts {
		parts[i].BesideTool = "flux"
	}
	if whole.Parts = func(context.Context) []target.Gap { return parts }; len(parts) > 0 {
		c.Leave(whole)
	}
}

// leaveSources covers the fields of a source that change what its artifact holds, and that are not followed.
func (c *cluster) leaveSources() {
	for _, key := range lists.Keys(c.objects) {
		for _, o := range c.objects[key] {
			gap := target.Gap{App: path.Join(c.entry.name, o.kind(), nameOf(o.Node)), HidesApps: true, OnlyEdits: true}
			switch o.kind() {
			case kindOCI:
				gap.Reason = "its OCIRepository picks another layer"
				gap.Declared = provider.Only(o.Find("spec"), "layerSelector")
			case kindGit:
				gap.Reason = "the include of a GitRepository is not followed"
				gap.Declared, gap.Paths = c.included(o)
			default:
				continue
			}
			c.Leave(gap)
		}
	}
}

// included returns what a GitRepository says of those that it includes, and their folders in this repository.
func (c *cluster) included(o *object) (declared *values.Node, paths []string) {
	declared = &values.Node{Kind: values.List, Origin: o.Origin}
	for _, include := range o.ItemsAt("spec", "include") {
		ref := values.FromPlain(map[string]any{"kind": kindGit, "name": include.TextAt("repository", "name")}, o.Origin)
		if from := c.source(o, ref); from != nil {
			include = include.WithField("source", provider.Only(from.Find("spec"), "url", "ref", "ignore"))
		}
		declared.Items = append(declared.Items, include)
		if dir, isHere := c.locate(o, ref, include.TextAt("fromPath")); isHere {
			paths = append(paths, provider.Literal(dir))
		}
	}
	return declared, paths
}

// isAnotherTools spots the declaration of an app that another provider finds.
func isAnotherTools(o kustomize.Object) bool {
	kind := provider.KindOf(o.Node)
	return kind.Group == "argoproj.io" && strings.HasPrefix(kind.Name, "Application") || kind.Group == "kustz"
}

// unappliedFiles lists the entry's loose files that no Kustomization builds. Where there is no Kustomization at all,
// a file is Flux's only if it lies beside one of Flux's objects, or feeds a release.
func (c *cluster) unappliedFiles(loose *build) []string {
	dirs, feeds := map[string]bool{}, map[string]bool{}
	for _, o := range loose.result.Objects {
		name := o.Origin.Source
		dirs[path.Dir(name)] = dirs[path.Dir(name)] || strings.Contains(o.TextAt("apiVersion"), "fluxcd.")
		feeds[name] = feeds[name] || c.isUsed(o.Node)
	}
	return slices.DeleteFunc(c.entry.looseFiles(), func(name string) bool {
		isBuilt := slices.ContainsFunc(c.builds, func(b *build) bool {
			return b.of != nil && slices.Contains(b.result.Files, name)
		})
		return name == "-" || isBuilt || !c.entry.parts[0].isHead() && !dirs[path.Dir(name)] && !feeds[name]
	})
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

// leaveUnreachedSets covers the ResourceSets that no cluster leads to, and that somebody may apply by hand.
func (r *repository) leaveUnreachedSets(ctx context.Context, reached map[string]bool) {
	if r.Gaps == nil {
		return
	}
	sets, _ := r.Documents(ctx, setKind()) // builds report them
	for _, set := range sets {
		if !reached[set.Origin.Source] {
			r.Leave(setGap(set, nil))
		}
	}
}

// pathLine matches where a resourcesTemplate names a folder.
var pathLine = regexp.MustCompile(`(?m)^\s*(?:path|chart): *["']?([^"'\n]+)`)

// pathUpwards matches what may be a component there, outside the folder that it is added to.
var pathUpwards = regexp.MustCompile(`\.\./[\w*./-]+`)

// setGap stands for all that a ResourceSet makes, with the folders that its templates name.
func setGap(set *values.Node, providers []*object) target.Gap {
	gap := target.Gap{App: nameOf(set), HidesApps: true, Reason: "a ResourceSet is not expanded", Declared: set}
	for _, o := range providers {
		gap.Declared = gap.Declared.WithField("provider "+o.name(), o.Node)
	}
	dirs := provider.TextsUnder(set.Find("spec"), "path", "chart")
	components := provider.TextsUnder(set.Find("spec"), "components")
	for _, text := range provider.TextsUnder(set.Find("spec"), "resourcesTemplate") {
		for _, match := range pathLine.FindAllStringSubmatch(text, -1) {
			dirs = append(dirs, strings.TrimSpace(match[1]))
		}
		components = append(components, pathUpwards.FindAllString(provider.GlobOf(text), -1)...)
	}
	for _, dir := range slices.Clone(dirs) {
		dirs = append(dirs, lists.Map(components, func(component string) string { return path.Join(dir, component) })...)
	}
	gap.Paths = lists.Map(dirs, func(dir string) string { return inSource(provider.GlobOf(dir)) })
	return gap
}
