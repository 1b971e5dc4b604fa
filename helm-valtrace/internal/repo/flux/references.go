package flux

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const (
	ruleCycle      = "dependency-cycle"
	ruleRemovedAPI = "removed-flux-api"
)

// checkReferences finds the Kustomizations and releases that will never be ready, and fills c.blocked.
// It follows getSource and checkDependencies in their controllers.
func (c *cluster) checkReferences() (findings diag.List) {
	c.blocked = map[string]deploy.Reason{}
	isWhole := sync.OnceValue(c.isWhole)
	for _, o := range c.reconciled() {
		for _, ref := range referencesOf(o) {
			if c.resolve(o, ref) == nil && c.lacks(o, ref) && isWhole() {
				findings.Add(c.blockOn(o, ref))
			}
		}
		findings.Add(c.checkCycle(o))
	}
	return append(findings, c.removedAPIs()...)
}

// blockOn notes that an object waits for one that does not exist.
func (c *cluster) blockOn(o *object, ref objectRef) error {
	name, known, at := ref.TextAt("name"), c.namesOf(o, ref.kind), originOf(ref.Node, "name")
	text := o.ID().String() + " waits for " + ref.kind + "/" + name + ", which does not exist"
	c.blocked[keyOf(o)] = deploy.Reason{Text: text, Origin: at}
	effect := "Flux applies nothing of " + o.ID().String()
	if !slices.Contains(known, name) {
		return provider.MissingReference(at, ref.kind, name, effect, known)
	}
	name += " in the namespace " + cmp.Or(ref.TextAt("namespace"), o.namespace())
	return provider.MissingReference(at, ref.kind, name, effect, nil).
		Fix("one of that name is in another namespace, so give its namespace here")
}

// checkCycle tells a cycle once, at its first name. Releases that are ready stay so, until one of them is not.
func (c *cluster) checkCycle(o *object) error {
	way := c.wayTo(o, o, map[string]bool{})
	if way == nil {
		return nil
	}
	if o.kind() == kindKustomization {
		c.blocked[keyOf(o)] = o.reason("depends on itself", "spec", "dependsOn")
	}
	if slices.Min(way) != o.name() {
		return nil
	}
	const message = "%s depends on itself, so these can wait for each other forever: %s → %s"
	return diag.Warnf(originOf(o.Node, "spec", "dependsOn"), message, o.ID(), o.name(), strings.Join(way, " → ")).
		Under(ruleCycle, "").
		Fix("remove one of these dependencies")
}

func keyOf(o *object) string { return o.build.remote + ":" + o.kind() + ":" + nameOf(o.Node) }

// reconciled lists the Kustomizations and the releases.
func (c *cluster) reconciled() (all []*object) {
	for _, b := range c.builds {
		if b.of != nil && !b.isSet() {
			all = append(all, b.of)
		}
		all = append(all, b.releases...)
	}
	return all
}

// isWhole reports whether every object of Flux's in the cluster is known, as far as a repository can tell.
func (c *cluster) isWhole() bool {
	hides := func(b *build) bool {
		return b.skipped != nil || b.err != nil || len(b.result.Problems)+len(b.result.Remote)+len(b.result.Notes) > 0 ||
			slices.ContainsFunc(b.releases, c.mayMakeFluxObjects)
	}
	// Without a bootstrap the entry is a guess, which only the whole repository bears out.
	return c.entry.parts[0].isHead() && (c.isBootstrapped() || slices.Contains(c.From, ".")) &&
		!slices.ContainsFunc(c.builds, hides)
}

func (c *cluster) isBootstrapped() bool { return len(c.builds) > 0 && c.builds[0].of != nil }

// mayMakeFluxObjects spots a chart that is known to, and values or a chart in the repository that name such an object.
func (c *cluster) mayMakeFluxObjects(release *object) bool {
	const group = ".toolkit.fluxcd.io/v"
	given := release.Find("spec", "values")
	if given != nil && given.Contains(func(n *values.Node) bool { return strings.Contains(n.Text, group) }) {
		return true
	}
	spec := release.Find("spec", "chart", "spec")
	if name := spec.TextAt("chart"); path.Base(name) == "flux2-sync" || name == "" {
		return name != ""
	}
	dir, isOwn := c.locate(release, spec.Find("sourceRef"), spec.TextAt("chart"))
	if spec.TextAt("sourceRef", "kind") == kindHelm || !isOwn {
		return false
	}
	return slices.ContainsFunc(filesIn(c.Workspace, dir), func(name string) bool {
		file, err := c.Peek(name)
		return err == nil && strings.Contains(file.Text(), group)
	})
}

