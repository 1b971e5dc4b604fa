package lint

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// layers applies the rules on what one layer does to those beneath it.
func (l *linter) layers() {
	visit := func(key values.Path, winner *values.Node) bool {
		if winner.Origin.Via == diag.ViaGlobal {
			l.globalShadowed(key, winner)
			return true
		}
		chain := slices.Concat([]*values.Node{winner}, winner.Replaced)
		for i, node := range chain {
			if !node.Origin.IsUser() {
				continue
			}
			if i+1 < len(chain) && l.clashesOrRepeats(key, node, chain[i+1]) {
				continue
			}
			if i == 0 || !winner.Origin.IsUser() || winner.Kind == values.Map {
				continue
			}
			// A list has a rule of its own, and so has a key that is given twice in one file.
			hasOwnRule := node.Kind == values.List || sameFile(chain[i-1], node)
			if !hasOwnRule && !values.Equal(winner.Plain(), node.Plain()) {
				l.report(diag.Info, "shadowed", key, node.Origin, "%s is overridden by %s", key, winner.Origin).
					Fix("tidy removes it where that changes no value, once --env names every use of the file")
			}
		}
		if winner.Kind == values.List && winner.Origin.IsUser() {
			l.listReplaced(key, winner)
		}
		return true
	}
	l.Trace.Root.Walk(visit)
	for _, null := range l.Trace.Nulls {
		visit(null.Path, null.Node)
	}
}

func sameFile(a, b *values.Node) bool { return a.Origin.Line > 0 && a.Origin.Source == b.Origin.Source }

// clashesOrRepeats applies type-clash and redundant to a value of the user's, and reports whether one was found.
func (l *linter) clashesOrRepeats(key values.Path, node, beneath *values.Node) bool {
	switch {
	case node.Kind == values.Null || beneath.Kind == values.Null || sameFile(node, beneath):
		return false
	case (node.Kind == values.Map) != (beneath.Kind == values.Map):
		// Charts write {} or "" where they take either.
		takesEither := isEmpty(beneath) || isEmpty(node) || l.schemaTakesEitherShape(key)
		l.report(warnIf(!takesEither), "type-clash", key, node.Origin,
			"%s is %s here, and takes the place of %s", key, node.Kind, beneath.Kind).
			See(beneath.Origin, "that is set here").Fix("give it the shape that the templates expect")
		return true
	case node.IsLeaf() && node.Text != target.Unknown && values.Equal(node.Plain(), beneath.Plain()):
		l.report(diag.Info, "redundant", key, node.Origin, "%s repeats the value at %s", key, beneath.Origin).
			Fix("unless it is meant to pin the value, run tidy, which removes it where that changes no value")
		return true
	}
	return false
}

func (l *linter) schemaTakesEitherShape(key values.Path) bool {
	return slices.ContainsFunc(l.Trace.Views(key), func(view provenance.View) bool {
		return l.Schemas.TakesEitherShape(view.Chart, view.Path)
	})
}

func isEmpty(node *values.Node) bool {
	return len(node.Fields)+len(node.Items) == 0 && (node.Value == nil || node.Value == "")
}

func (l *linter) globalShadowed(key values.Path, winner *values.Node) {
	for _, loser := range winner.Replaced {
		if loser.Origin.IsUser() && loser.Origin.Via != diag.ViaGlobal && !values.Equal(loser.Plain(), winner.Plain()) {
			l.report(diag.Warning, "global-shadowed", key, loser.Origin,
				"%s loses to the global of a parent chart, so the subchart sees %s", key, l.Show(key, winner.Plain())).
				See(winner.Origin, "that global is set here").
				Fix("change the global itself, or use a key of the subchart's own")
		}
	}
}
