package branches

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/replay"
)

// side holds the templates of one release.
type side struct {
	Edit
	release Release
	edited  *file
	// helpers holds all that the chart defines, and asked what each has been found to ask.
	helpers replay.Trees
	asked   map[string]Open
	blocks  int
}

// file is a template. That of a side which lacks it has no blocks.
type file struct {
	*engine.File
	// roots are its own text and its defines, and blocks those with all beneath them.
	roots, blocks []*block
}

// block is the body of a template, or one arm of an if, a with or a range.
type block struct {
	id, define string
	nodes      []parse.Node
	branches   map[parse.Node]*branch
	// signature is the same on both sides unless the block, its condition or an open one around it is edited.
	signature string
	// open is what a condition on the way asks.
	open        Open
	openActions []action
	calls       []string

	isWatched bool
	// printsOpen is what an edited action of its own asks.
	printsOpen Open
}

type action struct {
	text string
	open Open
}

type branch struct {
	keyword         string
	pipe            *parse.PipeNode
	open            Open
	then, otherwise *block
	// scope tells which parts of the condition are open.
	scope *scope
}

// scope is one template, with the variables that hold something open.
type scope struct {
	*side
	file      *file
	define    string
	variables map[string]Open
}

func (e Edit) read(release Release) *side {
	s := &side{Edit: e, release: release, edited: &file{}, helpers: replay.Trees{}, asked: map[string]Open{}}
	for _, part := range slices.Backward(release.Chart.All()) { // a parent's define wins
		for _, template := range part.Templates {
			trees, _ := part.Syntax(template) // a template that is rendered has parsed
			maps.Copy(s.helpers, trees)
		}
	}
	for _, template := range release.Part.Templates {
		if template.Name == e.Name {
			s.edited = s.readFile(release.Part, template)
		}
	}
	return s
}

func (s *side) allFiles() (files []*file) {
	for _, part := range s.release.Chart.All() {
		for _, template := range part.Templates {
			if template == s.edited.File {
				files = append(files, s.edited)
			} else if !engine.IsNotes(template.Name) {
				files = append(files, s.readFile(part, template))
			}
		}
	}
	return files
}

func (s *side) readFile(part *engine.Chart, template *engine.File) *file {
	f := &file{File: template}
	trees, _ := part.Syntax(template) // as in read
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		in := &scope{side: s, file: f, define: name, variables: map[string]Open{}}
		f.roots = append(f.roots, in.block(trees[name].Root, name, "", ""))
	}
	return f
}

// block reads a list, which may be nil. way spells the open conditions around it, and own is its own.
func (in *scope) block(list *parse.ListNode, way, own string, open Open) *block {
	in.blocks++
	b := &block{id: strconv.Itoa(in.blocks), define: in.define, open: open, branches: map[parse.Node]*branch{}}
	in.file.blocks = append(in.file.blocks, b)
	if list != nil {
		b.nodes = list.Nodes
	}
	var text strings.Builder
	for _, node := range b.nodes {
		if arms := replay.BranchOf(node); arms != nil {
			b.branches[node] = in.branch(arms, way, open)
			b.calls = append(b.calls, callsIn(arms.Pipe)...)
			continue
		}
		text.WriteString(node.String())
		b.calls = append(b.calls, callsIn(node)...)
		if one, isAction := node.(*parse.ActionNode); isAction {
			if asks := in.declare(one.Pipe, open); asks != "" {
				b.openActions = append(b.openActions, action{node.String(), asks})
			}
		}
	}
	b.signature = strings.Join([]string{way, own, withoutComments(text.String())}, "\x00")
	return b
}

var keywords = map[parse.NodeType]string{parse.NodeIf: "if", parse.NodeWith: "with", parse.NodeRange: "range"}

func (in *scope) branch(node *parse.BranchNode, way string, around Open) *branch {
	b := &branch{keyword: keywords[node.NodeType], pipe: node.Pipe, open: in.declare(node.Pipe, ""), scope: in}
	arm := func(list *parse.ListNode, name string) *block {
		own := name + " " + node.Pipe.String()
		if b.open != "" {
			return in.block(list, way+"\x00"+own, own, cmp.Or(around, b.open))
		}
		return in.block(list, way, own, around)
	}
	b.then = arm(node.List, b.keyword)
	// Under an open condition, that nothing happens is an outcome too.
	if node.ElseList != nil || b.open != "" {
		b.otherwise = arm(node.ElseList, "else")
	}
	return b
}

