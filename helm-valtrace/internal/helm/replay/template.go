package replay

import (
	"reflect"
	"text/template/parse"
)

// templateHook is the function that stands in for the template action.
const templateHook = "_template"

// BranchOf returns the condition and the bodies of an if, a with or a range, and nil for any other node.
func BranchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}

// rewrite puts what change returns in place of each node of a list, at any depth.
func rewrite(list *parse.ListNode, change func(parse.Node) parse.Node) {
	if list == nil {
		return
	}
	for i, node := range list.Nodes {
		list.Nodes[i] = change(node)
		if branch := BranchOf(node); branch != nil {
			rewrite(branch.List, change)
			rewrite(branch.ElseList, change)
		}
	}
}

// callTemplate turns {{ template "name" x }} into {{ _template "name" (x) }}, whose result can be remembered.
func callTemplate(node parse.Node) parse.Node {
	action, ok := node.(*parse.TemplateNode)
	if !ok || action.Pipe == nil || len(action.Pipe.Decl) > 0 {
		return node
	}
	call := command(templateHook, literal(action.Name), action.Pipe)
	return &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipeOf(call)}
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
