package provider

import "kustz-valtrace/shared/diag"

// MissingReferenceRule is shared by the providers whose objects name each other.
func MissingReferenceRule() diag.Rule {
	return diag.Rule{Name: "missing-reference", Finds: "A source, a dependency or a project that does not exist"}
}

// MissingReference is the finding for a name that no object of a kind has. known are those that exist.
func MissingReference(at diag.Origin, kind, name, effect string, known []string) *diag.Finding {
	finding := diag.Warnf(at, "there is no %s %s, so %s", kind, name, effect).Under(MissingReferenceRule().Name, "")
	if near, isNear := diag.Nearest(name, known); isNear {
		return finding.Fix("did you mean %s?", near)
	}
	return finding.Fix("add it, or correct the name")
}
