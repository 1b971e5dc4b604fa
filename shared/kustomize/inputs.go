package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// FileIn returns the name of a folder's kustomization file, or "".
func FileIn(w *workspace.Workspace, dir string) string {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		if name := path.Join(dir, base); w.IsFile(name) {
			return name
		}
	}
	return ""
}

// Inputs lists the files that building a folder may read, without building it. It takes every word of a
// kustomization, and of a plugin's configuration, for a path, so it may list too many and never too few.
func Inputs(w *workspace.Workspace, dir string) (names []string) {
	WalkInputs(dir, func(input Input) []Input {
		if input.file != "" {
			names = append(names, input.file)
		}
		return input.Next(w)
	})
	return lists.Unique(names)
}

// Input is a folder or a file that a build may read.
type Input struct {
	// file is "" for the folder dir. The paths in a file start from dir, which is "" for one that names no other.
	file, dir string
}

// WalkInputs is Inputs for a caller that remembers each step, since many folders share their bases.
func WalkInputs(dir string, next func(Input) []Input) {
	seen := map[Input]bool{}
	var visit func(Input)
	visit = func(input Input) {
		if !seen[input] {
			seen[input] = true
			for _, below := range next(input) {
				visit(below)
			}
		}
	}
	visit(Input{dir: cmp.Or(dir, ".")})
}

// Next lists the inputs that one names.
func (in Input) Next(w *workspace.Workspace) (next []Input) {
	add := func(name, dir string) {
		name, _ = w.Resolve(name) // it exists, so it lies inside
		next = append(next, Input{name, dir})
	}
	switch {
	case in.dir == "":
		return nil
	case in.file == "":
		if name := FileIn(w, in.dir); name != "" {
			add(name, in.dir)
		}
		return next
	}
	file, err := w.ReadRaw(in.file)
	if err != nil {
		return nil
	}
	for _, word := range outlineIn(w, file).words {
		// A generator's file may have a key before it.
		name := path.Join(in.dir, word.text[strings.IndexByte(word.text, '=')+1:])
		switch info, err := w.Stat(name); {
		case err != nil:
		case info.IsDir() && !slices.Contains([]string{"name", "namespace", "value"}, word.key):
			resolved, _ := w.Resolve(name) // or a link to a folder above would lead on for ever
			next = append(next, Input{dir: resolved})
		case !info.Mode().IsRegular():
		case slices.Contains([]string{"generators", "transformers", "validators"}, word.key):
			add(name, in.dir)
		default:
			add(name, "")
		}
	}
	return next
}
