package resourceset

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// markPrefix starts the text that a program prints before each of its parts, and that its output takes out again.
const markPrefix = "\x00mark "

// program is a template that tells, as it runs, which of its parts is printing.
type program struct {
	*template.Template
	text  string
	parts []part
	// variables holds the inputs from which each variable of the template is set.
	variables map[string][]values.Path
	input     map[string]any
}

// part is a text or an action.
type part struct {
	line   int
	isText bool
	// inputs are those that it mentions, and then those of the conditions and the loops around it.
	inputs []values.Path
}

func compile(text string) (p *program, err error) {
	p = &program{text: text, variables: map[string][]values.Path{}}
	toYAML := func(value any) (string, error) {
		data, err := yaml.Marshal(value)
		return string(data), err
	}
	p.Template, err = template.New("").Delims("<<", ">>").Option("missingkey=error").
		Funcs(sprig.HermeticTxtFuncMap()).
		Funcs(template.FuncMap{
			"inputs": func() any { return p.input }, "slugify": slugify, "toYaml": toYAML, "mustToYaml": toYAML,
		}).
		Parse(text)
	if err != nil {
		return nil, err
	}
	for _, defined := range p.Templates() {
		p.mark(defined.Root, nil)
	}
	return p, nil
}

// slugify cuts at a dash, to the length of a label's value. The library would take that length from a global.
func slugify(text string) string {
	const length = 63
	if text = slug.Make(text); len(text) <= length {
		return text
	}
	if dash := strings.LastIndexByte(text[:length+1], '-'); dash >= 0 {
		return text[:dash]
	}
	return text[:length]
}

func (p *program) mark(list *parse.ListNode, around []values.Path) {
	if list == nil {
		return
	}
	// The first mark counts each round of a loop that prints nothing against the limit.
	nodes := []parse.Node{p.newMark(list, around)}
	for _, node := range list.Nodes {
		inputs := append(p.mentions(node), around...)
		if branch := replay.BranchOf(node); branch != nil {
			p.mark(branch.List, inputs)
			p.mark(branch.ElseList, inputs)
		}
		nodes = append(nodes, p.newMark(node, inputs), node)
	}
	list.Nodes = nodes
}

func (p *program) newMark(node parse.Node, inputs []values.Path) parse.Node {
	line := 1 + strings.Count(p.text[:node.Position()], "\n")
	p.parts = append(p.parts, part{line: line, isText: node.Type() == parse.NodeText, inputs: inputs})
	return &parse.TextNode{NodeType: parse.NodeText, Text: []byte(markPrefix + strconv.Itoa(len(p.parts)-1))}
}

// mentions returns the paths of the inputs that a node reads.
func (p *program) mentions(node parse.Node) (paths []values.Path) {
	if branch := replay.BranchOf(node); branch != nil {
		return p.mentions(branch.Pipe)
	}
	switch node := node.(type) {
	case *parse.ActionNode:
		return p.mentions(node.Pipe)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			return p.mentions(node.Pipe)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			paths = append(paths, p.mentionsIn(command.Args)...)
		}
		for _, variable := range node.Decl {
			p.variables[variable.Ident[0]] = slices.Concat(paths, p.variables[variable.Ident[0]])
		}
	case *parse.IdentifierNode:
		if node.Ident == "inputs" {
			return []values.Path{nil}
		}
	case *parse.ChainNode:
		return below(p.mentions(node.Node), node.Field...)
	case *parse.VariableNode:
		return below(p.variables[node.Ident[0]], node.Ident[1:]...)
	}
	return paths
}

// mentionsIn reads a call such as get inputs "name" as a path.
func (p *program) mentionsIn(arguments []parse.Node) (paths []values.Path) {
	isLookup := slices.Contains([]string{"index", "get", "hasKey"}, arguments[0].String())
	for _, argument := range arguments {
		if key, isText := argument.(*parse.StringNode); isText && isLookup {
			paths = below(paths, key.Text)
		}
		paths = append(paths, p.mentions(argument)...)
	}
	return paths
}

func below(paths []values.Path, names ...string) []values.Path {
	return lists.Map(paths, func(path values.Path) values.Path { return path.Child(names...) })
}

// output is the text of one run, and what gave each of its lines.
type output struct {
	text    strings.Builder
	lines   []part
	parts   []part
	current part
	budget  *int
}

var errTooLong = errors.New("it prints more than the limit of 16 MiB")

func (p *program) run(input *values.Node, budget *int) (*output, error) {
	out := &output{lines: []part{{}}, parts: p.parts, budget: budget}
	p.input = input.Tree()
	return out, p.Execute(out, nil)
}

func (o *output) Write(data []byte) (int, error) {
	if *o.budget -= len(data); *o.budget < 0 {
		return 0, errTooLong
	}
	if number, isMark := strings.CutPrefix(string(data), markPrefix); isMark {
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(o.parts) {
			o.current = o.parts[i]
			return len(data), nil
		}
	}
	for i, text := range strings.Split(string(data), "\n") {
		if i > 0 {
			o.lines = append(o.lines, part{})
		}
		line := &o.lines[len(o.lines)-1]
		switch isBlank := strings.TrimSpace(text) == ""; {
		case isBlank && slices.Contains(data, '\n'): // nindent leaves the line before it alone
		case !o.current.isText:
			line.inputs = slices.Concat(o.current.inputs, line.inputs)
			if line.line == 0 && !isBlank {
				line.line = o.current.line
			}
		case line.line == 0 && !isBlank:
			line.line, line.inputs = o.current.line+i, slices.Concat(line.inputs, o.current.inputs)
		}
	}
	return o.text.Write(data)
}
