package inputs

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Patch is a patch with its content.
type Patch struct {
	spec.Patch
	// Source is nil for a patch that is written inline.
	Source    *Source
	Documents []*values.Node
	Secret    bool
}

func (r *reader) patch(declared spec.Patch) {
	patch := Patch{Patch: declared}
	var file *source.File
	var span source.Span
	switch {
	case declared.Path.Given() == declared.Patch.Given():
		r.findings.Add(declared.Errorf("patch", "a patch takes either path or patch").Fix("give one of the two"))
		return
	case declared.Patch.Given():
		span = source.Span{Data: []byte(declared.Patch.Value), Origin: declared.Patch.Node.ValueAt}
		file = r.files.Files.Lookup(span.Origin.Source)
	default:
		files := r.openAll(declared.Path, false)
		if len(files) > 1 {
			r.findings.Add(declared.Path.Errorf("patch", "a patch takes one file").
				Fix("give each file an entry of its own"))
		}
		if len(files) != 1 {
			return
		}
		onlySecrets := declared.Target.Value != nil && declared.Target.Value.Kind == Secret
		if file = r.revealObjects(declared.Path, files[0], onlySecrets); file == nil {
			return
		}
		span = file.Span()
		patch.Source = new(textSource(filepath.Base(file.Name), file))
		patch.Source.Encrypted = hidesSecretData(file)
	}
	documents, findings := spec.ReadDocuments(span)
	if text := bytes.TrimSpace(span.Data); documents != nil && bytes.HasPrefix(text, []byte("[")) && !json.Valid(text) {
		r.findings.Add(declared.Errorf("patch", "kustomize reads a patch that starts with [ as JSON, and this is YAML").
			Fix("quote its keys and texts, or put each operation on a line of its own after a dash"))
	}
	if patch.Source == nil {
		placeInline(declared.Patch, documents, findings)
	}
	r.findings = append(r.findings, findings...)
	patch.Documents = documents
	patch.Secret = patch.carriesSecretData() ||
		len(findings) > 0 && (patch.targets(Secret) || strings.Contains(string(span.Data), Secret))
	r.learnObjects(documents, patch.Secret)
	if patch.Secret && file != nil {
		file.MarkSecret()
	}
	r.Patches = append(r.Patches, patch)
}

// placeInline corrects the places inside an inline patch. Only a block keeps its lines, and none keeps its columns.
func placeInline(text spec.Text, documents []*values.Node, findings diag.List) {
	place := func(at diag.Origin) diag.Origin {
		if text.Origin.Line == 0 || !strings.Contains(text.Value, "\n") {
			return text.Origin
		}
		return at.At(at.Line, 0)
	}
	for _, finding := range findings {
		finding.Origin = place(finding.Origin)
	}
	for _, document := range documents {
		document.Each(func(node *values.Node) { node.Origin = place(node.Origin) })
	}
}

func (p Patch) targets(kind string) bool {
	return p.Target.Value != nil && (p.Target.Value.Kind == "" || matchesWhole(p.Target.Value.Kind, kind))
}

// MayChange reports whether the patch can apply to objects of a kind.
func (p Patch) MayChange(kind string) bool {
	if p.Target.Value != nil {
		return p.targets(kind)
	}
	return slices.ContainsFunc(p.Documents, func(document *values.Node) bool { return document.TextAt("kind") == kind })
}

// MayName reports whether the patch's target lets in an object of that name.
func (p Patch) MayName(name string) bool {
	return p.Target.Value == nil || p.Target.Value.Name == "" || matchesWhole(p.Target.Value.Name, name)
}

func (p Patch) carriesSecretData() bool {
	return p.MayChange(Secret) && slices.ContainsFunc(p.Documents, setsData)
}

// setsData takes a strategic merge patch, or a JSON patch.
func setsData(patch *values.Node) bool {
	for _, operation := range patch.Items {
		path := operation.TextAt("path")
		inData := strings.HasPrefix(path, "/data") || strings.HasPrefix(path, "/stringData")
		if inData && operation.Find("value") != nil {
			return true
		}
	}
	return hasData(patch)
}

func hasData(object *values.Node) bool {
	return object.Find("data") != nil || object.Find("stringData") != nil
}

// matchesWhole reads a target's field as kustomize does: as a pattern for the whole text.
func matchesWhole(pattern, text string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // kustomize reports a bad pattern
	return matched
}
