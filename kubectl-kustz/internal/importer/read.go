package importer

import (
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
	"kustz-valtrace/shared/source"
)

// Read returns the objects of a file as kubectl would send them.
func Read(file *source.File) ([]manifest.Object, diag.List) {
	// This reader knows places and limits, and the next one knows YAML as kubectl does.
	_, _, findings := inputs.ReadObjects(file)
	for _, finding := range findings {
		if finding.Rule == "duplicate-key" { // charts do that, and kubectl takes the last
			finding.Severity = diag.Warning
		}
	}
	if findings.Err() != nil {
		return nil, findings
	}
	objects, err := manifest.Parse([]byte(file.Text()))
	if err != nil { // its message can quote a Secret
		findings.Add(diag.Errorf(diag.InFile(file.Name), "kubectl could not read this file").Under(diag.RuleSyntax, "").
			Fix("kubectl apply --dry-run=client -f says why"))
	}
	return openLists(objects), findings
}

func openLists(documents []manifest.Object) []manifest.Object {
	var objects []manifest.Object
	for _, document := range documents {
		if _, hasItems := document["items"]; hasItems && strings.HasSuffix(document.Text("kind"), "List") {
			objects = append(objects, openLists(document.Items("items"))...)
		} else {
			objects = append(objects, document)
		}
	}
	return objects
}
