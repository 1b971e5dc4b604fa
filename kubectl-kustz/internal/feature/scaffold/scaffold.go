// Package scaffold writes the first files of a new app.
package scaffold

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

//go:embed default.yml
var defaultConfig string

// Default returns a commented kustz.yml with every field.
func Default() string { return defaultConfig }

// SchemaFile is for editors. One serves all the apps in the folders below it.
const SchemaFile = "kustz.schema.json"

const starter = `# yaml-language-server: $schema=%s
# kubectl kustz default shows every field.
apiVersion: kustz/v1
name: %s
generatorOptions:
  hashSuffix: true  # changed config rolls the pods
service:
  image: %s
  replicas: 1
  ports:
    - "80"  # PORT, or PORT:TARGET where the container listens on another
`

var (
	notInName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)
	imageName = regexp.MustCompile(`^\w[\w./:@-]*\w$`)
)

// Init writes a small kustz.yml into the current folder and, unless the repository has one, the schema.
func Init(ctx context.Context, name, image string) (Report, error) {
	if err := grammar.ServiceName(name); err != nil {
		return Report{}, err
	}
	if !imageName.MatchString(image) {
		flag := diag.Origin{Kind: diag.Set, Source: "--image"}
		return Report{}, diag.Errorf(flag, "this is not the name of an image").Fix("write NAME:TAG")
	}
	schema, exists := findSchema(ctx)
	link := filepath.ToSlash(schema)
	if schema == SchemaFile {
		link = "./" + link
	}
	config := fmt.Appendf(nil, starter, link, strconv.Quote(name), strconv.Quote(image))
	files := []atomicfile.File{{Path: spec.DefaultFile, Data: config}}
	if !exists {
		files = append(files, atomicfile.File{Path: schema, Data: spec.Schema()})
	}
	return Report{Files: lists.Map(files, func(file atomicfile.File) string { return file.Path })}, Create(files)
}

// findSchema returns the nearest schema from the current folder up to the top of its git repository, which is where
// a new one belongs. Outside a repository, a new one belongs in the current folder.
func findSchema(ctx context.Context) (path string, exists bool) {
	top, inRepository := workspace.GitRoot(ctx, ".")
	for dir := "."; ; dir = filepath.Join(dir, "..") {
		path = filepath.Join(dir, SchemaFile)
		_, err := os.Lstat(path)
		switch {
		case err == nil, inRepository && sameFolder(dir, top):
			return path, err == nil
		case !leadsUp(dir):
			return SchemaFile, false
		}
	}
}

// leadsUp reports whether there is another folder above dir.
func leadsUp(dir string) bool {
	parent := filepath.Join(dir, "..")
	_, err := os.Stat(parent)
	return err == nil && !sameFolder(dir, parent)
}

func sameFolder(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// FolderName is the name of a folder, made fit for an app.
func FolderName(dir string) string {
	dir, _ = filepath.Abs(dir) // without one, the name is app
	name := notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 63)], "-"), "app")
}

// Create writes new files, or none if one of them exists.
func Create(files []atomicfile.File) error {
	var findings diag.List
	for _, file := range files {
		if _, err := os.Lstat(file.Path); err == nil {
			findings.Add(diag.Errorf(diag.InFile(file.Path), "this file exists already").Under("output", "").
				Fix("move it away, or start in another folder"))
		}
	}
	if findings != nil {
		return findings
	}
	return atomicfile.Write(files...)
}

// Report is the answer of init.
type Report struct {
	Files []string `secret:"none"`
}

// Formats lists the ways to print the report.
func (Report) Formats() []output.Format[Report] {
	return []output.Format[Report]{{Name: "text", Print: Report.printText}}
}

func (r Report) printText(p *output.Page) {
	for _, file := range r.Files {
		objectdiff.Heading(p, values.Added, file, "")
	}
	p.Linef(output.Plain, "Next: kubectl kustz build prints the objects.")
}
