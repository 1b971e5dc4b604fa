package values

import "kustz-valtrace/shared/diag"

// Bind gives a plain value, which another reader has made, the positions of our own reading of the same text.
// The plain value decides. What placed does not have, in the same shape, gets the fallback origin.
func Bind(value any, placed *Node, fallback diag.Origin) *Node {
	kind := KindOf(value)
	if placed == nil || placed.Kind != kind && max(placed.Kind, kind) > Scalar {
		return FromPlain(value, fallback)
	}
	node := *placed
	node.Kind = kind
	switch value := value.(type) {
	case map[string]any:
		node.Fields = make(map[string]*Node, len(value))
		for name, field := range value {
			node.Fields[name] = Bind(field, placed.Fields[name], fallback)
		}
	case []any:
		if len(value) != len(placed.Items) {
			return FromPlain(value, fallback)
		}
		node.Items = make([]*Node, len(value))
		for i, item := range value {
			node.Items[i] = Bind(item, placed.Items[i], fallback)
		}
	default:
		node.Value = value
	}
	return &node
}
