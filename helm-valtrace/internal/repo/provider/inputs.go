package provider

import (
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// KustomizationIn returns the name of a folder's kustomization file, or "".
func KustomizationIn(w *workspace.Workspace, dir string) string {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		if name := path.Join(dir, base); w.IsFile(name) {
			return name
		}
	}
	return ""
}

// KustomizeInputs lists the files that building a folder may read, without building it. It takes every word of a
// kustomization, and of a plugin's configuration, for a path, so it may list too many and never too few.
func KustomizeInputs(w *workspace.Workspace, dir string) []string {
	finder := inputFinder{w: w, seen: map[string]bool{}}
	finder.folder(dir)
	return finder.names
}

type inputFinder struct {
	w     *workspace.Workspace
	seen  map[string]bool
	names []string
}

func (f *inputFinder) folder(dir string) {
	if name := KustomizationIn(f.w, dir); name != "" {
		f.file(name, dir, true)
	}
}

// file looks into one that may name others, which then start from dir.
func (f *inputFinder) file(name, dir string, namesOthers bool) {
	if name, _ = f.w.Resolve(name); f.seen[name] { // it exists, so it lies inside
		return
	}
	f.seen[name], f.names = true, append(f.names, name)
	if !namesOthers {
		return
	}
	if file, err := f.w.ReadRaw(name); err == nil {
		documents, _, err := values.Parse(file.Span())
		if err != nil { // the build reports that, once a change has reached it
			isSign := func(r rune) bool { return strings.ContainsRune(" \t\r\n[]{},:\"'", r) }
			for word := range strings.FieldsFuncSeq(file.Text(), isSign) {
				documents = append(documents, values.FromPlain(word, diag.Origin{}))
			}
		}
		for _, document := range documents {
			f.words(document, "", dir)
		}
	}
}

func (f *inputFinder) words(node *values.Node, key, dir string) {
	for _, name := range node.Names() { // in one order, so that two sides compare
		f.words(node.Fields[name], name, dir)
	}
	for _, item := range node.Items {
		f.words(item, key, dir)
	}
	if node.Kind != values.Scalar || node.Text == "" || strings.Contains(node.Text, "\n") {
		return
	}
	// A generator's file may have a key before it.
	name := path.Join(dir, node.Text[strings.IndexByte(node.Text, '=')+1:])
	switch {
	case f.w.IsFile(name):
		f.file(name, dir, slices.Contains([]string{"generators", "transformers", "validators"}, key))
	case f.w.IsDir(name) && !slices.Contains([]string{"name", "namespace", "value"}, key):
		f.folder(name)
	}
}
