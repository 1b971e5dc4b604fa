package argocd

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// tree is the declarations of a run, each with the one that deploys or makes it.
type tree struct {
	*finder
	declarations map[*values.Node]declaration
	// homes tells the installations of Argo CD apart, by the declarations at the top. It is nil if there is only one.
	homes map[*values.Node]string
	apps  map[*values.Node]*deploy.App
	// blocked holds the Applications that will not be synced.
	blocked map[*values.Node]deploy.Reason
}

func (f *finder) tree() *tree {
	t := &tree{finder: f, declarations: map[*values.Node]declaration{}, apps: map[*values.Node]*deploy.App{}}
	names := map[[2]string]bool{}
	for _, d := range f.visited {
		t.declarations[d.object], names[[2]string{kindOf(d.object), nameOf(d.object)}] = d, true
	}
	// One installation cannot hold a name twice. Where the repository does, it serves several.
	if len(names) < len(f.visited) && !t.settle(path.Dir) {
		t.settle(path.Clean)
	}
	return t
}

// settle fills homes from the files at the top, and reports whether no installation then holds a name twice.
func (t *tree) settle(homeOf func(file string) string) bool {
	t.homes = map[*values.Node]string{}
	tops, isUnique := map[[3]string]*values.Node{}, true
	for _, d := range t.visited {
		top := t.topOf(d.object)
		t.homes[top] = cmp.Or(t.declarations[top].prefix, homeOf(t.placeOf(top).Source))
		name := [3]string{t.homes[top], kindOf(d.object), nameOf(d.object)}
		isUnique = isUnique && cmp.Or(tops[name], top) == top
		tops[name] = top
	}
	return isUnique
}

// deployed returns the targets that count, each with the way in which it is deployed.
func (t *tree) deployed(ctx context.Context, all outcome) (targets []target.Target) {
	counts := map[*declaration]int{}
	for i, one := range all.targets {
		owner := all.owners[i]
		if t.isBehindPin(owner.root) {
			continue
		}
		if owner.object != nil { // a root chart may have no Application
			counts[owner]++
			one.Deploy = t.deployment(ctx, owner.object)
			one.Deploy.Sync.IsWhole = counts[owner] == 1
		}
		targets = append(targets, one)
	}
	return targets
}

func nameOf(object *values.Node) string { return object.TextAt("metadata", "name") }

func (f *finder) topOf(object *values.Node) *values.Node {
	for f.parents[object] != nil {
		object = f.parents[object]
	}
	return object
}

// noteParent keeps the first one, and none that would close a circle, as where an app deploys itself.
func (f *finder) noteParent(child, parent *values.Node) {
	if f.parents[child] == nil && f.topOf(parent) != child {
		f.parents[child] = parent
	}
}

// kindOf allows for a set's template, which names none.
func kindOf(object *values.Node) string { return cmp.Or(object.TextAt("kind"), applicationKind.Name) }

// placeOf is the line of the last of some keys that an object has.
func (f *finder) placeOf(object *values.Node, keys ...string) diag.Origin {
	for _, key := range keys {
		object = cmp.Or(object.Find(key), &values.Node{Origin: object.Origin})
	}
	return f.places.Resolve(object.Origin)
}

func (t *tree) reason(object *values.Node, text string, keys ...string) deploy.Reason {
	return deploy.Reason{Text: kindOf(object) + "/" + nameOf(object) + " " + text, Origin: t.placeOf(object, keys...)}
}

// deployment says how an Application's objects, or an ApplicationSet's Applications, reach their cluster.
func (t *tree) deployment(ctx context.Context, object *values.Node) *deploy.App {
	if app := t.apps[object]; app != nil {
		return app
	}
	app := &deploy.App{Object: object.Tree(), Origin: t.placeOf(object, "metadata", "name")}
	app.Home, app.Blocked = path.Join(string(deploy.ArgoCD), t.homes[object]), t.blocked[object]
	if parent := t.parents[object]; parent != nil {
		if app.Parent = t.deployment(ctx, parent); t.homes != nil {
			app.Home = app.Parent.Where()
		}
	}
	app.Object["apiVersion"], app.Object["kind"] = group+"/v1alpha1", kindOf(object)
	if metadata := app.Object.Map("metadata"); metadata != nil {
		metadata["namespace"] = t.namespaceOf(object)
	}
	if kindOf(object) == setKind.Name {
		t.asSet(app, object)
	} else {
		t.asApplication(app, object)
		app.Cluster = t.expander.ClusterOf(ctx, object.Find("spec", "destination"))
	}
	t.apps[object] = app
	return app
}

