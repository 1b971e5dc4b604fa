package importer

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// ReadFiles returns the objects of some files and folders. The name - stands for stdin.
func ReadFiles(
	ctx context.Context, files *workspace.Workspace, names []string, stdin io.Reader,
) (objects []manifest.Object, findings diag.List) {
	add := func(file *source.File, err error) {
		if findings.Add(err); err == nil {
			found, problems := read(file)
			objects, findings = append(objects, found...), append(findings, problems...)
		}
	}
	var addPath func(name string)
	addPath = func(name string) {
		switch {
		case name == "-":
			add(files.Files.ReadStream("<stdin>", stdin))
		case !files.IsDir(name):
			add(files.Read(name))
		case slices.ContainsFunc(files.List(name), kustomize.IsFile):
			built, err := build(ctx, name, files.Files)
			objects = append(objects, built...)
			findings.Add(err)
		default:
			paths, problems := manifestsIn(files, name)
			findings = append(findings, problems...)
			for _, path := range paths {
				addPath(path)
			}
		}
	}
	for _, name := range names {
		addPath(name)
	}
	return objects, findings
}

// manifestsIn lists a folder's own manifests, as kubectl apply -f does. If it has none, it lists the folders that do.
func manifestsIn(files *workspace.Workspace, dir string) (paths []string, findings diag.List) {
	isManifest := func(name string) bool { return slices.Contains([]string{".yml", ".yaml", ".json"}, filepath.Ext(name)) }
	var folders []string
	for _, entry := range files.List(dir) {
		switch path := filepath.Join(dir, entry); {
		case !files.IsDir(path):
			if isManifest(path) {
				paths = append(paths, path)
			}
		case !strings.HasPrefix(entry, "."):
			below, err := files.Walk(path, nil)
			if findings.Add(err); slices.ContainsFunc(below, isManifest) {
				folders = append(folders, path)
			}
		}
	}
	if paths == nil {
		return folders, findings
	}
	for _, folder := range folders {
		findings.Add(diag.Warnf(diag.InFile(folder), "this folder is not read").Under("import", "").
			Fix("if its objects belong to the app, give it a -f of its own"))
	}
	return paths, findings
}

// build returns the objects of a kustomization. It fetches nothing, and a part that it lacks is an error.
func build(ctx context.Context, dir string, sources *source.Set) (objects []manifest.Object, err error) {
	w, err := workspace.Rooted(".")
	if err != nil {
		return nil, err
	}
	w.Files = sources
	result, err := kustomize.New(w.Unconfined()).Build(ctx, kustomize.Request{Dir: w.Name(dir), Origin: diag.InFile(dir)})
	if err := cmp.Or(result.Problems.Err(), err); err != nil {
		return nil, err
	}
	if len(result.Remote)+len(result.Charts)+len(result.Notes) > 0 {
		return nil, diag.Errorf(diag.InFile(dir), "this kustomization has a remote base, a chart or a plugin").
			Under("import", "").Fix("pipe the output of kustomize build into import -f -")
	}
	return lists.Map(result.Objects, kustomize.Object.Manifest), nil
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
