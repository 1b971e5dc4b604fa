package spec

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Place says where a value was written. A value that was left out has the place of the section that lacks it.
type Place struct {
	// Key is the path in the merged file. The items of a plain list share their list's.
	Key values.Path
	// Node is nil if the value was left out, and a Null if a layer deleted it.
	Node *values.Node
	// Origin is the line of the value's key.
	Origin diag.Origin
}

// Given reports whether the value is there.
func (p Place) Given() bool { return p.Node != nil && p.Node.Kind != values.Null }

// Errorf makes an error that points at the value.
func (p Place) Errorf(rule, format string, args ...any) *diag.Finding {
	at := p.Origin
	if p.Given() && p.Node.Kind == values.Scalar && at.Via == "" {
		at = p.Node.ValueAt
	}
	return diag.Errorf(at, format, args...).Under(rule, p.Key.String())
}

// Warnf makes a warning that points at the value.
func (p Place) Warnf(rule, format string, args ...any) *diag.Finding {
	finding := p.Errorf(rule, format, args...)
	finding.Severity = diag.Warning
	return finding
}

// Below is the place of a field inside a Kubernetes shape.
func (p Place) Below(names ...string) Place {
	below := Place{Key: p.Key.Child(names...), Node: p.Node.Find(names...), Origin: p.Origin}
	if below.Node != nil {
		below.Origin = below.Node.Origin
	}
	return below
}

// Dir is the folder that a path written here starts from.
func (p Place) Dir() string {
	if p.Origin.Kind == diag.File {
		return filepath.Dir(p.Origin.Source)
	}
	return "."
}

// CheckLocal refuses a path written here that is a URL.
func (p Place) CheckLocal(written string) error {
	if strings.Contains(written, "://") {
		return p.Errorf("unreadable", "kustz reads only local files, so that every build gives the same").
			Fix("download it into the repository")
	}
	return nil
}

// NoFile is the error for a path written here that leads to no file.
func (p Place) NoFile(files *workspace.Workspace, written, path string) *diag.Finding {
	finding := p.Errorf("unreadable", "there is no file %s", path)
	if near, ok := diag.Nearest(filepath.Base(path), files.List(filepath.Dir(path))); ok && written != "" {
		return finding.Fix("did you mean %s?", filepath.Join(filepath.Dir(written), near))
	}
	return finding.Fix("check the path; it starts from the folder of the file that names it")
}

// Unreadable puts the error of reading a file here, at the line that names it.
func (p Place) Unreadable(path string, err error) *diag.Finding {
	cause := diag.From(err)[0]
	return p.Errorf(cause.Rule, "%s: %s", path, cause.Message).Fix("%s", cause.Hint)
}

func (p *Place) locate(at Place) { *p = at }

// Text is a scalar exactly as it was typed, so 1.10 and NO stay what they are.
type Text struct {
	Place
	Value string
}

// Int is a whole number that is not negative.
type Int = Kube[int32]

// Bool is true or false.
type Bool = Kube[bool]

// Kube is a value of one of Kubernetes' own types, with its place.
type Kube[T any] struct {
	Place
	Value T
}

// wrapper is a type that stands for its Value.
type wrapper interface{ value() reflect.Value }

func (t *Text) value() reflect.Value    { return reflect.ValueOf(&t.Value).Elem() }
func (k *Kube[T]) value() reflect.Value { return reflect.ValueOf(&k.Value).Elem() }

// Strings returns the texts without their places.
func Strings(texts []Text) []string {
	return lists.Map(texts, func(text Text) string { return text.Value })
}

// Names lists in order the keys of a map that no layer has deleted.
func Names(texts map[string]Text) []string {
	return slices.DeleteFunc(lists.Keys(texts), func(name string) bool { return !texts[name].Given() })
}

// Pairs returns the entries of a map that no layer has deleted, without their places.
func Pairs(texts map[string]Text) map[string]string {
	plain := map[string]string{}
	for _, name := range Names(texts) {
		plain[name] = texts[name].Value
	}
	return plain
}