// objectRef is a field that names another object.
type objectRef struct {
	*values.Node
	kind string
}

func referencesOf(o *object) (refs []objectRef) {
	for _, field := range [][]string{{"sourceRef"}, {"chartRef"}, {"chart", "spec", "sourceRef"}} {
		if ref := o.Find("spec").Find(field...); ref != nil {
			refs = append(refs, objectRef{ref, ref.TextAt("kind")})
		}
	}
	return append(refs, dependenciesOf(o)...)
}

func dependenciesOf(o *object) []objectRef {
	asRef := func(item *values.Node) objectRef { return objectRef{item, o.kind()} }
	return lists.Map(o.ItemsAt("spec", "dependsOn"), asRef)
}

func (c *cluster) resolve(from *object, ref objectRef) *object {
	return c.objects.find(from, ref.kind, cmp.Or(ref.TextAt("namespace"), from.namespace()), ref.TextAt("name"))
}

// lacks is for a reference that leads nowhere. It is false where the object may be made in a way that is not seen.
func (c *cluster) lacks(from *object, ref objectRef) bool {
	isOpen := func(text string) bool { return strings.Contains(text, "${") || strings.Contains(text, target.Unknown) }
	name, known := ref.TextAt("name"), c.namesOf(from, ref.kind)
	// Whatever installs Flux also makes the first source, under any name.
	mayBeFirst := ref.kind == kindGit || from.kind() == kindKustomization && ref.kind != kindKustomization
	if _, isSlip := diag.Nearest(name, known); mayBeFirst && !c.isBootstrapped() && !isSlip {
		return false
	}
	return name != "" && len(known) > 0 && !slices.Contains(c.ownSources, name) && !slices.ContainsFunc(known, isOpen) &&
		!ref.Contains(func(n *values.Node) bool { return isOpen(n.Text) || len(n.Uses) > 0 })
}

// namesOf lists the objects of a kind in the cluster of another. A repository without any keeps them elsewhere.
func (c *cluster) namesOf(from *object, kind string) (names []string) {
	for key, objects := range c.objects {
		if name, isKind := strings.CutPrefix(key, kind+"/"); isKind &&
			slices.ContainsFunc(objects, func(o *object) bool { return o.build.remote == from.build.remote }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// wayTo returns the names of the dependencies that lead from one object to another, or nil.
func (c *cluster) wayTo(goal, from *object, seen map[string]bool) []string {
	for _, ref := range dependenciesOf(from) {
		switch next := c.resolve(from, ref); {
		case next == nil || seen[keyOf(next)]:
		case keyOf(next) == keyOf(goal):
			return []string{next.name()}
		default:
			seen[keyOf(next)] = true
			if way := c.wayTo(goal, next, seen); way != nil {
				return append([]string{next.name()}, way...)
			}
		}
	}
	return nil
}

// removedAPIs needs the version of Flux that the repository installs.
func (c *cluster) removedAPIs() (findings diag.List) {
	for _, key := range lists.Keys(c.objects) {
		for _, o := range c.objects[key] {
			apiVersion := o.TextAt("apiVersion")
			if minor := risk.FluxRemoval(apiVersion); minor > 0 && minor <= c.controllers.minor && o.build.remote == "" {
				text := fmt.Sprintf("Flux 2.%d does not serve %s", c.controllers.minor, apiVersion)
				findings.Add(diag.Warnf(originOf(o.Node, "apiVersion"), "%s: %s", o.ID(), text).
					Under(ruleRemovedAPI, "").
					Fix("run flux migrate on the repository"))
				c.blocked[keyOf(o)] = deploy.Reason{Text: text, Origin: originOf(o.Node, "apiVersion")}
			}
		}
	}
	return findings
}
