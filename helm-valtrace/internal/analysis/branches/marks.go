package branches

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"
)

// The marks of a block that runs, and of one that may.
const (
	ranMark    = "valtrace/ran"
	shadowMark = "valtrace/shadow"
)

// withMarks spells the file anew. It prints what it did before.
func (f *file) withMarks() string {
	var text strings.Builder
	for _, root := range f.roots {
		if root.define == f.Name {
			text.WriteString(root.withMarks())
		} else {
			fmt.Fprintf(&text, "{{define %q}}%s{{end}}", root.define, root.withMarks())
		}
	}
	return text.String()
}

func (b *block) mark(name string) string {
	if !b.isWatched {
		return ""
	}
	return fmt.Sprintf(`{{if lookup %q %q "" ""}}{{end}}`, name, b.id)
}

func (b *block) withMarks() string {
	var text strings.Builder
	text.WriteString(b.mark(ranMark))
	for _, node := range b.nodes {
		switch one := b.branches[node]; {
		case one != nil:
			if b.open == "" && one.open != "" {
				text.WriteString(one.shadow(missing{}))
			}
			text.WriteString(one.around((*block).withMarks))
		case strings.HasSuffix(node.String(), "{"): // which would run into the next action
			fmt.Fprintf(&text, "{{%q}}", node.String())
		default:
			text.WriteString(node.String())
		}
	}
	return text.String()
}

// around spells the branch with other text in its arms.
func (b *branch) around(body func(*block) string) string {
	text := fmt.Sprintf("{{%s %s}}%s", b.keyword, b.pipe, body(b.then))
	if b.otherwise != nil {
		text += "{{else}}" + body(b.otherwise)
	}
	return text + "{{end}}"
}

// missing is what a shadow does not have at some place: the dot, and the variables of the actions that it leaves out.
type missing struct {
	dot       bool
	variables []string
}

func (m missing) with(pipe *parse.PipeNode) missing {
	for _, variable := range pipe.Decl {
		m.variables = append(slices.Clip(m.variables), variable.Ident[0])
	}
	return m
}

func (m missing) isUsedBy(node parse.Node) (isUsed bool) {
	walk(node, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.DotNode, *parse.FieldNode:
			isUsed = isUsed || m.dot
		case *parse.VariableNode:
			isUsed = isUsed || slices.Contains(m.variables, node.Ident[0])
		}
	})
	return isUsed
}

// shadow is "" for a block that has no mark in it.
func (b *block) shadow(lacks missing) string {
	if b == nil {
		return ""
	}
	text := b.mark(shadowMark)
	for _, node := range b.nodes {
		if one := b.branches[node]; one != nil {
			text += one.shadow(lacks)
		} else if one, isAction := node.(*parse.ActionNode); isAction {
			lacks = lacks.with(one.Pipe)
		}
	}
	return text
}

func (b *branch) shadow(lacks missing) string {
	if b.open == "" && !lacks.isUsedBy(b.pipe) && !b.pipe.IsAssign {
		arms := map[*block]string{b.then: b.then.shadow(lacks), b.otherwise: b.otherwise.shadow(lacks)}
		if arms[b.then]+arms[b.otherwise] == "" {
			return ""
		}
		return b.around(func(arm *block) string { return arms[arm] })
	}
	arm := func(outcome bool, body string) string {
		if body == "" {
			return ""
		}
		return fmt.Sprintf("{{if %s}}%s{{end}}", b.mayBe(outcome, b.pipe, lacks), body)
	}
	inside := lacks.with(b.pipe)
	otherwise := arm(false, b.otherwise.shadow(inside))
	inside.dot = inside.dot || b.keyword != "if"
	return arm(true, b.then.shadow(inside)) + otherwise
}

// mayBe returns a condition that holds if some answer to the open questions gives a node the outcome.
func (b *branch) mayBe(outcome bool, node parse.Node, lacks missing) string {
	spelled, function := node.String(), ""
	if pipe, isPipe := node.(*parse.PipeNode); isPipe {
		spelled = (&parse.PipeNode{Cmds: pipe.Cmds}).String()
		if args := pipe.Cmds[0].Args; len(pipe.Cmds) == 1 {
			switch function = args[0].String(); {
			case len(args) == 1:
				return b.mayBe(outcome, args[0], lacks)
			case function == "not":
				return b.mayBe(!outcome, args[1], lacks)
			case function == "and" || function == "or":
				text := "(or"
				if outcome == (function == "and") {
					text = "(and"
				}
				for _, arg := range args[1:] {
					text += " " + b.mayBe(outcome, arg, lacks)
				}
				return text + ")"
			}
		}
	}
	// An API that the render is offered is one that the cluster serves.
	isDecided := b.scope.asks(node) == "" || !outcome && strings.HasSuffix(function, ".APIVersions.Has")
	switch {
	case !isDecided || lacks.isUsedBy(node):
		return "true"
	case outcome:
		return "(" + spelled + ")"
	}
	return "(not (" + spelled + "))"
}
