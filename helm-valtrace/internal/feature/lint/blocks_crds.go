package lint

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// definitions returns the chart's CRDs for the kinds that it renders. They can be megabytes, so the others stay unread.
func (b *blockLinter) definitions() []manifest.Object {
	var definitions []manifest.Object
	var rendered []*values.Node
	kinds := map[string]bool{}
	builtIn := b.Cache.shapes.Checker()
	for _, file := range slices.Sorted(maps.Keys(b.rendered.objects)) {
		for _, document := range b.rendered.objects[file] {
			for _, one := range append([]*values.Node{document}, document.ItemsAt("items")...) {
				head := manifest.Object{"apiVersion": one.TextAt("apiVersion"), "kind": one.TextAt("kind")}
				if strict.IsDefinition(head) {
					rendered = append(rendered, one)
				} else if !builtIn.Knows(head) && one.TextAt("kind") != "" {
					kinds[one.TextAt("kind")] = true
				}
			}
		}
	}
	for _, document := range rendered {
		if kinds[document.TextAt("spec", "names", "kind")] {
			definitions = append(definitions, asObject(document))
		}
	}
	documents := b.crdDocuments(kinds)
	parsed := make([][]manifest.Object, len(documents))
	_ = workers.Each(b.ctx, documents, func(i int, document crdDocument) { // Run reports a cancelled context
		parsed[i] = document.objects()
	})
	return append(definitions, slices.Concat(parsed...)...)
}

// crdDocument is a document in a crds folder, which is parsed only if one of its kinds is wanted.
type crdDocument struct {
	kinds   []string
	objects func() []manifest.Object
}

// crdDocuments returns the documents that mention one of the kinds.
func (b *blockLinter) crdDocuments(kinds map[string]bool) []crdDocument {
	var documents []crdDocument
	for _, chart := range b.Chart.All() {
		for _, file := range chart.Files {
			if len(kinds) > 0 && strings.HasPrefix(file.Name, "crds/") {
				documents = append(documents, b.Cache.crds.Get(file, func() []crdDocument { return splitCRDs(file.Data) })...)
			}
		}
	}
	return slices.DeleteFunc(documents, func(document crdDocument) bool {
		return !slices.ContainsFunc(document.kinds, func(kind string) bool { return kinds[kind] })
	})
}

func splitCRDs(file []byte) []crdDocument {
	var documents []crdDocument
	for text := range bytes.SplitSeq(file, []byte("\n---")) {
		documents = append(documents, crdDocument{kinds: kindsIn(text), objects: sync.OnceValue(func() []manifest.Object {
			objects, _ := manifest.Parse(manifest.WithoutDescriptions(text)) // a broken file leaves its kind unchecked
			return objects
		})})
	}
	return documents
}

// kindsIn lists each word that follows "kind".
func kindsIn(document []byte) []string {
	var kinds []string
	for rest, found := document, true; found; {
		_, rest, found = bytes.Cut(rest, []byte("kind"))
		word := bytes.TrimLeft(rest, `"': `)
		if end := bytes.IndexAny(word, "\"',} \r\n"); end > 0 {
			kinds = append(kinds, string(word[:end]))
		}
	}
	return kinds
}
