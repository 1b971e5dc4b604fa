package monorepo

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// The rules for what no single app can see.
const (
	ruleApp    = "duplicate-app"
	ruleObject = "duplicate-object"
	ruleRoute  = "duplicate-route"
	ruleHash   = "unhashed-reference"
)

// claim is an app's hold on an object, or on a route in one.
type claim struct {
	app    *App
	object manifest.Object
	// field is the route, or nil for the whole object.
	field manifest.Field
}

func (c claim) origin() diag.Origin {
	if origin := c.app.Project.Cause(c.object.ID(), c.field); origin.IsUser() {
		return origin
	}
	return diag.InFile(c.app.Config)
}

func (c claim) agrees(other claim) bool {
	return values.Equal(map[string]any(c.object), map[string]any(other.object))
}

// claims remembers who holds each key.
type claims[Key comparable] map[Key][]claim

// add records a claim, and returns the first one of another app in the same cluster.
func (c claims[Key]) add(key Key, next claim) (earlier claim, found bool) {
	i := slices.IndexFunc(c[key], func(held claim) bool { return held.app != next.app && held.app.Meets(next.app) })
	c[key] = append(c[key], next)
	if i < 0 {
		return claim{}, false
	}
	return c[key][i], true
}

// Meets reports whether two apps go to one cluster: by their contexts if both name one, or else by their environments.
func (a *App) Meets(b *App) bool {
	if a.context() != "" && b.context() != "" {
		return a.context() == b.context()
	}
	return a.Env == b.Env
}

func (a *App) context() string { return a.Spec.Context.Value }

// Conflicts finds what no single app can see: two apps that have one name, one object, or one host and path,
// a reference to another app's hashed name, and a --tag that does not fit the apps.
// namespace is that of the objects that name none, if it is known. Apps may share an object on which they agree.
func (apps Apps) Conflicts(namespace string) diag.List {
	c := conflicts{
		namespace: namespace, names: claims[identity]{}, objects: claims[manifest.ID]{}, routes: claims[route]{},
	}
	for _, app := range apps {
		if app.Objects == nil || !c.checkName(app) {
			continue
		}
		for _, object := range app.Objects {
			if c.checkObject(claim{app: app, object: object}) {
				c.checkRoutes(app, object)
			}
		}
	}
	c.checkHashes(apps)
	return merged(append(c.found, apps.checkTags()...))
}

// identity is what an app's inventory goes by.
type identity struct{ name, namespace, env string }

type conflicts struct {
	namespace string
	names     claims[identity]
	objects   claims[manifest.ID]
	routes    claims[route]
	found     diag.List
}

func (c *conflicts) report(finding *diag.Finding, earlier, next *App) {
	finding.Apps = []string{earlier.ID, next.ID}
	c.found.Add(finding)
}

// checkName reports whether the app's name is its own. If it is not, most of its objects are the other's too.
func (c *conflicts) checkName(app *App) bool {
	s := app.Project.Spec
	earlier, taken := c.names.add(identity{s.Name.Value, cmp.Or(s.Namespace.Value, c.namespace), app.Env}, claim{app: app})
	if taken {
		c.report(s.Name.Errorf(ruleApp, "two apps in one namespace are named %s, so each would replace the other's objects",
			s.Name.Value).See(earlier.app.Project.Spec.Name.Origin, "the other one is named here").
			Fix("rename one of them, or give it another namespace"), earlier.app, app)
	}
	return !taken
}

// checkObject reports whether no earlier app has the object.
func (c *conflicts) checkObject(next claim) bool {
	id := next.object.ID()
	id.Namespace = cmp.Or(id.Namespace, c.namespace)
	earlier, taken := c.objects.add(id, next)
	if taken && !earlier.agrees(next) {
		c.report(diag.Errorf(next.origin(), "two apps have %s, and their versions differ", id).Under(ruleObject, "").
			See(earlier.origin(), "the other one comes from here").
			Fix("rename one of them, or keep the object in one app"), earlier.app, next.app)
	}
	return !taken
}

func (c *conflicts) checkRoutes(app *App, object manifest.Object) {
	for _, served := range routesOf(object, c.namespace) {
		next := claim{app: app, object: object, field: served.field}
		if earlier, taken := c.routes.add(served.route, next); taken {
			c.report(diag.Errorf(next.origin(), "two apps serve %s, and only one would get the requests", served.route).
				Under(ruleRoute, "").See(earlier.origin(), "the other one is "+earlier.object.ID().String()).
				Fix("give one of them another host or path"), earlier.app, app)
		}
	}
}
