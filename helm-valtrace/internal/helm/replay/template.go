package replay

import (
	"reflect"
	"text/template/parse"

	"kustz-valtrace/shared/lists"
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

// rewritten returns copies of some trees, with what change returns in place of each node of a list. change may write to
// an if, a with or a range, but not to its pipeline or to any other node, which the copies share.
func rewritten(trees Trees, change func(parse.Node) parse.Node) Trees {
	copies := make(Trees, len(trees))
	for name, tree := range trees {
		copies[name] = new(*tree)
		copies[name].Root = rewrittenList(tree.Root, change)
	}
	return copies
}

func rewrittenList(list *parse.ListNode, change func(parse.Node) parse.Node) *parse.ListNode {
	if list == nil {
		return nil
	}
	copied := *list
	copied.Nodes = lists.Map(list.Nodes, func(node parse.Node) parse.Node {
		switch branch := node.(type) {
		case *parse.IfNode:
			node = new(*branch)
		case *parse.WithNode:
			node = new(*branch)
		case *parse.RangeNode:
			node = new(*branch)
		}
		if branch := BranchOf(node); branch != nil {
			branch.List, branch.ElseList = rewrittenList(branch.List, change), rewrittenList(branch.ElseList, change)
		}
		return change(node)
	})
	return &copied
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
