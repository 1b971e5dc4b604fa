package resourceset

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// maxOutput is the limit on what the templates of one set print together.
const maxOutput = 16 << 20

// renderer runs the templates of one set.
type renderer struct {
	files  *source.Set
	budget int
}

// render runs an item of resources, which the operator prints as YAML first, or else a resourcesTemplate.
func (r *renderer) render(written *values.Node, inputs []*values.Node) (all []kustomize.Object, _ error) {
	text := []byte(written.Text)
	if written.Kind != values.Scalar {
		text, _ = yaml.Marshal(written.Plain()) // it has come from JSON
	}
	p, err := compile(string(text))
	if err != nil {
		return nil, r.failure(written, err)
	}
	for _, input := range inputs {
		out, err := p.run(input, &r.budget)
		if err != nil {
			return nil, r.failure(written, err)
		}
		if out.uses(input, unknownID) {
			return nil, ErrNeedsID
		}
		objects, err := provider.ObjectsOf(source.Span{Data: []byte(out.text.String()), Origin: diag.InFile("output")})
		if err != nil || written.Kind != values.Scalar && len(objects) == 0 {
			return nil, invalid(written.Origin, "this template does not give a Kubernetes object in YAML").
				Fix("check its indentation, and pass an input that is text through quote")
		}
		for _, object := range objects {
			node := placer{output: out, input: input, files: r.files}.place(object.Node, written)
			all = append(all, kustomize.Object{Node: node, DeclaredName: object.DeclaredName})
		}
	}
	return all, nil
}

var (
	// safeCause matches the parts of a template's error that name things, and quote no value.
	safeCause = regexp.MustCompile(`map has no entry for key "[\w.-]*"|function "\w+" not defined|` +
		`can't evaluate field \w+|error calling \w+|unclosed action|unexpected EOF`)
	errorLine = regexp.MustCompile(`^template: :(\d+)`)
)

func (r *renderer) failure(written *values.Node, err error) error {
	cause, at := cmp.Or(safeCause.FindString(err.Error()), "its syntax or the type of an input is wrong"), written.Origin
	if errors.Is(err, errTooLong) {
		cause = errTooLong.Error()
	}
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil && written.Kind == values.Scalar {
		line, _ := strconv.Atoi(match[1]) // digits
		at = written.Embedded(r.files).Place(line, 1)
	}
	return invalid(at, "the Flux operator cannot run this template: %s", cause).
		Fix(`each input needs every key that is read with a dot; get inputs "KEY" reads one that may be missing`)
}

// uses reports whether a line has read a part of the input that holds some text.
func (o *output) uses(input *values.Node, text string) bool {
	return slices.ContainsFunc(o.lines, func(line part) bool {
		return slices.ContainsFunc(line.inputs, func(path values.Path) bool {
			read, _ := deepest(input, path)
			return read != nil && read.Contains(func(n *values.Node) bool { return n.Text == text })
		})
	})
}

// deepest follows a path as far as it leads through maps. It returns nil for a key that is missing.
func deepest(node *values.Node, path values.Path) (*values.Node, values.Path) {
	for i, name := range path {
		if node == nil || node.Kind != values.Map {
			return node, path[:i]
		}
		node = node.Find(name)
	}
	return node, path
}

// placer gives the objects of one run the lines of their template.
type placer struct {
	*output
	input *values.Node
	files *source.Set
}

func (p placer) place(printed, written *values.Node) *values.Node {
	var tree map[string]any
	data, _ := json.Marshal(printed.Tree()) // it has come from JSON, and this gives whole numbers their type
	_ = json.Unmarshal(data, &tree)
	var placed *values.Node
	if written.Kind == values.Scalar {
		placed = p.moved(values.Bind(tree, printed, printed.Origin), written.Embedded(p.files)).WithUses(written.Uses)
	} else {
		placed = values.Rebind(tree, written, func(_ values.Path, _, now *values.Node) {
			now.Origin.Via = diag.ViaTemplate
		})
	}
	p.addUses(printed, placed, nil)
	return placed
}

func (p placer) lineAt(number int) part { return p.lines[min(max(number, 1), len(p.lines))-1] }

func (p placer) moved(printed *values.Node, template source.Span) *values.Node {
	move := func(at diag.Origin) diag.Origin {
		moved := template.Place(max(p.lineAt(at.Line).line, 1), at.Column)
		if last := p.lineAt(lastLine(at)).line; !template.Fixed && last > p.lineAt(at.Line).line {
			moved.EndLine, moved.EndColumn = int32(template.Origin.Line+last+1), 1
		}
		return moved
	}
	return values.Rewrite(printed, func(n *values.Node) { n.Origin, n.ValueAt = move(n.Origin), move(n.ValueAt) })
}

func lastLine(at diag.Origin) int {
	if at.EndColumn <= 1 {
		return max(at.Line, int(at.EndLine)-1)
	}
	return max(at.Line, int(at.EndLine))
}

// addUses walks two trees of one shape. placed is a copy of its own.
func (p placer) addUses(printed, placed *values.Node, path values.Path) {
	for name, field := range printed.Fields {
		p.addUses(field, placed.Fields[name], path.Child(name))
	}
	for i, item := range printed.Items {
		p.addUses(item, placed.Items[i], path)
	}
	if !printed.IsLeaf() || len(printed.Items) > 0 {
		return
	}
	isBlock := !placed.Embedded(p.files).Fixed
	for line := printed.Origin.Line; line <= lastLine(printed.Origin); line++ {
		at := placed.Origin
		if isBlock {
			at = placed.ValueAt.At(placed.ValueAt.Line+line-printed.ValueAt.Line, 0)
		}
		for _, read := range p.lineAt(line).inputs {
			definition, name := deepest(p.input, read)
			if definition == nil {
				continue
			}
			definition, inside := partFor(definition, placed, path)
			name = slices.Concat(values.Path{"inputs"}, name, inside)
			use := values.Use{Name: name.String(), At: at, Definition: definition}
			if !slices.Contains(placed.Uses, use) {
				placed.Uses, placed.Origin.Via = append(slices.Clip(placed.Uses), use), diag.ViaTemplate
			}
		}
	}
}

// partFor finds a value in a map that was printed whole, by the end of its path. Without one it returns the map.
func partFor(definition, value *values.Node, path values.Path) (*values.Node, values.Path) {
	for i := range path {
		if found := definition.Find(path[i:]...); found != nil &&
			found.Contains(func(n *values.Node) bool { return values.Equal(n.Plain(), value.Plain()) }) {
			return found, path[i:]
		}
	}
	return definition, nil
}
