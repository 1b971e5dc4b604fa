package layer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// setter applies the --set flags. Helm's own parser takes each whole flag for the values,
// and then its single assignments in scratch for the origins.
type setter struct {
	*Reader
	engine engine.Engine
	stack  *Stack
	// scratch is nil after a layer that is no assignment.
	scratch map[string]any
	// counts numbers the flags of each kind.
	counts map[diag.Kind]int

	// layer is the one that is being applied, and getter that of the last text that was parsed, as in Layer.
	layer  target.Layer
	getter string
}

// apply takes one flag. Its errors never quote the flag, which may be half a password.
func (s *setter) apply(layer target.Layer) error {
	kind, argument := layer.Kind, layer.Assignment
	if s.scratch == nil {
		s.scratch = values.Clone(s.stack.Values)
	}
	s.layer = layer
	place := s.nextPlace()
	if kind == diag.SetJSON && strings.HasPrefix(strings.TrimSpace(argument), "{") && s.engine.Major() == 4 {
		return s.mergeJSON(place, argument)
	}
	trial := values.Clone(s.stack.Values)
	refusal := s.parse(kind, argument, trial)
	if err := checkDepth(place, trial); err != nil {
		return err
	}
	assignments := split(kind, argument)
	splits := s.findSplits(place, assignments)
	if refusal != nil {
		for _, suspect := range splits {
			suspect.Hide(s.Secrets) // the error names the keys, before any chart can tell what they are
		}
	}
	for i, one := range assignments {
		place = s.placeOf(place, one)
		if err := s.parse(kind, one.text, s.scratch); err != nil && refusal != nil {
			if one.key == "" && i > 0 {
				return s.explainComma(place, assignments[i-1])
			}
			return s.explain(place, one, err)
		}
		s.record(place, one, i+1 < len(assignments))
	}
	if refusal != nil {
		return s.explain(place, assignment{text: argument}, refusal)
	}
	s.stack.Values = trial
	s.stack.Splits = append(s.stack.Splits, splits...)
	return nil
}

// nextPlace is that of a whole flag. A tool's parameter has a line, and the kind set whatever its syntax.
func (s *setter) nextPlace() diag.Origin {
	if s.layer.IsDeclared() {
		place := s.layer.Origin
		place.Kind = diag.Set
		return place
	}
	kind := s.layer.Kind
	s.counts[kind]++
	return diag.Origin{Kind: kind, Source: fmt.Sprintf("--%s number %d", kind, s.counts[kind])}
}

func (s *setter) placeOf(flag diag.Origin, one assignment) diag.Origin {
	if one.key != "" && !s.layer.IsDeclared() {
		flag.Source = fmt.Sprintf("--%s %s", flag.Kind, one.key)
	}
	return flag
}

func (s *setter) mergeJSON(place diag.Origin, argument string) error {
	var tree map[string]any
	if json.Unmarshal([]byte(argument), &tree) != nil {
		return diag.Errorf(place, "this is not valid JSON").
			Fix("put keys and text in double quotes, and the whole in single quotes")
	}
	if err := checkDepth(place, tree); err != nil {
		return err
	}
	root := values.FromPlain(tree, place)
	root.Walk(func(path values.Path, field *values.Node) bool {
		field.Origin = s.placeOf(place, assignment{key: path.String()})
		return true
	})
	s.merge(s.stack, Layer{Root: root, IsAssignment: true}, s.layer.Secret)
	s.scratch = values.Clone(s.stack.Values)
	return nil
}

func checkDepth(place diag.Origin, tree map[string]any) error {
	if values.Depth(tree) > source.MaxDepth {
		return diag.Errorf(place, "the nesting is over the limit of %d levels", source.MaxDepth).
			Under("limit", "").Fix("flatten it")
	}
	return nil
}

func (s *setter) parse(kind diag.Kind, text string, tree map[string]any) error {
	s.getter = ""
	parser := setParserOf(s.engine.Major())
	switch kind {
	case diag.SetJSON:
		return parser.setJSON(text, tree)
	case diag.SetString:
		return parser.setString(text, tree)
	case diag.SetLiteral:
		return parser.setLiteral(text, tree)
	case diag.SetFile:
		return parser.setFile(text, tree, func(path []rune) (any, error) {
			file, getter, err := s.open(string(path), target.Layer{Origin: s.layer.Origin})
			if _, isLeftOut := errors.AsType[unreadable](err); isLeftOut {
				return target.Unknown, nil
			} else if err != nil {
				return nil, err
			}
			s.getter = cmp.Or(getter, s.getter)
			if file.IsSecret() {
				s.Secrets.HideFile(file)
			}
			return string(file.Data), nil
		})
	default:
		return parser.set(text, tree)
	}
}

