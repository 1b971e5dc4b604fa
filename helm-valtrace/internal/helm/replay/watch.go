package replay

import (
	"slices"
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

// watchNode makes a node call a hook wherever text/template itself would look into a map:
//
//	.a.b        becomes  (_field . "a" "b").a.b
//	{{ x }}     becomes  {{ x | _print }}
//	range x     becomes  range x | _range
func watchNode(node parse.Node) parse.Node {
	if branch := BranchOf(node); branch != nil {
		branch.Pipe = watchPipe(branch.Pipe)
	}
	switch node := node.(type) {
	case *parse.ActionNode:
		action := *node
		if action.Pipe = watchPipe(node.Pipe); len(node.Pipe.Decl) == 0 {
			action.Pipe.Cmds = append(action.Pipe.Cmds, command(printHook))
		}
		return &action
	case *parse.TemplateNode:
		call := *node
		call.Pipe = watchPipe(node.Pipe)
		return &call
	case *parse.RangeNode:
		node.Pipe.Cmds = append(node.Pipe.Cmds, command(rangeHook))
	}
	return node
}

func watchPipe(pipe *parse.PipeNode) *parse.PipeNode {
	if pipe == nil {
		return nil
	}
	watched := *pipe
	watched.Cmds = make([]*parse.CommandNode, len(pipe.Cmds), len(pipe.Cmds)+1)
	for i, one := range pipe.Cmds {
		call := *one
		watched.Cmds[i], call.Args = &call, make([]parse.Node, len(one.Args))
		for j, operand := range one.Args {
			hook := fieldHook
			if i == 0 && j == tableOperand(one) { // a later command has one more argument
				hook = pathHook
			}
			call.Args[j] = watchOperand(hook, operand)
		}
	}
	return &watched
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
		return watchPipe(operand)
	case *parse.FieldNode:
		return watchFields(hook, &parse.DotNode{NodeType: parse.NodeDot}, operand.Ident)
	case *parse.ChainNode:
		return watchFields(hook, watchOperand(fieldHook, operand.Node), operand.Field)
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
	call.Args = slices.Grow(call.Args, len(names))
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