// declare returns what a pipeline asks, and passes that on to its variables. So does an open condition around it.
func (in *scope) declare(pipe *parse.PipeNode, around Open) Open {
	asks := in.asks(pipe)
	for _, variable := range pipe.Decl {
		if name := variable.Ident[0]; pipe.IsAssign {
			in.variables[name] = cmp.Or(in.variables[name], asks, around)
		} else {
			in.variables[name] = cmp.Or(in.variables[name], asks)
		}
	}
	return asks
}

var comment = regexp.MustCompile(`(?m)(^|[ \t])#.*$`)

func withoutComments(text string) string {
	var lines []string
	for line := range strings.Lines(comment.ReplaceAllString(text, "")) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

var chance = regexp.MustCompile(`^(rand[A-Z].*|now|ago|uuidv4|shuffle)$`)

// asks returns the first open question in a node, or in the helpers that it calls.
func (in *scope) asks(node parse.Node) (open Open) {
	walk(node, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.IdentifierNode:
			if node.Ident == "lookup" && !in.Templated {
				open = cmp.Or(open, Lookup)
			} else if chance.MatchString(node.Ident) {
				open = cmp.Or(open, Chance)
			}
		case *parse.FieldNode:
			open = cmp.Or(open, in.asksField(node.Ident))
		case *parse.ChainNode:
			open = cmp.Or(open, in.asksField(node.Field))
		case *parse.VariableNode:
			open = cmp.Or(open, in.variables[node.Ident[0]], in.asksField(node.Ident))
		}
	})
	for _, name := range callsIn(node) {
		open = cmp.Or(open, in.helperAsks(name))
	}
	return open
}

func (s *side) asksField(names []string) Open {
	has := func(name string) bool { return slices.Contains(names, name) }
	switch options := s.release.Options; {
	case has("Values") || has("HelmVersion"):
	case has("KubeVersion"):
		// Charts keep branches for versions that nobody runs, and an edit that shows here has been seen.
		if has("Capabilities") && options.KubeVersion == "" && s.IsIdle {
			return KubeVersion
		}
	case has("Capabilities"):
		return APIs
	case (has("IsInstall") || has("IsUpgrade")) && !s.Templated && options.Revision <= 1:
		return Upgrade
	}
	return ""
}

func (s *side) helperAsks(name string) Open {
	if _, isKnown := s.asked[name]; !isKnown && s.helpers[name] != nil {
		s.asked[name] = "" // for one that calls itself
		s.asked[name] = (&scope{side: s}).asks(s.helpers[name].Root)
	}
	return s.asked[name]
}

// callsIn lists the helpers that a node names.
func callsIn(node parse.Node) (names []string) {
	walk(node, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.TemplateNode:
			names = append(names, node.Name)
		case *parse.CommandNode:
			if len(node.Args) > 1 && node.Args[0].String() == "include" {
				if name, isText := node.Args[1].(*parse.StringNode); isText {
					names = append(names, name.Text)
				}
			}
		}
	})
	return names
}

// walk visits a node and all that it holds, apart from the variables that it declares.
func walk(node parse.Node, visit func(parse.Node)) {
	visit(node)
	var below []parse.Node
	if arms := replay.BranchOf(node); arms != nil {
		if below = append(below, arms.Pipe, arms.List); arms.ElseList != nil {
			below = append(below, arms.ElseList)
		}
	}
	switch node := node.(type) {
	case *parse.ListNode:
		below = node.Nodes
	case *parse.ActionNode:
		below = append(below, node.Pipe)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			below = append(below, node.Pipe)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			below = append(below, command)
		}
	case *parse.CommandNode:
		below = node.Args
	case *parse.ChainNode:
		below = append(below, node.Node)
	}
	for _, one := range below {
		walk(one, visit)
	}
}
