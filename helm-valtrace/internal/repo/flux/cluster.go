package flux

import (
	"context"
	"path"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// The limits on one cluster's tree. A Kustomization that makes others under ever new names meets them.
const (
	maxKustomizations = 5000
	maxDepth          = 50
)

// cluster is everything that Flux would apply from one entry.
type cluster struct {
	*repository
	entry  *entry
	builds []*build
	// objects have been substituted, and unapplied have only been built.
	objects, unapplied index
	// artifacts are the ArtifactGenerators, by the names of the artifacts that they make.
	artifacts map[string]*object
	// own knows this repository's URLs, and ownSources are the sources that the cluster was started from.
	own         provider.Repository
	ownSources  []string
	controllers controllers
	deployments workers.Memo[*build, *deploy.App]

	// blocked says why a Kustomization or a release will not be ready, by its keyOf.
	blocked map[string]deploy.Reason

	followed map[string]bool
	// used holds the objects that are followed, as sources, values, variables or Kustomizations.
	used sync.Map
	// reported holds the places of the findings that its releases have.
	reported map[diag.Origin]bool
	// pending builds have not run, and waiting ones are not applied.
	pending, waiting []*build
}

// build is the work of one Kustomization or ResourceSet, or the applying of a part of the entry.
type build struct {
	// of is the Kustomization or the ResourceSet. It is nil for the entry.
	of    *object
	depth int
	// remote names the other cluster that a kubeConfig sends its objects to.
	remote    string
	request   kustomize.Request
	result    kustomize.Result
	err       error
	variables *variables
	releases  []*object
	// leftOut are the files on its way that its source ignores, and rules the lines that decide on such files.
	leftOut []string
	rules   map[string]diag.Origin
	// providers are the objects from which a ResourceSet takes inputs or copies data.
	providers []*object
	// inherited come from the substitutions in the Kustomizations above.
	inherited remarks
	// pins are those of its source, and of the builds above.
	pins []target.Pin
	// skipped says why it is not followed.
	skipped *diag.Finding
}

func (r *repository) load(ctx context.Context, e *entry) *cluster {
	c := &cluster{
		repository: r, entry: e,
		objects: index{}, unapplied: index{},
		artifacts:  map[string]*object{},
		own:        provider.Repository{URLs: slices.Clone(r.Repository.URLs)},
		ownSources: []string{bootstrapName},
		followed:   map[string]bool{},
	}
	c.start(ctx)
	for len(c.pending)+len(c.waiting) > 0 && ctx.Err() == nil {
		c.advance(ctx)
	}
	return c
}

func (c *cluster) start(ctx context.Context) {
	c.builds = []*build{c.readLoose(ctx)}
	for _, p := range c.entry.parts {
		if p.isFolder {
			b := &build{request: kustomize.Request{Dir: p.dir, Origin: diag.InFile(p.files[0]), Unrestricted: true}}
			b.result, b.err = c.builder.Build(ctx, b.request)
			c.builds = append(c.builds, b)
		}
	}
	for _, b := range slices.Clone(c.builds) {
		if len(c.Vars) > 0 && len(c.entry.parts[0].kustomizations) == 0 {
			b.variables = c.givenVariables()
		}
		c.apply(ctx, b)
	}
	// A Kustomization that builds the entry's own folder makes the rest again, with its patches and variables.
	i := slices.IndexFunc(c.pending, func(b *build) bool {
		dir, ok := covered(b.of.Node)
		return ok && workspace.Contains(dir, c.entry.dir) && c.entry.parts[0].files[0] != provider.Stdin
	})
	if i < 0 {
		c.learnOwnSource(c.builds[0], bootstrapName)
		return
	}
	bootstrap := c.pending[i]
	c.learnOwnSource(bootstrap, bootstrap.of.TextAt("spec", "sourceRef", "name"))
	c.builds, c.pending, c.followed = nil, nil, map[string]bool{}
	c.follow(bootstrap.of)
}

func (c *cluster) learnOwnSource(b *build, name string) {
	c.ownSources = append(c.ownSources, name)
	if source := c.objects.find(&object{build: b}, kindGit, "", name); source != nil {
		c.own.URLs = append(c.own.URLs, source.TextAt("spec", "url"))
	}
}

func (c *cluster) readLoose(ctx context.Context) *build {
	b := &build{}
	documents, problems := c.DocumentsIn(ctx, c.entry.looseFiles(), allKinds()...)
	b.result.Files, b.result.Problems = c.entry.looseFiles(), problems
	for _, document := range documents {
		// Flux reads YAML 1.2, to which yes is text. Piped objects have been through that already.
		if name := document.Origin.Source; name != provider.Stdin {
			declared, _ := c.builder.Declared(name) // with a broken document in the file, the first reading stands
			i := slices.IndexFunc(declared, func(d *values.Node) bool { return d.Origin == document.Origin })
			if i >= 0 {
				document = declared[i]
			}
		}
		if document.TextAt("kind") != kindRelease || isWholeRelease(document) {
			object := kustomize.Object{Node: document, DeclaredName: document.TextAt("metadata", "name")}
			b.result.Objects = append(b.result.Objects, object)
		}
	}
	return b
}

// isWholeRelease tells a HelmRelease from a patch for one.
func isWholeRelease(node *values.Node) bool {
	return node.Find("spec", "chartRef", "name") != nil || node.Find("spec", "chart", "spec", "chart") != nil
}

// advance takes the steps that have all that they need. A source or a variable may come from any other
// Kustomization, so one is taken to be missing only when nothing else is left to do.
func (c *cluster) advance(ctx context.Context) {
	ready, blocked := lists.Partition(c.pending, c.hasSource)
	complete, incomplete := lists.Partition(c.waiting, c.hasVariables)
	switch parent := slices.IndexFunc(incomplete, (*build).hasChildren); {
	case len(ready)+len(complete) > 0:
	case parent >= 0:
		complete = []*build{incomplete[parent]}
		incomplete = slices.Delete(incomplete, parent, parent+1)
	case slices.ContainsFunc(blocked, (*build).isSet):
		ready, blocked = lists.Partition(blocked, (*build).isSet)
	case len(blocked) > 0:
		ready, blocked = blocked, nil
	default:
		complete, incomplete = incomplete, nil
	}
	c.pending, c.waiting = blocked, slices.Concat(incomplete, ready)
	for _, b := range complete {
		b.variables = c.variablesOf(b)
		c.copyData(b)
		c.apply(ctx, b)
	}
	_ = workers.Each(ctx, ready, func(_ int, b *build) { c.run(ctx, b) }) // load stops if it is cancelled
	for _, b := range ready {
		for _, built := range b.followedObjects() {
			c.unapplied.add(&object{Object: built, written: built.Node, build: b})
		}
	}
}

func (b *build) hasChildren() bool {
	return slices.ContainsFunc(b.result.Objects, func(o kustomize.Object) bool {
		kind := o.TextAt("kind")
		return asKustomization(o.Node) != nil || kind == kindSet || kind == kindProvider
	})
}

// followedObjects are those that bear on another app. The others are substituted only when somebody asks for them.
func (b *build) followedObjects() []kustomize.Object {
	kinds := allKinds()
	isFollowed := func(o kustomize.Object) bool { return slices.Contains(kinds, provider.KindOf(o.Node)) }
	return lists.Filter(b.result.Objects, isFollowed)
}

// applied takes an object through the steps that follow kustomize.
func (b *build) applied(built kustomize.Object) *object {
	o := &object{Object: built, written: built.Node, build: b}
	if b.request.Overlay != nil {
		o.written = built.WithUses(b.request.Overlay.AllUses())
	}
	o.Node, o.err = b.variables.substitute(o.written)
	if b.of == nil {
		return o
	}
	for _, field := range []string{"labels", "annotations"} {
		if common := b.of.Find("spec", "commonMetadata", field); common != nil {
			for name, value := range common.Fields {
				o.Node = o.WithField("metadata", withMark(o.Find("metadata"), field, name, value))
			}
		}
	}
	return o
}

// withMark sets a label or an annotation, and leaves the metadata its own line.
func withMark(metadata *values.Node, field, name string, value *values.Node) *values.Node {
	return metadata.WithField(field, metadata.Find(field).With(values.Path{name}, value))
}

// inherit takes on what has happened to an object that the build is made from.
func (b *build) inherit(o *object) {
	b.inherited.add(o.build.inherited)
	b.inherited.add(o.build.variables.review(o.written, o.Node))
}

// apply puts a build's objects into the cluster.
func (c *cluster) apply(ctx context.Context, b *build) {
	if b.result.Postponed != nil && b.of != nil {
		b.result.Postponed.DependsOn(b.settings().Plain())
	}
	followed := b.followedObjects()
	objects := make([]*object, len(followed))
	err := workers.Each(ctx, followed, func(i int, built kustomize.Object) {
		objects[i] = &object{Object: built, written: built.Node, build: b}
		if objects[i].kind() != kindDeployment {
			objects[i] = b.applied(built)
		}
	})
	if err != nil {
		return
	}
	for _, o := range objects {
		c.objects.add(o)
		c.controllers.learn(o)
		switch o.kind() {
		case kindRelease:
			b.releases = append(b.releases, o)
		case kindKustomization, kindInstance, kindSet:
			c.follow(o)
		case kindArtifacts:
			for _, artifact := range o.ItemsAt("spec", "artifacts") {
				c.artifacts[artifact.TextAt("name")] = o
			}
		}
	}
}

// follow queues a Kustomization or a ResourceSet, once.
func (c *cluster) follow(o *object) {
	k := *o
	if o.kind() != kindSet {
		k.Node = asKustomization(o.Node)
	}
	if k.Node == nil {
		return
	}
	key := keyOf(&k)
	if c.followed[key] || len(c.builds) > maxKustomizations {
		return
	}
	c.followed[key] = true
	b := &build{of: &k, depth: o.build.depth + 1, err: o.err, pins: o.build.pins}
	b.remote = path.Join(o.build.remote,
		k.TextAt("spec", "kubeConfig", "secretRef", "name"), k.TextAt("spec", "kubeConfig", "configMapRef", "name"))
	b.inherit(o)
	if b.depth > maxDepth || len(c.builds) == maxKustomizations {
		b.err = diag.Errorf(k.Origin, "the tree is over the limit of %d Kustomizations, or of %d levels",
			maxKustomizations, maxDepth).
			Under("limit", "").
			Fix("look for a Kustomization that builds its own folder under a new name")
	}
	c.builds = append(c.builds, b)
	if b.err == nil {
		c.pending = append(c.pending, b)
	}
}

// reaches reports whether one of the cluster's Kustomizations builds another entry.
func (c *cluster) reaches(other *entry) bool {
	return slices.ContainsFunc(c.builds, func(b *build) bool {
		return b.of != nil && b.reads(other.parts[0].files[0])
	})
}
