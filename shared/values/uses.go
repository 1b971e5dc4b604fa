package values

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// Use is a variable, or an input of a template, that has had a part in a value.
type Use struct {
	Name string
	// At is the line that mentions it.
	At diag.Origin
	// Definition is its value, which may have uses of its own.
	Definition *Node
	// Through is the line that brings in the object which defines it, if there is one.
	Through diag.Origin
}

// Definition is the line of a Use, as reports show it.
type Definition struct {
	Name   string      `json:"name" secret:"none"`
	Origin diag.Origin `json:"origin"`
}

// AllUses returns the uses of a node and of all below it, in order. It may be called on nil.
func (n *Node) AllUses() []Use {
	if n == nil {
		return nil
	}
	return slices.Concat(n.Uses, lists.FlatMap(n.Parts(), (*Node).AllUses))
}

// Definitions lists the lines that define what a node uses. Each is followed by those that it uses itself.
func (n *Node) Definitions() []Definition { return n.appendDefinitions(nil) }

func (n *Node) appendDefinitions(all []Definition) []Definition {
	for _, use := range n.AllUses() {
		one := Definition{Name: use.Name, Origin: use.Definition.Origin}
		if one.Origin.Via = ""; !slices.Contains(all, one) {
			all = use.Definition.appendDefinitions(append(all, one))
		}
	}
	return all
}

// WithUses returns a tree that was made from some text, with each of that text's uses at the value on its line.
func (n *Node) WithUses(uses []Use) *Node {
	if len(uses) == 0 {
		return n
	}
	return RewriteShared(n, func(part *Node) {
		if !part.IsLeaf() || len(part.Items) > 0 {
			return
		}
		for _, use := range uses {
			if (spans(part.Origin, use.At) || spans(part.ValueAt, use.At)) && !slices.Contains(part.Uses, use) {
				part.Uses = append(slices.Clip(part.Uses), use)
			}
		}
	})
}

// spans reports whether a line is among those of a value.
func spans(value, at diag.Origin) bool {
	last := int(value.EndLine)
	if value.EndColumn <= 1 {
		last--
	}
	return value.Source == at.Source && value.Line <= at.Line && at.Line <= max(value.Line, last)
}
