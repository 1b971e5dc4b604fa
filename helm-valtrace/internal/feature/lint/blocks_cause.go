package lint

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

const (
	// blockMarker is added to a name or put in place of a value, to see whether it turns up in a field.
	blockMarker = "zq0qz"
	// maxSuspects bounds the renders for one problem, and maxBlockProbes those for all.
	maxSuspects    = 4
	maxBlockProbes = 60
)

// keyInText matches a name where it stands as a key in YAML.
func keyInText(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^|[\s{,"])(` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `)("?:)`)
}

// originOf goes on to the line of a key inside a block of text.
func (b *blockLinter) originOf(s *site) diag.Origin {
	if s.text == "" || s.node.ValueAt.Line == 0 {
		return s.node.Origin
	}
	holdsSite := func(l layer.Layer) bool { return l.File != nil && l.File.Name == s.node.Origin.Source }
	i := slices.IndexFunc(b.User.Layers, holdsSite)
	if i < 0 {
		return s.node.Origin
	}
	lines, key := b.User.Layers[i].File.Lines(), keyInText(s.text)
	last := min(len(lines), s.node.ValueAt.Line+strings.Count(s.node.Text, "\n")+1)
	for number := s.node.ValueAt.Line + 1; number <= last; number++ {
		if found := key.FindStringSubmatchIndex(lines[number-1]); found != nil {
			return s.node.Origin.At(number, found[4]+1)
		}
	}
	return s.node.Origin
}

// cause returns the site that a problem comes from. It changes each suspect, and looks whether the field follows.
func (b *blockLinter) cause(r refusal) (*site, bool) {
	suspects := b.suspects(r)
	slices.SortStableFunc(suspects, func(x, y *site) int {
		return cmp.Compare(likeness(y.field, r.Field), likeness(x.field, r.Field))
	})
	for _, suspect := range suspects[:min(maxSuspects, len(suspects))] {
		if b.proves(r, suspect) {
			return suspect, true
		}
	}
	return nil, false
}

// suspects lists the sites that have the name of an unknown field, or the value of one with the wrong type.
func (b *blockLinter) suspects(r refusal) []*site {
	name, value := r.Field[len(r.Field)-1].Name, r.Field.In(r.object)
	inText := keyInText(name)
	var suspects []*site
	for _, s := range b.sites {
		switch text, _ := s.node.Value.(string); {
		case r.Kind == strict.UnknownField && s.name() == name, r.Kind == strict.WrongType && resembles(s.node, value):
			suspects = append(suspects, s)
		case name != "" && strings.Contains(text, name) && inText.MatchString(text):
			suspects = append(suspects, &site{node: s.node, field: s.field, route: s.route, text: name})
		}
	}
	return suspects
}

// resembles allows for what templates do on the way: they drop quotes, and add to maps and lists.
func resembles(node *values.Node, rendered any) bool {
	switch rendered := rendered.(type) {
	case map[string]any:
		return slices.ContainsFunc(node.Names(), func(name string) bool { return rendered[name] != nil })
	case []any:
		return len(node.Items) > 0 && len(rendered) > 0
	case nil:
		return node.Kind == values.Null
	}
	unquoted := *node
	unquoted.Quoted = false
	isSpelledAlike := fmt.Sprint(node.Value) == fmt.Sprint(rendered)
	return node.Kind == values.Scalar &&
		(isSpelledAlike || values.Equal(node.Value, rendered) || asDecoded(&unquoted) == rendered)
}

// likeness counts the last steps in which a key of the values and a field agree, as extraEnv[0].value and env[3].value.
func likeness(key, field manifest.Field) int {
	count := 0
	for ; count < min(len(key), len(field)); count++ {
		ours, theirs := key[len(key)-1-count], field[len(field)-1-count]
		if ours.IsItem() != theirs.IsItem() || !strings.Contains(strings.ToLower(ours.Name), strings.ToLower(theirs.Name)) {
			break
		}
	}
	return count
}

func (b *blockLinter) proves(r refusal, s *site) bool {
	name := r.Field[len(r.Field)-1].Name
	hasRenamed := func(object manifest.Object) bool {
		parent, _ := r.Field[:len(r.Field)-1].In(object).(map[string]any)
		_, has := parent[name+blockMarker]
		return has
	}
	switch {
	case s.text != "":
		renamed := keyInText(name).ReplaceAllString(s.node.Text, "${1}${2}"+blockMarker+"${3}")
		return slices.ContainsFunc(b.probe(r, s.field, name, replaceWith(renamed)), hasRenamed)
	case r.Kind == strict.UnknownField:
		return slices.ContainsFunc(b.probe(r, s.field[:len(s.field)-1], name, renameKey(name)), hasRenamed)
	}
	return slices.ContainsFunc(b.probe(r, s.field, "", addMarker), func(object manifest.Object) bool {
		return strings.Contains(fmt.Sprint(r.Field.In(object)), blockMarker)
	})
}

// isChartsFault reports whether the field is wrong without the user's key too, or a template has misplaced a block.
func (b *blockLinter) isChartsFault(r refusal, s *site) bool {
	if len(r.Belongs) > len(r.Field) && len(s.field) > 1 {
		return s.field[len(s.field)-2].Name == r.Belongs[len(r.Belongs)-2].Name
	}
	if len(s.key()) < len(s.field) {
		return false // a list is the user's alone
	}
	without := b.renderOnce("without "+s.key().String(), values.Without(b.rendered.user, s.key()))
	return slices.ContainsFunc(manifest.ObjectsIn(without[r.file]), b.hasProblem(r))
}

// losesQuotes reports whether a number or a boolean is one in the manifests even if the user gives it as text.
func (b *blockLinter) losesQuotes(r refusal, s *site) bool {
	return slices.ContainsFunc(b.probe(r, s.field, "quoted", replaceWith(s.node.Text)), b.hasProblem(r))
}

func (b *blockLinter) hasProblem(r refusal) func(manifest.Object) bool {
	isSame := func(p strict.Problem) bool { return p.Kind == r.Kind && slices.Equal(p.Field, r.Field) }
	return func(object manifest.Object) bool {
		return object.ID() == r.object.ID() && slices.ContainsFunc(b.checker.Check(object), isSame)
	}
}

// probe renders with one part of the user's values changed, and returns the objects of the template with the problem.
// label tells apart the changes of one part.
func (b *blockLinter) probe(r refusal, at manifest.Field, label string, change func(any) any) []manifest.Object {
	user, _ := changeAt(b.rendered.user, at, change).(map[string]any)
	return manifest.ObjectsIn(b.renderOnce(at.String()+" "+label, user)[r.file])
}

// renderOnce returns no files for a render that fails, or that is one too many.
func (b *blockLinter) renderOnce(label string, user map[string]any) map[string]string {
	files, isDone := b.probes[label]
	if !isDone && len(b.probes) < maxBlockProbes && b.ctx.Err() == nil {
		if pinned, err := b.rendered.again(user); err == nil {
			files = pinned.Files
		}
		b.probes[label] = files
	}
	return files
}

// changeAt returns a copy of a plain value with one part changed. It shares the rest.
func changeAt(value any, at manifest.Field, change func(any) any) any {
	if len(at) == 0 {
		return change(value)
	}
	switch value := value.(type) {
	case map[string]any:
		if field, has := value[at[0].Name]; has {
			return values.Put(value, values.Path{at[0].Name}, changeAt(field, at[1:], change))
		}
	case []any:
		if at[0].IsItem() && at[0].Index < len(value) {
			copied := slices.Clone(value)
			copied[at[0].Index] = changeAt(value[at[0].Index], at[1:], change)
			return copied
		}
	}
	return value
}

func replaceWith(value any) func(any) any { return func(any) any { return value } }

func renameKey(name string) func(any) any {
	return func(parent any) any {
		fields, _ := parent.(map[string]any)
		renamed := map[string]any{name + blockMarker: fields[name]}
		maps.Copy(renamed, fields)
		delete(renamed, name)
		return renamed
	}
}

// addMarker keeps the shape of a map or a list, so that the templates treat it as before.
func addMarker(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return values.Put(value, values.Path{blockMarker}, blockMarker)
	case []any:
		if len(value) > 0 {
			return append(slices.Clip(value), addMarker(value[0]))
		}
	}
	return blockMarker
}