// namespaceOf is where a declaration lies. Without a word on that, it is in Argo CD's usual one.
func (t *tree) namespaceOf(object *values.Node) string {
	own, parent := object.TextAt("metadata", "namespace"), t.parents[object]
	if own != "" || parent == nil {
		return cmp.Or(own, "argocd")
	}
	return cmp.Or(parent.TextAt("spec", "destination", "namespace"), t.namespaceOf(parent))
}

// asSet follows DefaultPolicy in applicationset/utils. Kubernetes deletes the Applications of a set that goes.
func (t *tree) asSet(app *deploy.App, set *values.Node) {
	app.Tool, app.Namespace = deploy.ApplicationSet, app.Object.ID().Namespace
	policy := cmp.Or(set.TextAt("spec", "syncPolicy", "applicationsSync"), t.installation.setPolicy)
	if !t.installation.allowsOwnPolicy {
		policy = cmp.Or(t.installation.setPolicy, policy)
	}
	why := t.reason(set, "has the policy "+policy, "spec", "syncPolicy", "applicationsSync")
	if policy == "create-only" || policy == "create-update" {
		app.NoPrune = why
	}
	if policy == "create-only" || policy == "create-delete" {
		app.Sync.NoUpdate = why
	}
}

func (t *tree) asApplication(app *deploy.App, object *values.Node) {
	spec := object.Find("spec")
	app.Tool, app.Namespace = deploy.ArgoCD, spec.TextAt("destination", "namespace")
	app.NamespaceAt, app.ClusterAt = t.placeOf(spec, "destination", "namespace"), t.placeOf(spec, "destination", "name")
	if spec.Find("destination", "server") != nil {
		app.ClusterAt = t.placeOf(spec, "destination", "server")
	}
	app.Orphans, app.HowToOrphan = t.orphans(object)
	app.Ignores = t.ignores(spec)
	automated := spec.Find("syncPolicy", "automated")
	app.Sync = deploy.Sync{
		Options: spec.TextsAt("syncPolicy", "syncOptions"), OptionsAt: t.placeOf(spec, "syncPolicy", "syncOptions"),
		AllowsEmpty:   isTrue(automated.Find("allowEmpty")),
		IsManual:      automated == nil || automated.Kind != values.Map || isFalse(automated.Find("enabled")),
		TracksByLabel: t.installation.tracksByLabel,
	}
	if t.installation.isBefore34 { // which brought these two options to the whole Application
		app.Sync.Options = lists.Filter(app.Sync.Options, func(option string) bool {
			return !strings.HasPrefix(option, "Prune=") && !strings.HasPrefix(option, "Delete=")
		})
	}
	switch {
	case app.Sync.IsManual: // whoever syncs it may prune
		app.Suspended = t.reason(object, "has no automated sync", "spec", "syncPolicy", "automated")
	case !isTrue(automated.Find("prune")):
		app.NoPrune = t.reason(object, "does not prune by itself", "spec", "syncPolicy", "automated", "prune")
	}
}

func isFalse(node *values.Node) bool { return node != nil && node.Value == false }

// orphans follows finalizeApplicationDeletion in the controller, and RenderTemplateParams in applicationset/utils.
func (t *tree) orphans(object *values.Node) (why deploy.Reason, howTo string) {
	finalizers, set := object.TextsAt("metadata", "finalizers"), t.declarations[object].maker
	deletes := func(name string) bool {
		return slices.Contains([]string{"", "/background", "/foreground"}, strings.TrimPrefix(name, resourcesFinalizer))
	}
	preserve := []string{"spec", "syncPolicy", "preserveResourcesOnDeletion"}
	switch {
	case slices.ContainsFunc(finalizers, deletes):
		return why, "the removal of the finalizer"
	case set == nil || len(finalizers) > 0:
		return t.reason(object, "has no resources finalizer", "metadata", "finalizers"), ""
	case isTrue(set.Find(preserve...)):
		return t.reason(set, "has preserveResourcesOnDeletion", preserve...), ""
	}
	return why, "preserveResourcesOnDeletion: true"
}
