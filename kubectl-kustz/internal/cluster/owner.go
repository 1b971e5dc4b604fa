package cluster

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const (
	// ownerAnnotation names the app and environment that applied an object last. Only they prune it.
	ownerAnnotation = "kustz/owner"
	// homeAnnotation names the inventory's namespace, on an object outside it: an app can be installed in several.
	homeAnnotation = "kustz/owner-namespace"
	// protectAnnotation keeps other owners off an object. Its value is a version, and any version protects.
	protectAnnotation = "kustz/protect"
	protectVersion    = "1"
)

// owner is APP or APP/ENV.
type owner string

func ownerOf(app *project.Project) owner {
	return Installation{Name: app.Spec.Name.Value, Env: app.Env}.owner()
}

func (o owner) app() string {
	app, _, _ := strings.Cut(string(o), "/")
	return app
}

// inventoryName is kustz.APP or kustz-ENV.APP. An app's name may hold dots, and an environment's may not.
func (o owner) inventoryName() string {
	if app, env, ok := strings.Cut(string(o), "/"); ok {
		return "kustz-" + env + "." + app
	}
	return "kustz." + string(o)
}

// owns reports whether an object exists, is not on its way out, and has not passed to another owner.
func (o owner) owns(live manifest.Object) bool {
	return live.Text("metadata", "annotations", ownerAnnotation) == string(o) && !isEnding(live)
}

// lastOwner returns who applied an object last, and the namespace of their inventory.
func lastOwner(live manifest.Object) (last owner, home string) {
	annotations := live.Map("metadata", "annotations")
	return owner(annotations.Text(ownerAnnotation)), cmp.Or(annotations.Text(homeAnnotation), live.ID().Namespace)
}

// isRivalFor reports whether another environment of the same app, installed in the same namespace, has an object.
// The two have the same workloads, so only one of them can be running.
func (o owner) isRivalFor(live manifest.Object, namespace string) bool {
	last, home := lastOwner(live)
	return last != o && last.app() == o.app() && home == namespace
}

func (p *Plan) sign(s *Step) error {
	err := unstructured.SetNestedField(s.Desired, string(p.owner), "metadata", "annotations", ownerAnnotation)
	if err != nil {
		return p.client.explain(err, "annotate "+s.ID.String())
	}
	annotations := s.Desired.Map("metadata", "annotations")
	if s.ID.Namespace != p.Namespace {
		annotations[homeAnnotation] = p.Namespace
	}
	if p.content.Protect {
		annotations[protectAnnotation] = protectVersion
	}
	return nil
}

// signed reports whether this installation of the app was the last to apply an object.
func (p *Plan) signed(live manifest.Object) bool {
	annotations := live.Map("metadata", "annotations")
	return annotations.Text(ownerAnnotation) == string(p.owner) &&
		cmp.Or(annotations.Text(homeAnnotation), p.Namespace) == p.Namespace
}

// IsApplied reports whether an app has applied an object.
func IsApplied(object manifest.Object) bool { return signatureOf(object) != "" }

func signatureOf(object manifest.Object) string {
	annotations := object.Map("metadata", "annotations")
	return strings.TrimSuffix(annotations.Text(ownerAnnotation)+" in "+annotations.Text(homeAnnotation), " in ")
}

// IsProtected reports whether an object was applied with protect.
func IsProtected(live manifest.Object) bool {
	return live.Text("metadata", "annotations", protectAnnotation) != ""
}

// foreign reports whether another app or environment applied the step's object last.
func (p *Plan) foreign(s *Step) bool { return signatureOf(s.Live) != "" && !p.signed(s.Live) }

// checkOwners decides about each object that is someone else's. A protected one that would not change stays theirs.
func (p *Plan) checkOwners() {
	for _, s := range p.Steps {
		switch {
		case p.owner.isRivalFor(s.Live, p.Namespace) && !p.Yes && !p.TakeOwnership && p.changesNothing():
			s.leaveToOwner("")
			p.client.warn(warning("owner", "%s has applied the same objects in %s, and keeps them",
				signatureOf(s.Live), p.Namespace).
				Fix("check --env and the namespace; --yes makes them part of %s", p.owner))
		case !p.foreign(s) || p.sharesWithPeer(s) || !IsProtected(s.Live) || p.TakeOwnership:
			p.warnOfOverwrite(s)
		case equal(Intent(s.Live), Intent(s.Result)):
			s.leaveToOwner(", which protects it")
		default:
			s.blocked = true
		}
	}
}

func (s *Step) leaveToOwner(why string) {
	s.Result, s.staysTheirs = s.Live, true
	s.takeover, s.restartsFor = takeover{}, nil
	s.postponed, s.replaces = false, false
	s.note = "it stays part of " + signatureOf(s.Live) + why
}

func (p *Plan) warnOfOverwrite(s *Step) {
	switch {
	case !p.overwrites(s):
	case s.isAdopted():
		p.client.warn(warning("owner", "%s comes from %s, and apply overwrites it", s.ID, makerOf(s.Live)).
			Fix("check that it is this app's object; in a script, that needs --yes"))
	default:
		p.client.warn(warning("owner", "%s was last applied as part of %s, and apply makes it part of %s",
			s.ID, signatureOf(s.Live), signatureOf(s.Desired)).
			Fix("check --env and the namespace; in a script, that needs --yes"))
	}
}

// protections refuses the objects that other owners protect, with one finding for each owner.
func (p *Plan) protections() diag.List {
	return describeByOwner(p, func(s *Step) bool { return s.blocked }, func(other, objects string) *diag.Finding {
		return failure("protected", "%s would overwrite %s, which %s protects", p.owner, objects, other).
			Fix("check --env and the namespace; --take-ownership overwrites the other's settings")
	})
}

// describeByOwner calls describe for each maker of the wanted steps' objects, with the names of those.
func describeByOwner[T any](p *Plan, wanted func(*Step) bool, describe func(other, objects string) T) []T {
	groups := lists.GroupBy(lists.Filter(p.Steps, wanted), func(s *Step) string { return makerOf(s.Live) })
	return lists.Map(lists.Keys(groups), func(other string) T {
		names := lists.Map(groups[other], func(s *Step) string { return s.ID.String() })
		return describe(other, strings.Join(names, ", "))
	})
}
