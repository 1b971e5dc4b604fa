package values

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Dialect holds the points on which YAML readers differ. The zero Dialect takes keys as they are typed.
type Dialect struct {
	// Key spells a map key.
	Key func(key *yaml.Node) string
	// MergeInPlace lets a << overwrite the keys above it, as Helm's reader does, against the YAML spec.
	MergeInPlace bool
	// Split cuts a file into parts, of each of which only the first document is read. Without it, all are.
	Split func(file source.Span) []source.Span
	// onlyStarts leaves out where values end, which takes a fifth of the time.
	onlyStarts bool
}

// Parse is the one reader of YAML with positions. It enforces the size limits, and leaves out empty documents.
// The findings are keys that are given twice, of which the last one counts, and keys that are not text.
// The error is for text that cannot be read at all.
func (d Dialect) Parse(file source.Span) (documents []*Node, findings diag.List, err error) {
	parts := []source.Span{file}
	perPart := -1
	if d.Split != nil {
		if err := file.CheckBulk(); err != nil {
			return nil, nil, err
		}
		parts = d.Split(file)
		perPart = 1
	}
	var budget source.Budget
	for _, part := range parts {
		roots, err := part.Documents(perPart)
		if err != nil {
			return nil, nil, err
		}
		if err := budget.Spend(part, roots...); err != nil {
			return nil, nil, err
		}
		r := &reader{Dialect: d, span: part}
		if d.onlyStarts {
			r.place = func(first, _ *yaml.Node) diag.Origin { return part.At(first) }
		} else {
			r.place = part.Ranges().Of
		}
		for _, root := range roots {
			if document := r.node(root, root, nil, ""); document.Kind != Null {
				documents = append(documents, document)
			}
		}
		findings = append(findings, r.findings...)
	}
	return documents, findings, nil
}

// Parse reads YAML in the zero Dialect.
func Parse(file source.Span) ([]*Node, diag.List, error) { return Dialect{}.Parse(file) }

type reader struct {
	Dialect
	span     source.Span
	place    func(first, last *yaml.Node) diag.Origin
	findings diag.List
	// alias is the one whose anchor is being read.
	alias *Alias
}

func (r *reader) node(key, value *yaml.Node, path Path, via diag.Via) *Node {
	node := &Node{Origin: r.place(key, value), Alias: r.alias}
	if value.Kind == yaml.AliasNode {
		node.Alias = &Alias{At: r.span.At(value), Outer: r.alias}
		r.alias = node.Alias
		defer func() { r.alias = r.alias.Outer }()
		value, via = value.Alias, diag.ViaAnchor
		node.ValueAt = r.place(value, value)
	} else {
		node.ValueAt = r.span.At(value)
		node.ValueAt.EndLine, node.ValueAt.EndColumn = node.Origin.EndLine, node.Origin.EndColumn
	}
	if via == "" {
		node.Anchor = value.Anchor
	}
	node.Origin.Via = cmp.Or(node.Origin.Via, via)
	if value.Style&yaml.TaggedStyle != 0 {
		node.Tag = value.Tag
	}
	switch value.Kind {
	case yaml.MappingNode:
		node.Kind = Map
		node.Fields = r.fields(value, path, via)
	case yaml.SequenceNode:
		node.Kind = List
		for _, item := range value.Content {
			node.Items = append(node.Items, r.node(item, item, path, via))
		}
	default:
		node.Text = value.Value
		node.Quoted = value.Style&^yaml.TaggedStyle != 0
		node.Value = scalar(value)
		node.Kind = KindOf(node.Value)
	}
	return node
}

// scalar types a value by YAML 1.2. What JSON has no type for stays text.
func scalar(node *yaml.Node) any {
	switch node.Tag {
	case "!!null":
		return nil
	case "!!bool":
		return decodeAs[bool](node)
	case "!!int":
		return decodeAs[int64](node)
	case "!!float":
		return decodeAs[float64](node)
	}
	return node.Value
}

func decodeAs[T bool | int64 | float64](node *yaml.Node) any {
	var value T
	if node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

func (r *reader) fields(mapping *yaml.Node, path Path, via diag.Via) map[string]*Node {
	fields := make(map[string]*Node, len(mapping.Content)/2)
	written := make(map[string]*Node, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			for name, field := range r.merged(key, value, path) {
				if r.MergeInPlace || written[name] == nil {
					fields[name] = field
				}
			}
			continue
		}
		name, ok := r.name(key, path)
		if !ok {
			continue
		}
		at := path.Child(name)
		field := r.node(key, value, at, via)
		if earlier := written[name]; earlier != nil {
			r.findings.Add(diag.Errorf(field.Origin, "%s is given twice", at).Under("duplicate-key", at.String()).
				See(earlier.Origin, "first given here").Fix("keep one of them, or join them into one"))
			field = replace(earlier, field)
		}
		fields[name], written[name] = field, field
	}
	return fields
}

// merged returns the fields that a << brings in. In a list of maps, the first one wins.
func (r *reader) merged(key, value *yaml.Node, path Path) map[string]*Node {
	from := r.node(key, value, path, diag.ViaAnchor)
	sources := []*Node{from}
	if from.Kind == List {
		sources = from.Items
	}
	fields := map[string]*Node{}
	for _, mapping := range sources {
		if mapping.Kind != Map {
			r.findings.Add(diag.Errorf(r.span.At(key), "<< takes a map, and this is %s", mapping.Kind).
				Under(diag.RuleSyntax, path.String()).Fix("write <<: *anchor, with the anchor on a map"))
		}
		for name, field := range mapping.Fields {
			if fields[name] == nil {
				fields[name] = field
			}
		}
	}
	return fields
}

func (r *reader) name(key *yaml.Node, path Path) (string, bool) {
	at := r.span.At(key)
	if key.Kind == yaml.AliasNode {
		key = key.Alias
	}
	switch {
	case key.Kind != yaml.ScalarNode:
		r.findings.Add(diag.Errorf(at, "a map or a list is used as a key").Under(diag.RuleSyntax, path.String()).
			Fix("quote a value that starts with {{"))
		return "", false
	case r.Key != nil:
		return r.Key(key), true
	}
	return key.Value, true
}
