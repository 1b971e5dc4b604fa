package replay

import (
	"strconv"
	"text/template/parse"
)

// The functions that watched trees call. Each notes a read, and returns its first argument.
const (
	fieldHook = "_field"
	// pathHook is fieldHook for a table that the template only looks keys up in, and so cannot test the size of.
	pathHook  = "_path"
	printHook = "_print"
	rangeHook = "_range"
)

// watchTrees returns copies of trees that call a hook wherever text/template itself would look into a map:
//
//	.a.b        becomes  (_field . "a" "b").a.b
//	{{ x }}     becomes  {{ x | _print }}
//	range x     becomes  range x | _range
func watchTrees(trees map[string]*parse.Tree) map[string]*parse.Tree {
	watched := make(map[string]*parse.Tree, len(trees))
	for name, tree := range trees {
		watched[name] = tree.Copy()
		rewrite(watched[name].Root, watchNode)
	}
	return watched
}

func watchNode(node parse.Node) parse.Node {
	if branch := BranchOf(node); branch != nil {
		watchPipe(branch.Pipe)
	}
	switch node := node.(type) {
	case *parse.ActionNode:
		watchPipe(node.Pipe)
		if len(node.Pipe.Decl) == 0 {
			node.Pipe.Cmds = append(node.Pipe.Cmds, command(printHook))
		}
	case *parse.TemplateNode:
		watchPipe(node.Pipe)
	case *parse.RangeNode:
		node.Pipe.Cmds = append(node.Pipe.Cmds, command(rangeHook))
	}
	return node
}

func watchPipe(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	for i, one := range pipe.Cmds {
		for j, operand := range one.Args {
			hook := fieldHook
			if i == 0 && j == tableOperand(one) { // a later command has one more argument
				hook = pathHook
			}
			one.Args[j] = watchOperand(hook, operand)
		}
	}
}

// tableOperand is the index of the operand in which a command looks up keys, or -1.
func tableOperand(call *parse.CommandNode) int {
	if function, ok := call.Args[0].(*parse.IdentifierNode); ok {
		switch function.Ident {
		case "get", "hasKey", "index", "pick":
			return 1
		case "dig":
			return len(call.Args) - 1
		}
	}
	return -1
}

func watchOperand(hook string, operand parse.Node) parse.Node {
	switch operand := operand.(type) {
	case *parse.PipeNode:
		watchPipe(operand)
	case *parse.FieldNode:
		return watchFields(hook, &parse.DotNode{NodeType: parse.NodeDot}, operand.Ident)
	case *parse.ChainNode:
		// The copy of a chain still shares its head with the original.
		return watchFields(hook, watchOperand(fieldHook, operand.Node.Copy()), operand.Field)
	case *parse.VariableNode:
		if len(operand.Ident) > 1 {
			variable := &parse.VariableNode{NodeType: parse.NodeVariable, Ident: operand.Ident[:1]}
			return watchFields(hook, variable, operand.Ident[1:])
		}
	}
	return operand
}

func watchFields(hook string, receiver parse.Node, names []string) parse.Node {
	call := command(hook, receiver)
	for _, name := range names {
		call.Args = append(call.Args, literal(name))
	}
	return &parse.ChainNode{NodeType: parse.NodeChain, Node: pipeOf(call), Field: names}
}

func pipeOf(call *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call}}
}

func literal(text string) *parse.StringNode {
	return &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(text), Text: text}
}

func command(function string, arguments ...parse.Node) *parse.CommandNode {
	words := append([]parse.Node{parse.NewIdentifier(function)}, arguments...)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: words}
}
