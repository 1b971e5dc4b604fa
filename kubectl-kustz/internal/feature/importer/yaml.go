package importer

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// order ranks the keys of a map. Those of one rank go by the alphabet.
type order func(key values.Path) int

func objectOrder(key values.Path) int {
	return -1 - slices.Index([]string{
		"path", "from", "op", "metadata", "mountPath", "port", "containerPort", "name", "kind", "apiVersion",
	}, key[len(key)-1])
}

// formatOrder follows the fields of the format, as kubectl kustz default does.
func formatOrder(fields []string) order {
	return func(key values.Path) int {
		inEntry := len(key) > 1 && spec.ListsContainers(key[0])
		if inEntry {
			key = values.Path{"service"}.Child(key[1:]...)
		}
		i := slices.IndexFunc(fields, func(field string) bool {
			return strings.HasPrefix(field+".", key.String()+".")
		})
		if i >= 0 {
			return i
		}
		if inEntry && len(key) == 2 { // a field that the service lacks, such as a schedule
			return len(fields)
		}
		return objectOrder(key)
	}
}

// encode writes YAML for people to edit.
func encode(value any, rank order) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoderWithOptions(&text, &yaml.EncoderOptions{SeqIndent: yaml.WideSequenceStyle})
	_ = encoder.Encode(toNode(nil, value, rank)) // a failure shows when the draft is built
	return text.Bytes()
}

// flowWidth is how long a list of words may be and still stand on one line.
const flowWidth = 50

func toNode(path values.Path, value any, rank order) *yaml.Node {
	node := &yaml.Node{}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		names := lists.Keys(value)
		slices.SortStableFunc(names, func(a, b string) int {
			return cmp.Compare(rank(path.Child(a)), rank(path.Child(b)))
		})
		for _, name := range names {
			node.Content = append(node.Content, textNode(name), toNode(path.Child(name), value[name], rank))
		}
	case []any:
		width := 0
		for _, item := range value {
			child := toNode(path, item, rank)
			width += len(child.Value) + 2
			if child.Kind != yaml.ScalarNode || strings.ContainsAny(child.Value, ":\n") {
				width += flowWidth
			}
			node.Content = append(node.Content, child)
		}
		node.Kind = yaml.SequenceNode
		if width <= flowWidth {
			node.Style = yaml.FlowStyle
		}
	case string:
		return textNode(value)
	default:
		_ = node.Encode(value) // a number, a boolean or a null
	}
	return node
}

// textNode also quotes what only YAML 1.1 takes for something else, and what the encoder cannot indent as a block.
func textNode(text string) *yaml.Node {
	node := yaml.NewStringRNode(text).YNode()
	if yaml.IsValueNonString(text) || text == "<<" || strings.TrimLeft(text, " \t\n") != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
