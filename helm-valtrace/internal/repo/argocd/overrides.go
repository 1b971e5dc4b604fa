package argocd

import (
	"maps"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/argocd/appset"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// override applies the files with which a folder changes the sources that point at it.
func (a *application) override(s *appSource) error {
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + a.instanceName() + ".yaml"} {
		name := path.Join(s.dir, base)
		if info := a.in.Stat(name); info == nil || info.IsDir() {
			continue
		}
		file, err := a.in.Workspace.Read(name)
		if err != nil {
			return err
		}
		patch, err := provider.ReadYAML(file.Span())
		if err != nil {
			return err
		}
		patch = values.WithOrigins(patch, func(at diag.Origin) diag.Origin {
			at.Via = diag.ViaPatch
			return at
		})
		for _, fixed := range []string{"chart", "path", "repoURL", "targetRevision"} {
			delete(patch.Fields, fixed)
		}
		for _, list := range []string{"parameters", "valueFiles"} {
			s.findings = append(s.findings, discarded(s.Node, patch, list)...)
		}
		s.Node = overlay(s.Node, patch)
	}
	return nil
}

// overlay is a JSON merge patch with two differences, because Argo CD decodes the result over the old source:
// a null removes nothing outside valuesObject, and a list's item keeps what the new one at its index leaves out.
func overlay(old, patch *values.Node) *values.Node {
	if old == nil || old.Kind != patch.Kind || patch.Kind == values.Scalar {
		return patch
	}
	merged := *old
	if patch.Kind == values.List {
		merged = *patch
		merged.Items = slices.Clone(patch.Items)
		for i := range min(len(old.Items), len(patch.Items)) {
			merged.Items[i] = overlay(old.Items[i], patch.Items[i])
		}
		return &merged
	}
	merged.Fields = maps.Clone(old.Fields)
	for name, field := range patch.Fields {
		switch {
		case field.Kind == values.Null:
		case name == "valuesObject":
			merged.Fields[name] = appset.MergePatch(old.Fields[name], field)
		case field.Kind == values.Map && old.Fields[name] == nil:
			merged.Fields[name] = appset.MergePatch(nil, field)
		default:
			merged.Fields[name] = overlay(old.Fields[name], field)
		}
	}
	return &merged
}

// discarded finds the items of a list that the patch's list lacks.
func discarded(old, patch *values.Node, field string) diag.List {
	list := patch.Find("helm", field)
	if list == nil || list.Kind != values.List {
		return nil
	}
	identity := func(item *values.Node) string { return item.Text + item.TextAt("name") }
	var findings diag.List
	for _, item := range old.ItemsAt("helm", field) {
		if !slices.ContainsFunc(list.Items, func(kept *values.Node) bool { return identity(kept) == identity(item) }) {
			findings.Add(diag.Warnf(item.Origin, "%s replaces all %s, and lacks this one", list.Origin.Source, field).
				Under(ruleListReplaced, item.TextAt("name")).
				See(list.Origin, "replaced here").
				Fix("repeat it in that file, or remove it here"))
		}
	}
	return findings
}
