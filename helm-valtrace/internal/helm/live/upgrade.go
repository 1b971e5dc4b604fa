package live

import (
	"cmp"
	"slices"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// The rules of Predict.
const (
	RuleConflict    = "live-conflict"
	RuleOverwritten = "live-overwritten"
)

// Fate is what an upgrade does with a change that was made outside Helm.
type Fate string

// The fates. Their text is part of the JSON contract.
const (
	Kept        Fate = "kept"
	Overwritten Fate = "overwritten"
	// Conflict makes the API server refuse the upgrade.
	Conflict Fate = "conflict"
	// Recreated is for an object that was deleted, and Dropped for one that leaves the release.
	Recreated Fate = "recreated"
	Dropped   Fate = "dropped"
)

// Upgrade is what Helm will send, and how.
type Upgrade struct {
	// Objects come from Deployable.
	Objects []manifest.Object
	// ServerSide is Helm 4's way with a release that it has installed. Otherwise Helm sends patches.
	ServerSide, ForceConflicts bool
}

// Predict gives each change its fate, and returns the conflicts and the losses as findings.
func (d *Drift) Predict(u Upgrade) diag.List {
	var found diag.List
	for i, p := range d.pairs {
		at := slices.IndexFunc(u.Objects, func(next manifest.Object) bool { return isSame(p.deployed.ID(), next.ID()) })
		var ahead []difference
		if at >= 0 && p.actual != nil {
			ahead = differences(u.Objects[at], p.actual)
			found = append(found, u.conflicts(p, ahead)...)
		}
		for j := range d.Changes {
			switch change := &d.Changes[j]; {
			case change.pair != i:
			case at < 0:
				change.Upgrade = Dropped
			case p.actual == nil:
				change.Upgrade = Recreated
			default:
				change.Upgrade = u.fate(change.difference, ahead, p.deployed, u.Objects[at])
				found = append(found, change.loss()...)
			}
		}
	}
	return found
}

func isSame(a, b manifest.ID) bool {
	sameNamespace := a.Namespace == b.Namespace || a.Namespace == "" || b.Namespace == ""
	return a.Group == b.Group && a.Kind == b.Kind && a.Name == b.Name && sameNamespace
}

func (u Upgrade) isConflict(d difference) bool {
	return u.ServerSide && !u.ForceConflicts && d.isSet && d.by.name != ""
}

// conflicts also covers a field that has the deployed value, if another manager has set it to that.
func (u Upgrade) conflicts(p pair, ahead []difference) diag.List {
	var found diag.List
	for _, one := range ahead {
		if u.isConflict(one) {
			const message = "%s of %s belongs to %s, and the upgrade sets another value"
			found.Add(diag.Errorf(diag.Origin{}, message, one.Path().Named(), p.deployed.ID(), one.by.name).
				Under(RuleConflict, "").Fix("put the live value into your values, or upgrade with --force-conflicts"))
		}
	}
	return found
}

// fate looks for the change among the differences between the new manifest and the live object.
func (u Upgrade) fate(change difference, ahead []difference, deployed, next manifest.Object) Fate {
	i := slices.IndexFunc(ahead, func(one difference) bool { return one.isSet && overlaps(one, change) })
	stillDiffers := slices.ContainsFunc(ahead, func(one difference) bool { return overlaps(one, change) })
	switch {
	case i >= 0 && u.isConflict(ahead[i]):
		return Conflict
	case u.ServerSide && i >= 0:
		return Overwritten
	case u.ServerSide:
		return Kept // also where the new manifest leaves the field out, because Helm no longer manages it
	case !scheme.Scheme.Recognizes(next.GroupVersionKind()):
		// Helm patches a custom resource with the difference of the two manifests, and does not look at the live one.
		field := upToList(change.Path())
		if stillDiffers && !values.Equal(field.In(deployed), field.In(next)) {
			return Overwritten
		}
		return Kept
	case i >= 0 || stillDiffers && change.isSet:
		return Overwritten
	}
	return Kept
}

// overlaps compares the places in the live object or, for what that lacks, those in the manifests.
func overlaps(a, b difference) bool {
	first, second := a.Path().Named(), b.Path().Named()
	if a.ToField != nil && b.ToField != nil {
		first, second = a.ToField.String(), b.ToField.String()
	} else if a.ToField != nil || b.ToField != nil {
		return false
	}
	return manifest.Within(first, second) || manifest.Within(second, first)
}

// upToList ends a field at its first list, which a JSON merge patch replaces whole.
func upToList(field manifest.Field) manifest.Field {
	if i := slices.IndexFunc(field, manifest.Step.IsItem); i >= 0 {
		return field[:i]
	}
	return field
}

func (c *Change) loss() diag.List {
	if c.Upgrade != Overwritten || !c.ByHand {
		return nil
	}
	const message = "%s of %s was changed by %s, and the upgrade overwrites that"
	finding := diag.Warnf(diag.Origin{}, message, c.difference.Path().Named(), c.Object, cmp.Or(c.Manager, "hand"))
	return diag.List{finding.Under(RuleOverwritten, "").
		Fix("put the change into your values, or add --accept-risk %s", RuleOverwritten)}
}
