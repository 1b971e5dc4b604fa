package kustomize

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// outline is what a kustomization, or a plugin's configuration, says of other files.
type outline struct {
	parts parts
	// words are all its texts that may be paths.
	words []word
}

// parts are the entries of a kustomization that name resources, patches and other kustomizations.
type parts struct {
	entries []string
	// remote are the remote bases and files among all its entries.
	remote      []string
	isComponent bool
}

// word is a text, and the key under which it stands.
type word struct{ text, key string }

func outlineIn(w *workspace.Workspace, file *source.File) outline {
	return workspace.Derive(w, file, outlineOf)
}

func outlineOf(file *source.File) (o outline) {
	documents, _, err := values.Parse(file.Span())
	if err != nil { // the build reports that, once a change has reached it
		isSign := func(r rune) bool { return strings.ContainsRune(" \t\r\n[]{},:\"'", r) }
		for text := range strings.FieldsFuncSeq(file.Text(), isSign) {
			documents = append(documents, values.FromPlain(text, diag.Origin{}))
		}
	} else if len(documents) > 0 {
		o.parts = partsOf(documents[0])
	}
	for _, document := range documents {
		o.addWords(document, "")
	}
	return o
}

func partsOf(root *values.Node) parts {
	found := parts{isComponent: root.TextAt("kind") == types.ComponentKind, remote: remoteEntriesOf(root)}
	for _, field := range []string{"resources", "bases", "components", "patches", "patchesStrategicMerge"} {
		for _, item := range root.ItemsAt(field) {
			if entry := cmp.Or(item.TextAt(), item.TextAt("path")); entry != "" {
				found.entries = append(found.entries, entry)
			}
		}
	}
	return found
}

func (o *outline) addWords(node *values.Node, key string) {
	for _, name := range node.Names() { // in one order, so that two sides compare
		o.addWords(node.Fields[name], name)
	}
	for _, item := range node.Items {
		o.addWords(item, key)
	}
	if node.Kind == values.Scalar && node.Text != "" && !strings.Contains(node.Text, "\n") {
		o.words = append(o.words, word{node.Text, key})
	}
}
