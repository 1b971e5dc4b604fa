package secret

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Redacted is a report that has passed through a Redactor. Only Redact can fill one, and writers take nothing else.
type Redacted[Report any] struct{ report Report }

// Report returns the masked copy.
func (r Redacted[Report]) Report() Report { return r.report }

// Preparer is a part of a report that knows more about its secrets than its types tell. Prepare is called on a
// shallow copy, before its fields are masked. It may read unexported fields, and must not change what they share.
type Preparer interface{ Prepare(r *Redactor) }

// Redact copies a report with its secrets masked. It goes by the types of the fields, so a new report is safe
// without a line of its own:
//
//   - A string is masked as a message. A named string type is one of our constants, and stays.
//   - An any is a value, masked by the key in the nearest values.Path or "key" field. A map[string]any is a whole tree.
//   - A finding gains its source line, and a YAML its masked lines.
//   - Unexported fields are left out.
//
// The tag "secret" says more about a field:
//
//	key      a key as --set spells it
//	data     the content of a file
//	comment  a comment from a file
//	line     to be filled with the source line at the Origin beside it
//	masked   to be filled with the keys whose values were hidden
//	none     holds no input but names and paths, or has been masked by Prepare
func Redact[Report any](r *Redactor, report Report) Redacted[Report] {
	return RedactWith(context.Background(), r, report)
}

// RedactWith is Redact with the help of a context's workers.
func RedactWith[Report any](ctx context.Context, r *Redactor, report Report) Redacted[Report] {
	var redacted Redacted[Report]
	c := copier{Redactor: r, layouts: map[reflect.Type]*layout{}, ctx: context.WithoutCancel(ctx)}
	c.copy(reflect.ValueOf(&redacted.report).Elem(), reflect.ValueOf(&report).Elem(), position{})
	slices.Sort(c.hidden)
	for _, list := range c.maskedLists {
		list.Set(reflect.ValueOf(append([]string{}, slices.Compact(c.hidden)...)))
	}
	return redacted
}

// copier is one call of Redact.
type copier struct {
	*Redactor
	layouts     map[reflect.Type]*layout
	hidden      []string
	maskedLists []reflect.Value
	// ctx is nil in a copier that works on a part of a list.
	ctx context.Context
}

// position is what the structs around a field say about it.
type position struct {
	tag string
	// path is the key of the values here. key spells it, where there is no path yet.
	path values.Path
	key  string
	// textOnly is for a field that JSON leaves out, and whose keys are therefore not listed as masked.
	textOnly bool
}

func (c *copier) copy(to, from reflect.Value, at position) {
	if at.tag == "none" {
		to.Set(from)
		return
	}
	if c.copyKnownType(to, from, at) {
		return
	}
	switch from.Kind() {
	case reflect.Struct:
		c.copyStruct(to, from, at)
	case reflect.Pointer:
		if !from.IsNil() {
			to.Set(reflect.New(from.Type().Elem()))
			c.copy(to.Elem(), from.Elem(), at)
		}
	case reflect.Slice:
		if !from.IsNil() {
			to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
			c.copyItems(to, from, at)
		}
	case reflect.Map:
		c.copyMap(to, from, at)
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.Array, reflect.Uint8:
		panic("a report cannot hold " + from.Type().String() + ", whose secrets cannot be found")
	default:
		to.Set(from)
	}
}

// copyItems shares out a long list. Each part has a redactor of its own, so that none waits for another's lock.
func (c *copier) copyItems(to, from reflect.Value, at position) {
	const long, parts = 64, 8
	if c.ctx == nil || from.Len() < long || !workers.HasIdle(c.ctx) {
		for i := range from.Len() {
			c.copy(to.Index(i), from.Index(i), at)
		}
		return
	}
	helpers := make([]copier, parts)
	_ = workers.Each(c.ctx, helpers, func(i int, helper copier) { // it cannot be cancelled
		helper = copier{Redactor: c.twin(), layouts: map[reflect.Type]*layout{}}
		for item := i; item < from.Len(); item += parts {
			helper.copy(to.Index(item), from.Index(item), at)
		}
		helpers[i] = helper
	})
	for _, helper := range helpers {
		c.hidden, c.maskedLists = append(c.hidden, helper.hidden...), append(c.maskedLists, helper.maskedLists...)
	}
}

// copyKnownType takes the types that have a rule of their own. Both values are addressable.
func (c *copier) copyKnownType(to, from reflect.Value, at position) bool {
	switch target := to.Addr().Interface().(type) {
	case *string:
		*target = c.text(from.String(), at.tag)
	case *any:
		*target = c.value(from.Interface(), at)
	case *map[string]any:
		*target = c.tree(from.Interface().(map[string]any), at)
	case *values.Path:
		*target = c.path(*from.Addr().Interface().(*values.Path))
	case *diag.Origin:
		*target = c.origin(*from.Addr().Interface().(*diag.Origin))
	case *diag.Finding:
		c.copyStruct(to, from, at)
		c.complete(target)
	case *YAML:
		*target = c.yaml(from.Interface().(YAML))
	case *time.Time:
		to.Set(from)
	default:
		return false
	}
	return true
}

func (c *copier) copyMap(to, from reflect.Value, at position) {
	if from.IsNil() {
		return
	}
	to.Set(reflect.MakeMapWithSize(from.Type(), from.Len()))
	for key, entry := range from.Seq2() {
		original, copied := reflect.New(entry.Type()).Elem(), reflect.New(entry.Type()).Elem()
		original.Set(entry)
		c.copy(copied, original, at)
		to.SetMapIndex(key, copied)
	}
}

func (c *copier) text(text, tag string) string {
	switch tag {
	case "key":
		return c.key(text)
	case "data":
		return c.Data(text)
	case "comment":
		return c.Comment(text)
	}
	return c.Text(text)
}

func (c *copier) value(value any, at position) any {
	if at.key != "" {
		at.path = values.ParsePath(at.key)
	}
	masked, hidden := c.Value(at.path, value)
	if hidden && !at.textOnly {
		c.hidden = append(c.hidden, c.path(at.path).String())
	}
	return masked
}

func (c *copier) tree(tree map[string]any, at position) map[string]any {
	if tree == nil {
		return nil
	}
	masked, hidden := c.Value(nil, tree)
	if hidden && !at.textOnly {
		c.listHidden(nil, masked.(map[string]any))
	}
	return masked.(map[string]any)
}

func (c *copier) listHidden(path values.Path, tree map[string]any) {
	for name, value := range tree {
		if branch, isMap := value.(map[string]any); isMap {
			c.listHidden(append(path, name), branch)
		} else if Hidden(value) {
			c.hidden = append(c.hidden, append(path, name).String())
		}
	}
}

// origin leaves the names of files alone, which editors and CI must be able to open. A flag may repeat a secret.
func (c *copier) origin(origin diag.Origin) diag.Origin {
	isFile := origin.Line > 0 || origin.Kind == diag.File || origin.Kind == diag.Chart
	if flag, key, ok := strings.Cut(origin.Source, " "); ok && !isFile {
		origin.Source = flag + " " + c.key(key)
	} else if strings.Contains(origin.Source, "://") {
		origin.Source = c.Text(origin.Source)
	}
	return origin
}

func (c *copier) complete(finding *diag.Finding) {
	if finding.Excerpt == nil {
		finding.Excerpt = c.excerpt(finding.Origin, finding.Rule == diag.RuleSyntax)
	}
	if finding.Origin.Kind == "" {
		finding.Origin.Kind = diag.Unknown
	}
}
