package check

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
)

// types reports the unknown kinds, the unknown fields and the wrong types.
func (a App) types() diag.List {
	var findings diag.List
	checker := strict.New(a.Objects...)
	for _, object := range a.Objects {
		if !checker.Knows(object) {
			findings = append(findings, a.unknownKind(object)...)
		}
		for _, problem := range checker.Check(sops.ObjectContent(object)) {
			text, _ := problem.Field.In(object).(string)
			isWrongType := problem.Kind == strict.WrongType
			if isWrongType && sops.IsCiphertext(text) {
				continue // its type shows only once it is decrypted
			}
			finding := diag.Errorf(a.line(object, problem.Field), "%s: %s", object.ID(), problem).
				Under(string(problem.Kind), "").Fix("%s", problem.Hint())
			if isWrongType && strings.Contains(text, "${") {
				finding.Severity = diag.Warning
				finding.Hint += ", unless Flux fills in the variable"
			}
			findings.Add(finding)
		}
	}
	return findings
}

// unknownKind looks only in Kubernetes' own API groups. Any other may come from a CustomResourceDefinition.
func (a App) unknownKind(object manifest.Object) diag.List {
	id := object.ID()
	// The name of a custom group must have a dot.
	if strings.Contains(id.Group, ".") && !scheme.Scheme.IsGroupRegistered(id.Group) {
		return nil
	}
	apiVersions := stableKinds()
	apiVersion := object.Text("apiVersion")
	finding := diag.Errorf(a.line(object, manifest.Field{}.Key("kind")), "%s: Kubernetes knows no kind %s in %s",
		id, id.Kind, apiVersion).Under("unknown-kind", "")
	near, isNear := diag.Nearest(id.Kind, lists.Keys(apiVersions))
	switch {
	case isNear && near == id.Kind:
		finding.Origin = a.line(object, manifest.Field{}.Key("apiVersion"))
		finding.Fix("write apiVersion: %s", apiVersions[near])
	case isNear:
		finding.Fix("did you mean %s?", near)
	default:
		finding.Severity = diag.Warning // the cluster may be newer than this release
		finding.Fix("check the kind and the apiVersion; kubectl api-resources lists those of your cluster")
	}
	return diag.List{finding}
}

// stableKinds maps each built-in kind that has a stable API version to its newest one.
func stableKinds() map[string]string {
	apiVersions := map[string]string{}
	for _, version := range []string{"v1", "v2"} {
		for _, served := range scheme.Scheme.PrioritizedVersionsAllGroups() {
			stable := schema.GroupVersion{Group: served.Group, Version: version}
			for kind, goType := range scheme.Scheme.KnownTypes(stable) {
				if _, isObject := goType.FieldByName("ObjectMeta"); isObject {
					apiVersions[kind] = stable.String()
				}
			}
		}
	}
	return apiVersions
}
