package cmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/internal/cli"
	"kustz-valtrace/kubectl-kustz/internal/compare"
	"kustz-valtrace/kubectl-kustz/internal/grammar"
	"kustz-valtrace/kubectl-kustz/internal/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/values"
)

const schemaFile = "kustz.schema.json"

const starter = `# yaml-language-server: $schema=./` + schemaFile + `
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

func newInit(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a small kustz.yml",
		Long: `Write a small kustz.yml that builds as it is, and beside it the schema that
editors use for completion. The name defaults to that of the current folder.`,
		Example: `  kubectl kustz init
  kubectl kustz init shop --image registry.example.com/shop:1.0`,
		Args:              cli.Args(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	image := cmd.Flags().String("image", "nginx:1.27", "the container's `image`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		name := folderName()
		if len(args) > 0 {
			name = args[0]
		}
		if err := grammar.ServiceName(name); err != nil {
			return err
		}
		if !imageName.MatchString(*image) {
			return diag.Errorf(diag.Origin{Kind: diag.Set, Source: "--image"}, "this is not the name of an image").Fix("write NAME:TAG")
		}
		files := []atomicfile.File{{Path: spec.DefaultFile, Data: fmt.Appendf(nil, starter, strconv.Quote(name), strconv.Quote(*image))}}
		if _, err := os.Lstat(schemaFile); err != nil {
			files = append(files, atomicfile.File{Path: schemaFile, Data: spec.Schema()})
		}
		if err := create(files); err != nil {
			return err
		}
		return printCreated(app.Stdout(), files, "kubectl kustz build prints the objects.")
	}
	return cmd
}

func folderName() string {
	dir, _ := os.Getwd() // without one, the name is app
	name := notInName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), 63)], "-"), "app")
}

// create writes new files, or none if one of them exists.
func create(files []atomicfile.File) error {
	var findings diag.List
	for _, file := range files {
		if _, err := os.Lstat(file.Path); err == nil {
			findings.Add(diag.Errorf(diag.InFile(file.Path), "this file exists already").Under("output", "").Fix("move it away, or start in another folder"))
		}
	}
	if findings != nil {
		return findings
	}
	return atomicfile.Write(files...)
}

func printCreated(out *render.Printer, files []atomicfile.File, next string) error {
	for _, file := range files {
		compare.Heading(out, values.Added, file.Path, "")
	}
	out.Linef(render.Plain, "Next: %s", next)
	return out.Err()
}
