package diag

import "strconv"

// Kind is the sort of input that a value came from.
type Kind string

// The kinds of origin. Their text is part of the JSON contract.
const (
	Chart      Kind = "chart"
	File       Kind = "file"
	Set        Kind = "set"
	SetString  Kind = "set-string"
	SetJSON    Kind = "set-json"
	SetFile    Kind = "set-file"
	SetLiteral Kind = "set-literal"
	Release    Kind = "release"
	Default    Kind = "default"
	Unknown    Kind = "unknown"
)

// Via says how a value reached a key other than the one it was written under.
type Via string

// The ways in which a value travels.
const (
	ViaGlobal Via = "global"
	ViaImport Via = "import"
	ViaAnchor Via = "anchor"
	// The last three are for values that a deployment tool puts together from a repository.
	ViaPatch        Via = "patch"
	ViaSubstitution Via = "substitution"
	ViaTemplate     Via = "template"
)

// Origin is a place in the input. Line and Column count from 1, and are 0 for a flag or a whole file.
type Origin struct {
	Kind   Kind   `json:"kind"`
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Via    Via    `json:"via,omitempty"`
	// EndLine and EndColumn are the place just after a value that was read as YAML, and otherwise 0.
	// They are small because every node of a tree holds two origins.
	EndLine   int32 `json:"-"`
	EndColumn int32 `json:"-"`
}

// InFile is the origin of a whole file of the user's.
func InFile(name string) Origin { return Origin{Kind: File, Source: name} }

// At returns the origin moved to a line and column, without an end.
func (o Origin) At(line, column int) Origin {
	o.Line, o.Column = line, column
	o.EndLine, o.EndColumn = 0, 0
	return o
}

// IsUser reports whether the user wrote this, and not a chart or a tool.
func (o Origin) IsUser() bool {
	return o.Kind != Chart && o.Kind != Default && o.Kind != Unknown && o.Kind != ""
}

// String is the short form, source:line.
func (o Origin) String() string {
	switch {
	case o.Source == "":
		return string(o.Kind)
	case o.Line == 0:
		return o.Source
	}
	return o.Source + ":" + strconv.Itoa(o.Line)
}

// Position is the form that editors jump to, source:line:column.
func (o Origin) Position() string {
	if o.Column == 0 {
		return o.String()
	}
	return o.String() + ":" + strconv.Itoa(o.Column)
}
