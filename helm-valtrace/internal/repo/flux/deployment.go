package flux

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// declared is what all of Flux's apps have in common.
func (c *cluster) declared(o *object, tool deploy.Tool) *deploy.App {
	parent := c.deployment(o.build)
	app := &deploy.App{
		Tool: tool, Object: o.Manifest(), Origin: originOf(o.Node, "metadata", "name"),
		Home: parent.Where(), Parent: parent, Blocked: c.blocked[keyOf(o)],
		Cluster: path.Join(
			o.TextAt("spec", "kubeConfig", "secretRef", "name"), o.TextAt("spec", "kubeConfig", "configMapRef", "name")),
	}
	app.Suspended = o.reasonIfTrue("is suspended", "spec", "suspend")
	app.Orphans = app.Suspended
	return app
}

// reason says something of an object, at one of its fields.
func (o *object) reason(text string, field ...string) deploy.Reason {
	return deploy.Reason{Text: o.ID().String() + " " + text, Origin: originOf(o.Node, field...)}
}

func (o *object) reasonIfTrue(text string, field ...string) deploy.Reason {
	if !isTrue(o.Node, field...) {
		return deploy.Reason{}
	}
	return o.reason(text, field...)
}

// deployment says how a build's objects are applied. The entry is taken to be pruned, as after flux bootstrap.
func (c *cluster) deployment(b *build) *deploy.App {
	return c.deployments.Get(b, func() *deploy.App {
		switch {
		case b.of == nil:
			return &deploy.App{Tool: deploy.Flux, Home: "flux " + c.entry.name}
		case b.isSet():
			return c.setDeployment(b.of)
		}
		return c.kustomizationDeployment(b.of)
	})
}

func (c *cluster) kustomizationDeployment(o *object) *deploy.App {
	app, spec := c.declared(o, deploy.Flux), o.Find("spec")
	app.Force, app.HowToOrphan = isTrue(spec, "force"), "deletionPolicy: Orphan"
	if spec.Find("prune") != nil && !isTrue(spec, "prune") {
		app.NoPrune = o.reason("has prune: false", "spec", "prune")
	}
	switch spec.TextAt("deletionPolicy") {
	case "Orphan":
		app.Orphans = o.reason("has deletionPolicy: Orphan", "spec", "deletionPolicy")
	case "", "MirrorPrune":
		app.Orphans = cmp.Or(app.Orphans, app.NoPrune)
	}
	if source := c.source(o, spec.Find("sourceRef")); source != nil {
		app.Suspended = cmp.Or(app.Suspended, source.reasonIfTrue("is suspended", "spec", "suspend"))
	}
	for _, item := range spec.ItemsAt("dependsOn") {
		namespace := cmp.Or(item.TextAt("namespace"), o.namespace())
		other := c.objects.find(o, kindKustomization, namespace, item.TextAt("name"))
		// Flux waits for the same revision only where both have the same source, and no expression decides.
		if sourceOf(other) == sourceOf(o) && other != nil && item.Find("readyExpr") == nil {
			app.Awaits = append(app.Awaits, other.ID())
		}
	}
	for _, rule := range spec.ItemsAt("ignore") {
		for _, pointer := range rule.ItemsAt("paths") {
			field := values.ParsePointer(pointer.Text)
			app.Ignores = append(app.Ignores, deploy.Ignore{Selects: selector(rule), Field: field, Origin: pointer.Origin})
		}
	}
	return app
}

// selector selects nothing where an ID cannot tell, so that such a change counts as applied.
func selector(rule *values.Node) func(manifest.ID) bool {
	return func(id manifest.ID) bool {
		parts := map[string]string{"group": id.Group, "kind": id.Kind, "name": id.Name, "namespace": id.Namespace}
		return !slices.ContainsFunc(rule.Find("target").Names(), func(name string) bool {
			part, isKnown := parts[name]
			matches, _ := regexp.MatchString("^(?:"+rule.TextAt("target", name)+")$", part) // a bad one matches nothing
			return !isKnown || !matches
		})
	}
}

