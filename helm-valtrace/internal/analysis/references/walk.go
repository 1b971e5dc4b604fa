package references

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/lists"
)

const (
	// basePath stands for .Template.BasePath.
	basePath = "\xfftemplates"
	// maxCalls bounds templates that call themselves with ever deeper values.
	maxCalls = 12
)

// walker runs templates on values that stand for keys, through both branches of every condition.
type walker struct {
	defined map[string][]*parse.Tree
	// results holds the output of each named template, for each argument that it has had.
	results map[string]*value
	// calls are the named templates that are being walked.
	calls []string
}

// frame holds the variables in scope. Inner frames share the cells, so that = reaches outwards.
type frame struct {
	dot       *value
	variables map[string]**value
	out       *output
}

// output is what a template writes. If that is nothing but YAML of values, its caller can read them back.
type output struct {
	encoded []*value
	hasText bool
}

func (o *output) write(v *value) {
	switch {
	case v != nil && v.isBlank:
	case v != nil && v.encoded != nil && len(v.keys) == 0:
		o.encoded = append(o.encoded, encodedIn(v))
	default:
		v.markPrinted()
		o.hasText = true
	}
}

func (o *output) result() *value {
	switch {
	case o.hasText:
		for _, encoded := range o.encoded {
			encoded.escape()
		}
		return nil
	case len(o.encoded) == 0:
		return &value{isBlank: true}
	}
	return &value{encoded: either(o.encoded...)}
}

func (f frame) inner() frame { return frame{f.dot, maps.Clone(f.variables), f.out} }

// run walks templates that stand for each other, and returns their output.
func (w *walker) run(dot *value, trees ...*parse.Tree) *value {
	out := &output{}
	for _, tree := range trees {
		w.list(tree.Root, frame{dot, map[string]**value{"$": new(dot)}, out})
	}
	return out.result()
}

// include walks a named template, and returns its output. If the name is computed, it may be any of them.
func (w *walker) include(name, argument *value) *value {
	var identity strings.Builder
	argument.writeIdentity(&identity, 0)
	if name.name() != anyName {
		return w.includeOne(name.name(), argument, identity.String())
	}
	for _, name := range slices.Sorted(maps.Keys(w.defined)) {
		w.includeOne(name, argument, identity.String()).escape()
	}
	return nil
}

func (w *walker) includeOne(name string, argument *value, identity string) *value {
	call := name + "\xff" + identity
	if result, isDone := w.results[call]; isDone {
		return result
	}
	if len(w.calls) > maxCalls || slices.Contains(w.calls, name) || w.defined[name] == nil {
		argument.escape()
		return nil
	}
	w.results[call] = nil
	w.calls = append(w.calls, name)
	w.results[call] = w.run(argument, w.defined[name]...)
	w.calls = w.calls[:len(w.calls)-1]
	return w.results[call]
}

func (w *walker) list(list *parse.ListNode, f frame) {
	if list == nil {
		return
	}
	for _, item := range list.Nodes {
		switch item := item.(type) {
		case *parse.TextNode:
			f.out.hasText = f.out.hasText || len(bytes.TrimSpace(item.Text)) > 0
		case *parse.ActionNode:
			result := w.pipe(item.Pipe, f)
			if len(item.Pipe.Decl) == 0 {
				f.out.write(result)
			}
		case *parse.TemplateNode:
			f.out.write(w.include(&value{text: &item.Name}, w.pipe(item.Pipe, f)))
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			w.branch(replay.BranchOf(item), f.inner())
		}
	}
}

func (w *walker) branch(branch *parse.BranchNode, f frame) {
	subject := w.pipe(branch.Pipe, f)
	body := f.inner()
	switch branch.NodeType {
	case parse.NodeIf:
		subject.mark(Tested)
	case parse.NodeWith:
		subject.mark(Tested)
		body.dot = subject
	case parse.NodeRange:
		body.dot = subject.field(anyName)
		for i, variable := range branch.Pipe.Decl {
			body.variables[variable.Ident[0]] = new(*value)
			if i == len(branch.Pipe.Decl)-1 {
				*body.variables[variable.Ident[0]] = body.dot
			}
		}
	}
	w.list(branch.List, body)
	w.list(branch.ElseList, f)
}

func (w *walker) pipe(pipe *parse.PipeNode, f frame) *value {
	if pipe == nil {
		return nil
	}
	var result *value
	for i, command := range pipe.Cmds {
		arguments := lists.Map(command.Args[1:], func(argument parse.Node) *value { return w.operand(argument, f) })
		if i > 0 {
			arguments = append(arguments, result)
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = w.call(function.Ident, arguments)
		} else {
			result = w.operand(command.Args[0], f)
			either(arguments...).escape() // those of a method
		}
	}
	for _, variable := range pipe.Decl {
		if cell := f.variables[variable.Ident[0]]; pipe.IsAssign && cell != nil {
			*cell = eitherOrComputed(*cell, result)
		} else {
			f.variables[variable.Ident[0]] = new(result)
		}
	}
	return result
}

func (w *walker) operand(operand parse.Node, f frame) *value {
	switch operand := operand.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return f.dot.path(operand.Ident)
	case *parse.VariableNode:
		if cell := f.variables[operand.Ident[0]]; cell != nil {
			return (*cell).path(operand.Ident[1:])
		}
	case *parse.ChainNode:
		return w.operand(operand.Node, f).path(operand.Field)
	case *parse.PipeNode:
		return w.pipe(operand, f)
	case *parse.StringNode:
		return &value{text: &operand.Text}
	case *parse.IdentifierNode:
		return w.call(operand.Ident, nil)
	}
	return nil
}