// record gives the value that an assignment has just made its origin.
func (s *setter) record(place diag.Origin, one assignment, continued bool) {
	value, ok := values.Lookup(s.scratch, one.path)
	if !ok || len(one.path) == 0 {
		return
	}
	s.Secrets.LearnFrom(place, one.path, value)
	if s.layer.Secret || mayDecrypt(s.getter) {
		s.Secrets.Hide(one.path, value)
	}
	node := values.FromPlain(value, place)
	if old := s.stack.Root.Find(one.path...); one.index >= 0 && old != nil && len(old.Items) <= len(node.Items) {
		// An index edits the list of an earlier layer, and leaves the other items as they are.
		for i, item := range old.Items {
			if i == one.index {
				node.Items[i].Replaced = slices.Concat([]*values.Node{item}, item.Replaced)
			} else {
				node.Items[i] = item
			}
		}
	}
	s.stack.Root = s.stack.Root.With(one.path, node)
	root := (*values.Node)(nil).With(one.path, node)
	assigned := Layer{Root: root, IsAssignment: true, ByIndex: one.index >= 0, Getter: s.getter}
	assigned.Typed = Typed{Flag: s.layer.Kind, Key: one.key, Value: one.text[len(one.key)+1:], Path: one.path}
	if continued {
		assigned.Typed.Value, assigned.Typed.Continued = strings.TrimSuffix(assigned.Typed.Value, ","), true
	}
	s.stack.Layers = append(s.stack.Layers, assigned)
}

// explainComma is for text without an = sign that follows a comma. It leaves the value out, as it may be a secret.
func (s *setter) explainComma(place diag.Origin, before assignment) error {
	finding := diag.Errorf(place, "a part of this flag is not KEY=VALUE")
	if s.layer.IsDeclared() || s.layer.Kind != diag.Set && s.layer.Kind != diag.SetString {
		return finding.Fix(`write a comma inside a value as \, or use --set-literal`)
	}
	return finding.Fix("a comma ends a value: write --set-literal '%s=…' for text with commas, "+
		"or --set '%[1]s={…,…}' for a list",
		before.key)
}

func (s *setter) explain(place diag.Origin, one assignment, err error) error {
	if finding, ok := errors.AsType[*diag.Finding](err); ok {
		if place.Kind == diag.SetFile && !s.Secrets.Show && secretKey(one) {
			// The likeliest slip is the secret itself in place of a path.
			return diag.Errorf(place, "%s", finding.Message).Fix("give the path of a file that holds the value")
		}
		return finding
	}
	for i := range one.path {
		want := values.Map
		if i == len(one.path)-1 {
			want = values.List
		}
		node := s.stack.Root.Find(one.path[:i+1]...)
		if node != nil && node.Kind != want && (want == values.Map || one.index >= 0) {
			return diag.Errorf(place, "%s is %s, where this flag needs %s", one.path[:i+1], node.Kind, want).
				See(node.Origin, "set here").Fix("remove that value, or give the whole of %s with --set-json", one.path[:i+1])
		}
	}
	switch {
	case place.Kind == diag.SetJSON && strings.HasPrefix(strings.TrimSpace(one.text), "{"):
		return diag.Errorf(place, "Helm 3 does not take a bare JSON object").Fix("write KEY=JSON")
	case one.key == "":
		return diag.Errorf(place, "a part of this flag is not KEY=VALUE").
			Fix(`write a comma inside a value as \, or use --set-literal`)
	case place.Kind == diag.SetJSON:
		return diag.Errorf(place, "the value is not valid JSON").
			Fix("put text in double quotes, and the whole in single quotes")
	case strings.Contains(one.text, "={") && !strings.Contains(one.text, "}"):
		return diag.Errorf(place, "a value that starts with { is a list, and this one has no }").
			Fix("close it, or use --set-literal for text")
	}
	return diag.Errorf(place, "Helm cannot read this key").
		Fix("write it as a.b[0].c, with indexes up to %d and at most %d levels", strvals.MaxIndex, strvals.MaxNestedNameLevel)
}
