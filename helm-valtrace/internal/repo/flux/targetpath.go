package flux

import (
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// layering puts a release's layers into the order in which they take effect.
//
// Flux lays the inline values over what it has so far, writes a targetPath into that, and in the end lays the inline
// values on top again. So a targetPath beats them only where it happens to write into a map that is shared with them.
// The same steps are taken here on plain maps, to see which ones do.
type layering struct {
	// inline is changed by the targetPaths that win. result shares maps with it.
	inline, result map[string]any
	// placed is result with origins.
	placed       *values.Node
	below, above []target.Layer
	assigned     []assignment
}

// assignment is one key that a targetPath has set.
type assignment struct {
	item  *values.Node
	path  values.Path
	value any
}

func (r *release) arrange(references []reference, inline target.Layer) ([]target.Layer, error) {
	l := layering{inline: map[string]any{}}
	hasTargetPath := slices.ContainsFunc(references, func(ref reference) bool { return ref.data != nil })
	if inline.Values != nil {
		l.inline, l.above = inline.Values.Tree(), []target.Layer{inline}
	}
	for _, ref := range references {
		var err error
		switch {
		case ref.data != nil:
			l.result = loader.MergeMaps(l.result, l.inline)
			l.placed = values.Merge(l.placed, l.top())
			err = l.assign(ref)
		case hasTargetPath && ref.text != nil:
			err = l.merge(ref)
		default:
			l.below = append(l.below, ref.layer)
		}
		if err != nil {
			return nil, err
		}
	}
	r.findings = append(r.findings, l.losers()...)
	return slices.Concat(l.below, l.above), nil
}

// top is the inline values, with the targetPaths that have won so far.
func (l *layering) top() (top *values.Node) {
	for _, layer := range l.above {
		top = values.Merge(top, layer.Values)
	}
	return top
}

func (l *layering) merge(ref reference) (err error) {
	root := ref.layer.Values
	if root == nil {
		if root, err = provider.ReadYAML(*ref.text); err != nil {
			return err
		}
	}
	l.result, l.placed = loader.MergeMaps(l.result, root.Tree()), values.Merge(l.placed, root)
	l.below = append(l.below, ref.layer)
	return nil
}

func (l *layering) assign(ref reference) error {
	inlineBefore, alone := values.Clone(l.inline), map[string]any{}
	if set(ref, alone) != nil || set(ref, l.result) != nil { // Helm's errors would quote the value
		return diag.Errorf(originOf(ref.item, "targetPath"), "Flux cannot set this targetPath from %s", ref.layer.Name).
			Under(ruleCannotDeploy, "").
			See(ref.data.Origin, "the value is read as --set reads it").
			Fix("set literal: true for a value with a comma, and check that no layer has a single value on the path")
	}
	origin := ref.data.Origin
	if ref.data.ValueAt.Line == 0 && ref.data.ValueAt.Source != "" {
		origin = ref.data.ValueAt.At(1, 1)
	}
	var below, above *values.Node
	values.Walk(alone, func(path values.Path, _ any) {
		value, _ := values.Lookup(l.result, path)
		node := placeAssigned(value, l.placed.Find(path...), origin)
		node.Uses = ref.data.Uses
		l.placed = l.placed.With(path, node)
		l.assigned = append(l.assigned, assignment{item: ref.item, path: path, value: node.Plain()})
		before, had := values.Lookup(inlineBefore, path)
		if now, has := values.Lookup(l.inline, path); has != had || !values.Equal(before, now) {
			above = above.With(path, placeAssigned(now, node, origin))
		} else {
			below = below.With(path, node)
		}
	})
	layer := ref.layer
	if layer.Values = below; below != nil {
		l.below = append(l.below, layer)
	}
	if layer.Values = above; above != nil {
		l.above = append(l.above, layer)
	}
	return nil
}

// placeAssigned keeps the origins of the items that an index has left alone.
func placeAssigned(value any, earlier *values.Node, origin diag.Origin) *values.Node {
	if values.KindOf(value) != values.List || earlier == nil {
		return values.FromPlain(value, origin)
	}
	list := *earlier
	list.Origin, list.ValueAt, list.Replaced = origin, origin, nil
	return values.Rebind(value, &list, func(_ values.Path, _, now *values.Node) {
		now.Origin, now.ValueAt = origin, origin
	})
}

// set writes a value as Flux does: as --set takes it, or as text if it is literal or stands in quotes.
func set(ref reference, tree map[string]any) error {
	path, text := ref.item.TextAt("targetPath"), ref.data.Text
	if isTrue(ref.item, "literal") {
		var escaped strings.Builder
		for _, sign := range text {
			if strings.ContainsRune(`\,[]{}`, sign) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(sign)
		}
		return strvals.ParseIntoString(path+"="+escaped.String(), tree)
	}
	for _, quote := range []string{`'`, `"`} {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strvals.ParseIntoString(path+"="+strings.Trim(text, `'"`), tree)
		}
	}
	return strvals.ParseInto(path+"="+text, tree)
}

// losers finds the targetPaths that have no effect, unless a later one is meant to replace them.
func (l *layering) losers() (findings diag.List) {
	if len(l.assigned) == 0 {
		return nil
	}
	final, placed := loader.MergeMaps(l.result, l.inline), values.Merge(l.placed, l.top())
	for i, a := range l.assigned {
		isReplaced := slices.ContainsFunc(l.assigned[i+1:], func(later assignment) bool {
			return a.path.HasPrefix(later.path)
		})
		if value, ok := values.Lookup(final, a.path); isReplaced || ok && values.Equal(value, a.value) {
			continue
		}
		findings.Add(diag.Warnf(originOf(a.item, "targetPath"), "this targetPath loses: another layer sets %s", a.path).
			Under(ruleTargetPath, a.path.String()).
			See(originOf(placed, a.path...), "this wins, whatever Flux's manual says").
			Fix("if the targetPath is meant to win, take the key out of the other layer"))
	}
	return findings
}
