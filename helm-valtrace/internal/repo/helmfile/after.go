package helmfile

import (
	"cmp"
	"path"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// addPatches makes one step of the kustomization that helmfile writes: JSON patches, merge patches, transformers.
func (r *release) addPatches() {
	var files []string
	fields := map[string][]*values.Node{}
	for _, field := range []string{"jsonPatches", "strategicMergePatches", "transformers"} {
		for _, entry := range r.spec.ItemsAt(field) {
			if entry.Kind == values.Scalar && !isRemote(entry.Text) {
				files = append(files, r.valuesFile(r.state, r.spec, entry))
			}
			for _, document := range r.patchDocuments(field, entry) {
				switch field {
				case "jsonPatches":
					patch := provider.Only(document, "target", "patch")
					fields["patches"] = append(fields["patches"], provider.WithInlinePatch(patch))
				case "strategicMergePatches":
					patch := values.FromPlain(map[string]any{}, document.Origin)
					fields["patches"] = append(fields["patches"], patch.WithField("patch", kustomize.Inline(document)))
				default:
					fields[field] = append(fields[field], kustomize.Inline(document))
				}
			}
		}
	}
	if len(fields) > 0 {
		step := provider.NewStep(r.builder, path.Dir(r.state.file), r.target.Origin, fields)
		step.Files = files
		r.target.After = target.After{Steps: []target.Step{step}, CRDs: target.CRDs{ArePatched: true}}
	}
}

// patchDocuments returns the patches or transformers of one entry, which is a file or stands in the helmfile.
func (r *release) patchDocuments(field string, entry *values.Node) []*values.Node {
	written := r.writtenItem(field, entry)
	if entry.Kind != values.Scalar {
		return r.readable(field, written, entry, place(entry, written))
	}
	name := r.valuesFile(r.state, r.spec, entry)
	if isRemote(entry.Text) || strings.HasSuffix(name, ".gotmpl") {
		r.leavePatch(field, written, entry)
		return nil
	}
	if r.Stat(name) == nil {
		if cmp.Or(r.spec.TextAt("missingFileHandler"), r.state.TextAt("missingFileHandler"), "Error") == "Error" {
			finding := diag.Errorf(written.Origin, "there is no file %s, so helmfile cannot deploy the release", name)
			r.target.Err = cmp.Or(r.target.Err, error(finding.Under(ruleFailed, "").Fix("check the path")))
		}
		return nil
	}
	documents, err := r.builder.Declared(name)
	r.target.Err = cmp.Or(r.target.Err, diag.NamedAt(written.Origin, err))
	return r.readable(field, written, entry, documents...)
}

// readable leaves out an entry that needs a program, a store of secrets, or a file that only helmfile's copy has.
func (r *release) readable(field string, written, entry *values.Node, documents ...*values.Node) []*values.Node {
	for _, document := range documents {
		isProgram := field == "transformers" && document.TextAt("apiVersion") != "builtin"
		namesFile := field != "strategicMergePatches" && (document.Find("path") != nil || document.Find("paths") != nil)
		if isProgram || namesFile || hasReference(document) {
			r.leavePatch(field, written, entry, provider.TextsUnder(document, "path", "paths")...)
			return nil
		}
	}
	return documents
}

// leavePatch covers an entry that is not applied, and the files that it names.
func (r *release) leavePatch(field string, written, entry *values.Node, names ...string) {
	r.target.Notes = append(r.target.Notes, "Only helmfile can apply the entry of "+field+" at "+
		written.Origin.String()+", so it is left out.")
	gap := target.Gap{
		App: r.target.ID, Reason: "only helmfile can apply one of its " + field,
		Declared: values.FromPlain(entry.Plain(), written.Origin),
	}
	if entry.Kind == values.Scalar {
		names = append(names, entry.Text)
	}
	gap.Paths = lists.Map(names, r.state.resolve)
	if strings.HasSuffix(entry.Text, ".gotmpl") { // it can read the environment's values
		gap.Declared = gap.Declared.With(values.Path{"entry"}, gap.Declared).
			WithField("values", values.FromPlain(cmp.Or(r.state.Find("renderedvalues"), entry).Plain(), written.Origin))
	}
	r.Leave(gap)
}
