package flux

import (
	"context"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// bootstrapName is what flux bootstrap calls the namespace, the source and the Kustomization that it makes.
const bootstrapName = "flux-system"

// part is a kustomization that no other names, or a file that none names.
type part struct {
	dir string
	// files start with its own.
	files                 []string
	isFolder, isComponent bool
	// isNamed says that From names it, or its folder.
	isNamed bool
	// kustomizations are the Flux Kustomizations in its files, as they are written.
	kustomizations []*values.Node
}

// entry is what somebody applies to start a cluster. Flux does the rest.
type entry struct {
	dir, name string
	parts     []*part
}

func (r *repository) parts(ctx context.Context) ([]*part, diag.List) {
	files, _ := r.Files() // package discover reports a path that cannot be read
	var parts []*part
	var outside []string
	owners := map[string][]*part{}
	for _, root := range r.builder.Roots(files) {
		p := &part{dir: root.Dir, files: root.Files, isFolder: true, isComponent: root.IsComponent}
		parts = append(parts, p)
		for _, name := range root.Files {
			owners[name] = append(owners[name], p)
			if !r.Covers(name) || r.Exclude.Covers(name) {
				outside = append(outside, name)
			}
		}
	}
	for _, name := range files {
		if owners[name] == nil && (isYAML(name) || r.isNamed(name)) {
			owners[name] = []*part{{dir: path.Dir(name), files: []string{name}}}
			parts = append(parts, owners[name][0])
		}
	}
	for _, p := range parts {
		p.isNamed = r.isNamed(p.files[0]) || r.isNamed(p.dir)
	}
	starts, problems := r.SearchDocuments(ctx, slices.Concat(r.From, outside), startKinds()...)
	for _, start := range starts {
		if k := asKustomization(start); k != nil {
			for _, p := range owners[start.Origin.Source] {
				p.kustomizations = append(p.kustomizations, k)
			}
		}
	}
	return parts, problems
}

func (r *repository) isNamed(name string) bool {
	return name == provider.Stdin || slices.Contains(r.From, name)
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// asKustomization returns a Kustomization, or the one that the Flux operator makes of a FluxInstance, or nil.
func asKustomization(node *values.Node) *values.Node {
	if node.TextAt("kind") == kindKustomization {
		return node
	}
	sync := node.Find("spec", "sync")
	if node.TextAt("kind") != kindInstance || sync.Find("path") == nil {
		return nil
	}
	return values.FromPlain(map[string]any{
		"kind":     kindKustomization,
		"metadata": map[string]any{"name": bootstrapName, "namespace": node.TextAt("metadata", "namespace")},
		"spec": map[string]any{
			"path":      sync.TextAt("path"),
			"sourceRef": map[string]any{"kind": sync.TextAt("kind"), "name": bootstrapName},
		},
	}, sync.Origin)
}

// inSource returns a path within a source. As in Flux, it cannot climb above the source's top.
func inSource(name string) string {
	if name = strings.TrimPrefix(path.Join("/", name), "/"); name == "" {
		return "."
	}
	return name
}

// covered returns the folder that a Kustomization builds, if that is likely to be one of this repository.
func covered(k *values.Node) (string, bool) {
	dir := inSource(k.TextAt("spec", "path"))
	isBootstrap := k.TextAt("spec", "sourceRef", "name") == bootstrapName && k.Find("spec", "path") != nil
	return dir, dir != "." || isBootstrap
}

// covers reports whether one of the part's Kustomizations builds the folder of another part, or one above it.
func (p *part) covers(other *part) bool {
	return other.files[0] != provider.Stdin && slices.ContainsFunc(p.kustomizations, func(k *values.Node) bool {
		dir, ok := covered(k)
		return ok && workspace.Contains(dir, other.dir)
	})
}

// leads reports whether it is for this part to say if the other one is deployed.
func (p *part) leads(other *part) bool {
	switch {
	case p == other:
		return false
	case p.covers(other):
		return !other.covers(p) || p.covers(p) && !other.covers(other)
	}
	return p.isFolder && p.dir != "." && !other.isFolder && workspace.Contains(p.dir, other.dir) && !other.covers(p)
}

// clusterEntries finds the Kustomizations that no other leads to, and groups those that are applied together.
func clusterEntries(parts []*part) (entries []*entry) {
	heads := lists.Filter(parts, (*part).isHead)
	free := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool {
		return p.isComponent || slices.ContainsFunc(heads, func(head *part) bool { return head.leads(p) })
	})
	slices.SortStableFunc(free, func(a, b *part) int { return len(a.dir) - len(b.dir) })
	for _, p := range slices.Concat(lists.Partition(free, (*part).isHead)) {
		if e := lists.Find(entries, func(e *entry) bool { return e.takes(p) }); e != nil {
			e.parts = append(e.parts, p)
		} else if p.isHead() {
			entries = append(entries, &entry{dir: p.dir, parts: []*part{p}})
		}
	}
	if len(entries) == 0 && len(heads) > 0 { // they lead to each other in a circle
		entries = []*entry{{dir: heads[0].dir, parts: heads[:1]}}
	}
	return withoutStrays(entries)
}

// isHead reports whether the part holds a whole Kustomization, and not just a patch for one.
func (p *part) isHead() bool {
	return !p.isComponent && slices.ContainsFunc(p.kustomizations, func(k *values.Node) bool {
		return k.Find("spec", "sourceRef") != nil
	})
}

// withoutStrays drops the overlays that no cluster uses. Where a repository holds clusters that Flux has
// bootstrapped, the others are beside them, and not among the apps.
func withoutStrays(entries []*entry) []*entry {
	top := func(e *entry) string {
		name, _, _ := strings.Cut(e.dir, "/")
		return name
	}
	bootstrapped := lists.Set(lists.Filter(entries, func(e *entry) bool { return e.parts[0].covers(e.parts[0]) }), top)
	return slices.DeleteFunc(entries, func(e *entry) bool {
		return len(bootstrapped) > 0 && !bootstrapped[top(e)] && !e.parts[0].isNamed
	})
}

// takes reports whether Flux would come upon a part as it scans the entry's folder.
func (e *entry) takes(p *part) bool {
	first := e.parts[0]
	if first.isFolder || first.covers(first) || p.covers(p) || !workspace.Contains(e.dir, p.dir) {
		return false
	}
	if e.dir == "." && p.dir != "." {
		return false
	}
	// One cluster cannot hold a name twice.
	taken := lists.Set(lists.FlatMap(e.parts, func(own *part) []*values.Node { return own.kustomizations }), nameOf)
	return !slices.ContainsFunc(p.kustomizations, func(k *values.Node) bool { return taken[nameOf(k)] })
}

// releaseEntries is for a place without Flux Kustomizations: each overlay stands alone, and the loose files together.
func (r *repository) releaseEntries(ctx context.Context, parts []*part) (entries []*entry) {
	loose := &entry{dir: "."}
	for _, p := range parts {
		switch {
		case !p.isFolder:
			loose.parts = append(loose.parts, p)
		case !p.isComponent && r.holdReleases(ctx, p.files):
			entries = append(entries, &entry{dir: p.dir, parts: []*part{p}})
		}
	}
	if r.holdReleases(ctx, loose.looseFiles()) {
		entries = append(entries, loose)
	}
	return entries
}

func (r *repository) holdReleases(ctx context.Context, files []string) bool {
	for batch := range slices.Chunk(files, 16) {
		if releases, broken := r.DocumentsIn(ctx, batch, releaseKind(), setKind()); len(releases)+len(broken) > 0 {
			return true
		}
	}
	return false
}

// looseFiles lists the files that no kustomization names, as From spells them.
func (e *entry) looseFiles() (files []string) {
	for _, p := range e.parts {
		if p.files[0] == provider.Stdin {
			files = append(files, "-")
		} else if !p.isFolder {
			files = append(files, p.files[0])
		}
	}
	return files
}

// nameEntries calls each cluster by its path below a folder named clusters, or else after its own folder.
// Two that would have the same name keep their whole paths.
func nameEntries(entries []*entry) {
	count := map[string]int{}
	for _, e := range entries {
		dir := strings.TrimSuffix(e.dir, "/"+bootstrapName)
		e.name = path.Base(dir)
		if _, below, found := strings.Cut("/"+dir, "/clusters/"); found {
			e.name = below
		}
		count[e.name]++
	}
	for _, e := range entries {
		if count[e.name] > 1 {
			e.name = e.dir
		}
	}
}
