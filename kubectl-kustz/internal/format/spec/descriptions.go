package spec

import (
	_ "embed"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
)

//go:embed spec.go
var specSource string

//go:embed workloads.go
var workloadsSource string

// descriptions maps Type.Field to the comment on that field of the format.
type descriptions map[string]string

func readDescriptions() descriptions {
	all := descriptions{}
	all.read(specSource)
	all.read(workloadsSource)
	return all
}

func (d descriptions) read(source string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ParseComments) // it has compiled
	var typeName string
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			typeName = node.Name.Name
		case *ast.Field:
			for _, name := range node.Names {
				d[typeName+"."+name.Name] = strings.Join(strings.Fields(node.Doc.Text()), " ")
			}
		}
	}
}

// of returns "" for a field of one of Kubernetes' types.
func (d descriptions) of(t reflect.Type, f field) string {
	owner := f.owner(t)
	if !isOurs(owner) {
		return ""
	}
	return d[owner.Name()+"."+f.Name]
}
