package replay

import (
	"reflect"
	"text/template/parse"
)

// templateHook is the function that stands in for the template action.
const templateHook = "_template"

// callTemplates turns {{ template "name" x }} into {{ _template "name" (x) }}, whose result can be remembered.
func callTemplates(list *parse.ListNode) {
	if list == nil {
		return
	}
	for i, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TemplateNode:
			if node.Pipe != nil && len(node.Pipe.Decl) == 0 {
				call := command(templateHook)
				call.Args = append(call.Args, literal(node.Name), node.Pipe)
				list.Nodes[i] = &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipeOf(call)}
			}
		case *parse.IfNode:
			callTemplatesIn(&node.BranchNode)
		case *parse.WithNode:
			callTemplatesIn(&node.BranchNode)
		case *parse.RangeNode:
			callTemplatesIn(&node.BranchNode)
		}
	}
}

func callTemplatesIn(branch *parse.BranchNode) {
	callTemplates(branch.List)
	callTemplates(branch.ElseList)
}

// template is include, except that a struct keeps the methods of its pointer, as .Capabilities.KubeVersion does.
func (m *machine) template(name string, dot reflect.Value) (string, error) {
	if !dot.CanAddr() {
		return m.include(name, unwrap(dot))
	}
	called, err := m.lookup(name)
	if err != nil {
		return "", err
	}
	return m.execute(called, dot)
}
