package argocd

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/argocd/sourcemap"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// The limits on one run.
const (
	maxApplications = 10_000
	maxGenerations  = 10
)

// finder is one run. An origin may lie in a template's output until it has passed through places.
type finder struct {
	in           *provider.Input
	places       *sourcemap.Map
	outputs      *provider.Generated
	kustomize    *kustomize.Builder
	installation installation
	expander     *appset.Expander
	preparation  sync.Once
	chartsByName func() map[string][]string
	sourceShape  func() shape

	builds workers.Memo[string, build]
	// built holds the folders that were built for an Application, or as a root.
	built sync.Map
	// generating says for a chart's folder whether it makes Applications.
	generating workers.Memo[string, bool]
	// rendered holds those of them that a release uses.
	rendered sync.Map
	// generated counts the Applications of all ApplicationSets, so that few past the limit are kept.
	generated atomic.Int64
	// seen holds what has been visited. An object is parsed or built once, so its address identifies it.
	seen    map[*values.Node]bool
	visited []declaration
	// deployed holds those of them that an app deploys.
	deployed sync.Map
	// parents holds the Application that deploys each, or the set that makes it.
	parents map[*values.Node]*values.Node
	pinned  pinnedFolders
}

// declaration is an Application or an ApplicationSet, and the way that led to it.
type declaration struct {
	object   *values.Node
	findings diag.List
	// secrets went into its text from the parameters of an ApplicationSet.
	secrets []string
	// ancestors names the Applications that deploy it, the outermost first.
	ancestors []string
	// prefix starts the ID of what was generated from a source that often serves several environments.
	prefix string
	// ownID, if set, takes the place of the prefix and the name, for one that takes over a release.
	ownID string
	// isMade says that a chart or an ApplicationSet has made it. parent is that chart's app, and set that set's name.
	isMade      bool
	parent, set string
	notes       []string
	// inputs are the list elements, files and clusters from which a set has made it.
	inputs []*values.Node
	// maker is that set.
	maker *values.Node
	// root is the object that stands alone at the start of the way, and pins are those on the way.
	root *values.Node
	pins []target.Pin
}

// outcome is what some declarations hold.
type outcome struct {
	targets  []target.Target
	children []declaration
	problems diag.List
	// owners holds the declaration of each target, in the outcome of a whole run.
	owners []*declaration
}

func find(ctx context.Context, in *provider.Input) ([]target.Target, diag.List) {
	outputs := cmp.Or(in.Generated, &provider.Generated{})
	f := &finder{
		outputs:      outputs,
		in:           in,
		places:       sourcemap.New(in.Workspace.Files, &outputs.Outputs),
		kustomize:    in.Kustomize(),
		chartsByName: sync.OnceValue(func() map[string][]string { return indexCharts(in) }),
		sourceShape:  sync.OnceValue(sourceShape),
		seen:         map[*values.Node]bool{},
		parents:      map[*values.Node]*values.Node{},
	}
	alone, kustomizations, problems := f.roots(ctx)
	generated, more := f.generatedByPlainReleases(ctx)
	all := outcome{problems: append(problems, more...)}
	f.descend(ctx, append(alone, generated...), &all)
	for _, dir := range kustomizations {
		// An Application that has built the folder knows best how it is built.
		if _, done := f.built.Load(dir); !done {
			b := f.build(ctx, dir, nil)
			all.problems = append(all.problems, b.problems...)
			f.descend(ctx, b.declarations(dir, ""), &all)
		}
	}
	f.guessRoots(ctx, &all)
	f.visited = slices.DeleteFunc(f.visited, func(d declaration) bool { return f.isBehindPin(d.root) })
	var targets []target.Target
	// Package discover reports a cancelled context.
	_ = workers.All(ctx, func() { f.leaveUndeployed(f.visited) }, func() {
		declared := f.tree()
		all.problems = append(all.problems, declared.checkProjects(ctx)...)
		targets = declared.deployed(ctx, all)
	})
	return targets, f.places.ResolveFindings(append(all.problems, f.unrendered()...))
}

// prepare is put off until there is an Application, because most repositories have none.
func (f *finder) prepare(ctx context.Context) {
	f.preparation.Do(func() {
		f.installation = findInstallation(ctx, f.in)
		f.expander = appset.New(f.in, f.places, appset.Controller{
			NewGlobbing: f.installation.newGlobbing, FillsValuesEarly: f.installation.isBefore34,
		})
	})
}

// descend visits one generation after another, each in parallel.
func (f *finder) descend(ctx context.Context, generation []declaration, all *outcome) {
	if len(generation) > 0 {
		f.prepare(ctx)
	}
	for len(generation) > 0 && len(f.seen) <= maxApplications {
		generation = slices.DeleteFunc(generation, func(d declaration) bool {
			again := f.seen[d.object]
			f.seen[d.object] = true
			return again
		})
		if len(f.seen) > maxApplications {
			at := generation[len(generation)-1].object.Origin
			all.problems.Add(diag.Errorf(at, "there are more than the limit of %d Applications", maxApplications).
				Under("limit", "").
				Fix("choose a part of the repository with --from"))
			return
		}
		for i, d := range generation {
			generation[i].root = cmp.Or(d.root, d.object)
		}
		f.visited = append(f.visited, generation...)
		outcomes := make([]outcome, len(generation))
		// Package discover reports a cancelled context.
		_ = workers.Each(ctx, generation, func(i int, d declaration) { outcomes[i] = f.visit(ctx, d) })
		visited := generation
		generation = nil
		for i, o := range outcomes {
			for _, child := range o.children {
				f.noteParent(child.object, visited[i].object)
			}
			all.owners = append(all.owners, slices.Repeat([]*declaration{&visited[i]}, len(o.targets))...)
			all.targets = append(all.targets, o.targets...)
			all.problems = append(all.problems, o.problems...)
			generation = append(generation, o.children...)
		}
	}
}

func (f *finder) visit(ctx context.Context, d declaration) (o outcome) {
	fault := workers.Recover(func() error {
		if provider.KindOf(d.object) == setKind {
			o = f.expand(ctx, d)
		} else {
			o = f.application(ctx, d)
		}
		return nil
	})
	for _, finding := range diag.From(fault) {
		finding.Origin = d.object.Origin
		o.problems.Add(finding)
	}
	return o
}

func (f *finder) expand(ctx context.Context, set declaration) outcome {
	apps, problems := f.expander.Expand(ctx, set.object)
	f.leaveUnexpanded(set, len(apps), problems)
	o := outcome{problems: problems}
	for _, app := range apps {
		if f.generated.Add(1) > maxApplications+1 {
			break // descend reports it
		}
		child := set
		child.isMade, child.set = true, set.object.TextAt("metadata", "name")
		child.object, child.findings, child.secrets = app.Object, app.Findings, app.Secrets
		child.inputs, child.maker, child.pins = app.Inputs, set.object, slices.Concat(set.pins, app.Pins)
		o.children = append(o.children, child)
	}
	return o
}
