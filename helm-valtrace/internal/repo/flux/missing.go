package flux

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
)

// missingObject warns only where the repository shows a slip, because anything may make the object in the cluster.
func (r *release) missingObject(ref *reference) {
	item := ref.item
	kind, name, namespace := item.TextAt("kind"), item.TextAt("name"), r.object.namespace()
	outcome := "Flux cannot deploy the release"
	if isTrue(item, "optional") {
		outcome = "Flux leaves it out"
	}
	if renamed := r.renamed(kind, name); renamed != nil {
		ref.layer.Unreadable = "kustomize gives it another name, so " + outcome
		r.findings.Add(diag.Warnf(item.Origin, "kustomize renames %s %s and not this reference, so %s",
			kind, name, outcome).
			Under(ruleRenamedFrom, "").
			See(renamed.Origin, "it becomes "+renamed.name()).
			Fix("add a nameReference for spec/valuesFrom/name under configurations, or set disableNameSuffixHash"))
		return
	}
	for _, other := range r.objects.named(kind, name) {
		// Elsewhere, an object of that name may be the original of a copy, or another release's own.
		if other.build == r.object.build && !isTrue(item, "optional") && !r.isUsedAtHome(other) {
			ref.layer.Unreadable = "it is in another namespace, so " + outcome
			r.findings.Add(diag.Warnf(item.Origin, "%s %s is in the namespace %s, and Flux looks in %s",
				kind, name, other.namespace(), namespace).
				Under(ruleMissingFrom, "").
				See(other.Origin, "declared here").
				Fix("put it into the HelmRelease's namespace"))
			return
		}
	}
	if isTrue(item, "optional") {
		ref.layer.Unreadable = "it is optional, and not in the repository"
		return
	}
	r.cannotRead(ref, "it is not in the repository", originOf(item, "targetPath"))
}

// renamed finds the object that was declared under a name, and has another now.
func (r *release) renamed(kind, name string) *object {
	var found []*object
	for _, objects := range r.objects {
		for _, o := range objects {
			isNear := o.build == r.object.build || o.namespace() == r.object.namespace()
			if o.DeclaredName == name && o.kind() == kind && o.name() != name && isNear {
				found = append(found, o)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, func(a, b *object) int { return cmp.Compare(nameOf(a.Node), nameOf(b.Node)) })
}

// isUsedAtHome reports whether an object has a purpose in its own namespace: a release there, or a tool that copies it.
func (r *release) isUsedAtHome(o *object) bool {
	return o.Find("metadata", "annotations") != nil ||
		slices.ContainsFunc(o.build.releases, func(other *object) bool {
			return other.namespace() == o.namespace() &&
				itemWith(other.ItemsAt("spec", "valuesFrom"), "name", o.name()) != nil
		})
}

func (r *release) missingKey(ref *reference, from *object, key string) {
	keys := from.dataKeys()
	if len(keys) == 0 && from.Find("metadata", "annotations") != nil {
		r.cannotRead(ref, "it is empty in the repository, for something else to fill", originOf(ref.item, "targetPath"))
		return
	}
	ref.layer.Unreadable = "the key is missing, so Flux cannot deploy the release"
	finding := diag.Warnf(originOf(ref.item, "valuesKey"), "%s %s has no key %s, so Flux cannot deploy the release",
		from.kind(), from.DeclaredName, key).
		Under(ruleMissingFrom, "").
		See(from.Origin, "declared here").
		Fix("name one of its keys in valuesKey, or set optional")
	if near, ok := diag.Nearest(key, keys); ok {
		finding.Fix("did you mean valuesKey: %s?", near)
	} else if len(keys) == 1 {
		finding.Fix("did you mean valuesKey: %s?", keys[0])
	}
	r.findings.Add(finding)
}
