package engine

import (
	"strings"

	"kustz-valtrace/shared/lists"
)

// Split cuts a template's output where Helm does, which is not always where YAML would: at any line that starts with
// three dashes. Helm's own SplitManifests takes longer over that than the templates do to run.
func Split(text string) (documents []string) {
	for document := range strings.SplitSeq("\n"+strings.TrimSpace(text), "\n---") {
		if document = strings.TrimSpace(document); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

// Documents cuts the files of a render, in the order of their names.
func Documents(files map[string]string) (documents []Manifest) {
	for _, file := range lists.Keys(files) {
		if !IsNotes(file) {
			for _, text := range Split(files[file]) {
				documents = append(documents, Manifest{File: file, Text: text})
			}
		}
	}
	return documents
}
