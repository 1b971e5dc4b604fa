package importer

import (
	"io"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// ReadFiles returns the objects of some files. The name - stands for stdin.
func ReadFiles(files *workspace.Workspace, names []string, stdin io.Reader) ([]manifest.Object, diag.List) {
	open := func(name string) (*source.File, error) {
		if name == "-" {
			return files.Files.ReadStream("<stdin>", stdin)
		}
		return files.Read(name)
	}
	var objects []manifest.Object
	var findings diag.List
	for _, name := range names {
		file, err := open(name)
		if err != nil {
			findings.Add(err)
			continue
		}
		found, problems := read(file)
		objects = append(objects, found...)
		findings = append(findings, problems...)
	}
	return objects, findings
}

// read returns the objects of a file as kubectl would send them.
func read(file *source.File) ([]manifest.Object, diag.List) {
	asYAML := &source.File{Name: file.Name, Data: []byte(source.JSONAsYAML(file.Text()))}
	// This reader knows places and limits, and the next one knows YAML as kubectl does.
	_, _, findings := inputs.ReadObjects(asYAML)
	if asYAML.IsSecret() {
		file.MarkSecret()
	}
	for _, finding := range findings {
		if finding.Rule == "duplicate-key" { // charts do that, and kubectl takes the last
			finding.Severity = diag.Warning
		}
	}
	if findings.Err() != nil {
		return nil, findings
	}
	objects, err := manifest.Parse(asYAML.Data)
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
