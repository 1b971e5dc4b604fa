package spec

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// canonical checks the shape of one layer, and rewrites it so that values.Merge does the right thing:
// fields get their proper letter case, and a list of named entries becomes a map by name.
// It returns nil for what it had to refuse.
func (l *loader) canonical(node *values.Node, t reflect.Type, key values.Path) *values.Node {
	s, inner := shapeOf(t)
	at := Place{Key: key, Node: node, Origin: node.Origin}
	if finding := CheckScalar(at); finding != nil {
		return l.refuse(finding)
	}
	clean := *node
	switch want := [...]values.Kind{values.Scalar, values.Map, values.Map, values.List, values.List}[s]; {
	case node.Kind == values.Null:
	case s == named && node.Kind == values.Map: // how a layer deletes one entry: {proxy: null}
		clean.Fields = l.entries(node.Fields, inner, key)
	case node.Kind != want:
		return l.refuse(at.Errorf("type", "%s takes %s, and this is %s", cmp.Or(key.String(), "the file"), want,
			node.Kind).
			Fix("%s", shapeHint(at, want)))
	case s == object:
		clean.Fields = l.object(node, inner, key)
	case s == dictionary:
		clean.Fields = l.entries(node.Fields, inner, key)
	case s == named && len(node.Items) > 0:
		clean.Kind = values.Map
		clean.Items = nil
		clean.Fields = l.entries(l.byName(node.Items, key), inner, key)
	case s == list:
		clean.Items = l.items(node.Items, inner, key)
	}
	return &clean
}

// refuse reports a value and remembers its key, so that nobody goes on to call it missing.
func (l *loader) refuse(finding *diag.Finding) *values.Node {
	l.findings.Add(finding)
	l.refused = append(l.refused, finding.Key)
	return nil
}

func (l *loader) object(node *values.Node, t reflect.Type, key values.Path) map[string]*values.Node {
	known := fieldsOf(t)
	clean, additions := map[string]*values.Node{}, map[string]*values.Node{}
	for _, written := range inWrittenOrder(node.Fields) {
		child := node.Fields[written]
		name, appends := strings.CutSuffix(written, appendSign)
		f, ok := known.find(name)
		into := clean
		if appends {
			into = additions
		}
		switch {
		case !ok:
			l.findings.Add(l.unknownField(name, known, key, child.Origin))
		case appends && !f.appendable():
			l.refuse(notAppendable(f, key.Child(f.key), child.Origin))
		case into[f.key] != nil:
			l.findings.Add(diag.Errorf(child.Origin, "%s is given twice, in different letter case", key.Child(f.key)).
				Under("duplicate-key", key.Child(f.key).String()).See(into[f.key].Origin, "first given here").
				Fix("keep one of them"))
		default:
			child = l.canonical(child, f.Type, key.Child(f.key))
			if child != nil {
				into[f.key] = child
			}
		}
	}
	if len(key) == 0 {
		l.warnOfDropped(clean)
	}
	for name, more := range additions {
		if joined := l.appended(clean[name], more, key.Child(name)); joined != nil {
			clean[name] = joined
		}
	}
	return clean
}

var word = regexp.MustCompile(`^[\w./-]{1,64}$`)

func (l *loader) unknownField(name string, known fields, parent values.Path, at diag.Origin) *diag.Finding {
	section := cmp.Or(parent.String(), "kustz.yml")
	if !word.MatchString(name) {
		// Without the space, {password:value} is all key, so it is not repeated.
		return diag.Errorf(at, "%s has no such field", section).Under("unknown-field", parent.String()).
			Fix("write key: value, with a space after the colon")
	}
	return diag.Errorf(at, "%s has no field %s", section, name).Under("unknown-field", parent.Child(name).String()).
		Fix("%s", l.fieldHint(name, known, parent))
}

func (l *loader) entries(entries map[string]*values.Node, t reflect.Type, key values.Path) map[string]*values.Node {
	clean := make(map[string]*values.Node, len(entries))
	for _, name := range inWrittenOrder(entries) {
		at := key.Child(name)
		if entry := l.canonical(entries[name], t, at); entry != nil {
			clean[name] = entry
			l.noteRank(at)
		}
	}
	return clean
}

func (l *loader) noteRank(key values.Path) {
	if _, seen := l.rank[key.String()]; !seen {
		l.rank[key.String()] = len(l.rank)
	}
}

func (l *loader) items(items []*values.Node, t reflect.Type, key values.Path) []*values.Node {
	// A refused item does not cover for the others, which share its key.
	defer func(before []string) { l.refused = before }(l.refused)
	var clean []*values.Node
	for _, item := range items {
		item = l.canonical(item, t, key)
		if item != nil && item.Kind == values.Null {
			l.findings.Add(diag.Errorf(item.Origin, "an item of %s is empty", key).Under("type", key.String()).
				Fix("remove it, or quote it if it is text"))
		} else if item != nil {
			clean = append(clean, item)
		}
	}
	return clean
}

func (l *loader) byName(items []*values.Node, key values.Path) map[string]*values.Node {
	entries := map[string]*values.Node{}
	for _, item := range items {
		name := ""
		for spelling, field := range item.Fields {
			if strings.EqualFold(spelling, "name") && field.Kind == values.Scalar {
				name = field.Text
			}
		}
		switch earlier := entries[name]; {
		case name == "":
			l.findings.Add(diag.Errorf(item.Origin, "an entry of %s has no name", key).Under("required", key.String()).
				Fix("start it with - name: NAME"))
		case earlier != nil:
			l.findings.Add(diag.Errorf(item.Origin, "%s has two entries named %s", key, name).
				Under("duplicate-name", key.Child(name).String()).
				See(earlier.Origin, "the first is here").Fix("rename one of them, or join them into one"))
		default:
			entries[name] = item
		}
	}
	return entries
}

func inWrittenOrder(fields map[string]*values.Node) []string {
	names := (&values.Node{Fields: fields}).Names()
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(fields[a].Origin.Line, fields[b].Origin.Line),
			cmp.Compare(fields[a].Origin.Column, fields[b].Origin.Column))
	})
	return names
}