// sourceOf is zero for nil.
func sourceOf(k *object) manifest.ID {
	if k == nil {
		return manifest.ID{}
	}
	ref := k.Find("spec", "sourceRef")
	namespace := cmp.Or(ref.TextAt("namespace"), k.namespace())
	return manifest.ID{Group: "source", Kind: ref.TextAt("kind"), Namespace: namespace, Name: ref.TextAt("name")}
}

func (c *cluster) setDeployment(o *object) *deploy.App {
	const reconcile = "fluxcd.controlplane.io/reconcile"
	app, marks := c.declared(o, deploy.FluxOperator), o.Find("metadata", "annotations")
	app.Force, app.HowToOrphan = marks.TextAt("fluxcd.controlplane.io/force") == "enabled", reconcile+": disabled"
	if marks.TextAt(reconcile) == "disabled" {
		app.Suspended = o.reason("is suspended", "metadata", "annotations", reconcile)
		app.Orphans = app.Suspended
	}
	return app
}

// releaseDeployment follows ReleaseTargetChanged in helm-controller.
func (r *release) releaseDeployment(name, namespace string) *deploy.App {
	o := r.object
	app := r.declared(o, deploy.Helm)
	app.Namespace, app.Inputs, app.HowToOrphan = namespace, r.inputs, "suspend: true"
	trait := func(name, value, field string) deploy.Trait {
		line := cmp.Or(o.Find("spec", field), &values.Node{Origin: app.Origin})
		return deploy.Trait{Name: name, Value: value, Origin: line.Origin}
	}
	app.Identity = []deploy.Trait{
		trait("storage namespace", cmp.Or(o.TextAt("spec", "storageNamespace"), o.namespace()), "storageNamespace"),
		trait("target namespace", namespace, "targetNamespace"),
		trait("name", name, "releaseName"),
	}
	app.ChartIsIdentity = o.TextAt("spec", "upgrade", "chartNameChangeStrategy") != "InPlaceUpdate"
	app.KeepsValues = o.reasonIfTrue("has preserveValues", "spec", "upgrade", "preserveValues")
	app.NoInstallHooks = o.reasonIfTrue("has disableHooks", "spec", "install", "disableHooks")
	app.NoUpgradeHooks = o.reasonIfTrue("has disableHooks", "spec", "upgrade", "disableHooks")
	app.KeepsChart, app.RollsBack = r.keepsChart(), rollsBack(o.Find("spec", "upgrade", "remediation"))
	app.Tests = testsOf(o.Find("spec", "test"))
	return app
}

func testsOf(spec *values.Node) deploy.Tests {
	except, only := lists.Partition(spec.ItemsAt("filters"), func(f *values.Node) bool { return isTrue(f, "exclude") })
	name := func(filter *values.Node) string { return filter.TextAt("name") }
	return deploy.Tests{Enabled: isTrue(spec, "enable"), Only: lists.Map(only, name), Except: lists.Map(except, name)}
}

// keepsChart follows source-controller, which by default packs a chart from files again only for a new version.
func (r *release) keepsChart() deploy.Reason {
	spec := r.object.Find("spec", "chart", "spec")
	if source := r.source(r.object, r.object.Find("spec", "chartRef")); source != nil && source.kind() == kindChart {
		spec = source.Find("spec")
	}
	if spec == nil || spec.TextAt("sourceRef", "kind") == kindHelm || spec.TextAt("reconcileStrategy") == "Revision" {
		return deploy.Reason{}
	}
	return deploy.Reason{
		Text: "Flux packs the chart again only when its version changes",
		Fix:  "raise the version in Chart.yaml, or set reconcileStrategy: Revision at " + originOf(spec, "chart").String(),
	}
}

// rollsBack reports whether the last failed upgrade is undone. Unless it is said, that goes with having retries.
func rollsBack(remediation *values.Node) bool {
	if remediation.Find("remediateLastFailure") != nil {
		return isTrue(remediation, "remediateLastFailure")
	}
	return cmp.Or(remediation.TextAt("retries"), "0") != "0"
}
