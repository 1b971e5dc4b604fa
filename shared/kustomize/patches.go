package kustomize

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// patchByOlderField applies patchesStrategicMerge, whose entries are each a path or a patch.
//
//nolint:staticcheck // still in use
func (f *folder) patchByOlderField() {
	var kept []types.PatchStrategicMerge
	first := len(f.patchParts)
	for i, entry := range f.spec.PatchesStrategicMerge {
		patch := types.Patch{Path: string(entry)}
		if isInline(patch.Path) {
			patch = types.Patch{Patch: patch.Path}
		}
		item := f.item("patchesStrategicMerge", i)
		if text := f.patch(patch, item, item); len(text) > 0 {
			kept = append(kept, types.PatchStrategicMerge(f.standIns.add(text)))
		}
	}
	f.spec.PatchesStrategicMerge = kept
	f.needsOlderMerge = slices.ContainsFunc(f.patchParts[first:], mergesDifferently)
}

// mergesDifferently reports whether a patch could do something else under patches than under the older field.
func mergesDifferently(patch *values.Node) bool {
	return patch.Kind != values.Map || patch.Find(directive) != nil ||
		patch.Find("metadata", "labels") != nil || patch.Find("metadata", "annotations") != nil
}

func isInline(entry string) bool { return strings.ContainsAny(entry, "\n{") }

// patchAll applies some patches, and puts each into a stand-in.
func (f *folder) patchAll(field string, patches []types.Patch) {
	for i, patch := range patches {
		item := f.item(field, i)
		text := f.patch(patch, item, cmp.Or(item.Find("patch"), item))
		if field == "patches" && patch.Path == "" {
			text = bytes.TrimSpace(text) // as kustomize does, which shortens a block of text at the end
		}
		patches[i].Path, patches[i].Patch = f.standIns.add(text), ""
	}
}

// patch applies the patch that item declares, and returns the text that kustomize is to get for it.
func (f *folder) patch(patch types.Patch, item, inline *values.Node) []byte {
	text, documents := f.readPatch(patch, item.Origin, inline)
	var unmatched []int
	for i, document := range documents {
		document = viaPatch(document)
		outcome := Patch{Origin: item.Origin, Document: document, Kind: document.TextAt("kind")}
		var targets []*object
		if patch.Target == nil {
			targets = f.named(idOf(document))
		} else if targets = f.selected(*patch.Target); targets == nil {
			outcome.Hint = f.targetHint(*patch.Target)
		}
		if patch.Target != nil {
			outcome.Kind = cmp.Or(patch.Target.Kind, outcome.Kind)
		}
		outcome.Matched = targets != nil || f.isIncomplete() || f.failure != nil
		if targets == nil {
			unmatched = append(unmatched, i)
		}
		for _, o := range targets {
			if o.From != nil && document.TextAt(directive) == "delete" {
				outcome.Deleted = append(outcome.Deleted, o.From)
			}
		}
		f.Patches = append(f.Patches, outcome)
		f.patchParts = append(append(f.patchParts, document), document.Items...)
		f.apply(document, targets, cmp.Or(patch.Options, &types.PatchArgs{}))
	}
	// kustomize stops at a patch that names a missing object, and this one may have been left out.
	if patch.Target == nil && unmatched != nil && f.isIncomplete() {
		return withoutDocuments(text, unmatched, len(documents))
	}
	return text
}

func (f *folder) apply(patch *values.Node, targets []*object, options *types.PatchArgs) {
	for _, o := range targets {
		switch {
		case patch.Kind == values.List:
			for _, operation := range patch.Items {
				o.applyOperation(operation)
			}
		case patch.TextAt(directive) == "delete":
			f.objects = slices.DeleteFunc(f.objects, func(other *object) bool { return other == o })
		default:
			o.applyMergePatch(patch, options)
		}
	}
}

func (f *folder) readPatch(patch types.Patch, origin diag.Origin, inline *values.Node) ([]byte, []*values.Node) {
	if (patch.Path == "") == (strings.TrimSpace(patch.Patch) == "") {
		f.problems.Add(refusal(origin, "a patch needs either a path or a patch"))
		return nil, nil
	}
	if patch.Path == "" {
		documents, err := f.builder.parseInline(patch.Patch, inline)
		f.problems.Add(err)
		return []byte(patch.Patch), documents
	}
	name, file := f.read(patch.Path, origin)
	if file == nil {
		return nil, nil
	}
	documents, err := f.builder.Declared(name)
	f.problems.Add(err)
	return file.Data, documents
}

// withoutDocuments leaves a text as it is unless kustomize reads the expected number of documents in it.
func withoutDocuments(text []byte, dropped []int, expected int) []byte {
	documents, err := kio.FromBytes(text)
	if err != nil || len(documents) != expected {
		return text
	}
	rest, err := kio.StringAll(withoutIndices(documents, dropped))
	if err != nil {
		return text
	}
	return []byte(rest)
}
