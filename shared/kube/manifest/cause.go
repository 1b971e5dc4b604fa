package manifest

import (
	"strconv"

	"kustz-valtrace/shared/diag"
)

// CauseKind is the sort of input that decides a field.
type CauseKind string

// The kinds of cause. Their text is part of the JSON contract.
const (
	// ByValue is a value in a values file, in kustz.yml or in a flag.
	ByValue CauseKind = "value"
	// ByChart is a chart's template, or its Chart.yaml.
	ByChart CauseKind = "chart"
	// ByManifest is a line of a manifest, a patch or a kustomization.
	ByManifest CauseKind = "manifest"
)

// Cause is an input that decides a field.
type Cause struct {
	Kind   CauseKind   `json:"kind"`
	Key    string      `json:"key,omitempty" secret:"key"`
	Origin diag.Origin `json:"origin,omitzero"`
}

// FirstOrigin returns the origin of the first cause, or an unknown one.
func FirstOrigin(causes []Cause) diag.Origin {
	if len(causes) == 0 || causes[0].Origin.Kind == "" {
		return diag.Origin{Kind: diag.Unknown}
	}
	return causes[0].Origin
}

// Causes is a tree in the shape of one object, which holds the causes of its parts. The zero Causes is ready.
// A list item is filed under its name, or under its Position.
type Causes struct {
	// Own holds the causes of this very part.
	Own   []Cause
	below map[string]*Causes
}

// Position is the name under which a list item is filed by its index.
func Position(index int) string { return "#" + strconv.Itoa(index) }

// In returns the part below some names, which it adds if need be.
func (c *Causes) In(names ...string) *Causes {
	for _, name := range names {
		if c.below == nil {
			c.below = map[string]*Causes{}
		}
		if c.below[name] == nil {
			c.below[name] = &Causes{}
		}
		c = c.below[name]
	}
	return c
}

// At is In for a field. It files list items by position.
func (c *Causes) At(field Field) *Causes {
	for _, step := range field {
		if step.IsItem() {
			c = c.In(Position(step.Index))
		} else {
			c = c.In(step.Name)
		}
	}
	return c
}

// Of returns the causes of a field or, if it has none, those of the nearest part around it. It may be called on nil.
func (c *Causes) Of(field Field) []Cause {
	causes, _ := c.nearest(field)
	return causes
}

func (c *Causes) nearest(field Field) (causes []Cause, depth int) {
	if c == nil {
		return nil, 0
	}
	if len(field) == 0 {
		return c.Own, 0
	}
	names := []string{field[0].Name}
	if field[0].IsItem() {
		// The position comes last and wins a tie, because a JSON patch goes by position and has the last word.
		names = append(names, Position(field[0].Index))
	}
	causes = c.Own
	for _, name := range names {
		found, below := c.below[name].nearest(field[1:])
		if len(found) > 0 && below+1 >= depth {
			causes, depth = found, below+1
		}
	}
	return causes, depth
}
