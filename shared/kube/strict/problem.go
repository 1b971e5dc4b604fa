package strict

import (
	"fmt"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
)

// Kind is the sort of a problem.
type Kind string

// The kinds of problem.
const (
	UnknownField Kind = "unknown-field"
	WrongType    Kind = "wrong-type"
)

// Problem is one field that the API server would refuse. It holds no value, so it can leak none.
type Problem struct {
	Kind  Kind
	Field manifest.Field
	// Wanted and Got are set for a wrong type.
	Wanted, Got Type
	// Nearest is the name that an unknown field is likely a slip for, or "".
	Nearest string
	// Belongs is the place, one level up or down, that has a field of the unknown one's name. It may be nil.
	Belongs manifest.Field
	// Known lists the fields that may stand in an unknown one's place.
	Known []string
}

// String says what is wrong, without naming the object.
func (p Problem) String() string {
	if p.Kind == UnknownField {
		return fmt.Sprintf("Kubernetes knows no field %s", p.Field)
	}
	if p.Wanted == Quantity || p.Wanted == Base64 || p.Wanted == Time {
		return fmt.Sprintf("Kubernetes wants %s in %s", p.Wanted, p.Field)
	}
	return fmt.Sprintf("Kubernetes wants %s in %s, and gets %s", p.Wanted, p.Field, p.Got)
}

// Hint says how to mend the problem, in terms of the object's own fields.
func (p Problem) Hint() string {
	switch {
	case p.Belongs != nil:
		return fmt.Sprintf("move it to %s", p.Belongs)
	case p.Nearest != "":
		return fmt.Sprintf("did you mean %s?", p.Nearest)
	case p.Kind == UnknownField:
		return "remove it; kubectl explain lists the fields"
	case p.NeedsQuotes():
		return "put it in quotes"
	}
	return fmt.Sprintf("write %s", p.Wanted)
}

// NeedsQuotes reports whether a number or a boolean stands where Kubernetes wants text.
func (p Problem) NeedsQuotes() bool { return p.Wanted == Text && (p.Got == Number || p.Got == Boolean) }

// unknownField describes a name that the map at a field does not take. outer is the shape of the map around that one.
func unknownField(at manifest.Field, name string, shape, outer *Shape) Problem {
	problem := Problem{Kind: UnknownField, Field: at.Key(name), Known: shape.Names()}
	problem.Nearest, _ = diag.Nearest(name, problem.Known)
	if problem.Nearest == "" {
		problem.Nearest = diag.Swapped(name, problem.Known...)
	}
	if problem.Nearest != "" {
		return problem
	}
	var places []manifest.Field
	if outer != nil && outer.Fields[name] != nil {
		places = append(places, mapAround(at).Key(name))
	}
	for _, sibling := range problem.Known {
		if shape.Fields[sibling].Fields[name] != nil && sibling != "status" {
			places = append(places, at.Key(sibling).Key(name))
		}
	}
	if len(places) == 1 {
		problem.Belongs = places[0]
	}
	return problem
}

// mapAround returns the nearest map that a field lies in.
func mapAround(field manifest.Field) manifest.Field {
	for field[len(field)-1].IsItem() {
		field = field[:len(field)-1]
	}
	return field[:len(field)-1]
}
