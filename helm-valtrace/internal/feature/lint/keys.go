package lint

import (
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const (
	unknownKeyRule   = "unknown-key"
	misplacedKeyRule = "misplaced-key"
)

// keyLinter judges the keys that the chart does not name.
type keyLinter struct {
	*linter
	// doubts are the findings that a render may turn into warnings, and needless those whose fix it may add to.
	doubts, needless []*removal
	blocks           func() usualBlocks
}

// unknownKeys applies unknown-key and misplaced-key.
func (l *linter) unknownKeys() {
	k := &keyLinter{linter: l, blocks: sync.OnceValue(l.usualBlocks)}
	for _, layer := range l.User.Layers {
		k.words.eachUnknown(layer.Root, func(key *site, use keyUse) bool {
			if use == accepted {
				return !k.resemblesDocumented(key) && !k.belongsOutside(key)
			}
			k.stray(key, use)
			return false
		})
	}
	k.settle()
}

// stray reports a key that no template is known to read.
func (k *keyLinter) stray(key *site, use keyUse) {
	if k.misplaced(key) {
		return
	}
	hint, isLikely := k.strayHint(key)
	isSure := use == unread && !isGlobal(key.route)
	finding := k.report(warnIf(isLikely || isSure), unknownKeyRule, key.key(), key.node.Origin,
		"no default, schema or template knows %s", key).Fix("%s", hint)
	if !key.key().Equal(key.route) {
		return
	}
	line := &removal{key: key.route, finding: finding}
	if hint == lookItUp {
		k.needless = append(k.needless, line)
	}
	_, name := split(key.route)
	if finding.Severity == diag.Info && !isGlobal(key.route) && !k.reads.Spells(name) && k.hasTemplates(key.route) {
		k.doubts = append(k.doubts, line)
	}
}

const lookItUp = "look up the chart's name for it in its values.yaml"

// strayHint looks for the key that was meant, and reports whether it has found a likely one.
func (k *keyLinter) strayHint(key *site) (string, bool) {
	parent, name := split(key.route)
	siblings := k.words.known(parent)
	below := k.homesBelow(key, func(values.Path) bool { return true })
	if meant, ok := siblings.slipOf(name); ok && !below.isAdjacent {
		return "did you mean " + key.above.spell(meant) + "?", true
	}
	if swapped := k.homesSwapped(key); len(swapped.keys) > 0 && !below.isAdjacent {
		return swapped.hint(), true
	}
	alike := k.sameBlocks(key)
	if len(below.keys) > 0 && (below.isAdjacent || len(alike) != 1) {
		return below.hint(), true
	}
	if above := k.homesAbove(key); len(above.keys) > 0 && len(alike) != 1 {
		return above.hint(), !isGlobal(key.route) || isDistinct(key) && key.node.Origin.Kind == diag.File
	}
	if len(alike) > 0 {
		return "did you mean " + strings.Join(alike[:min(maxHomes, len(alike))], " or ") + "?", !isGlobal(key.route)
	}
	if meant, ok := siblings.nearest(name); ok && len(k.blocks().of(meant).problems(key.node.Plain())) == 0 {
		return "did you mean " + key.above.spell(meant) + "?", true
	}
	if deeper := k.homesFarBelow(key); len(deeper.keys) > 0 {
		return deeper.hint(), !isGlobal(key.route)
	}
	return lookItUp, false
}

// resemblesDocumented is for a map that takes any name. There only the chart's own keys show that one is a slip.
func (k *keyLinter) resemblesDocumented(key *site) bool {
	parent, name := split(key.route)
	meant, isNear := k.words.known(parent).slipOf(name)
	if isNear && key.above.node.Fields[meant] == nil && !k.words.isWord(name) {
		k.report(diag.Warning, unknownKeyRule, key.key(), key.node.Origin,
			"%s is not in the chart, and is spelled almost like a key that is", key).
			Fix("did you mean %s?", key.above.spell(meant))
		return true
	}
	below := k.homesBelow(key, func(home values.Path) bool {
		isSet := key.above.node.Find(home[len(parent):]...) != nil
		return !isSet && hasShapeOfAny(key.node, k.words.defaults(home))
	})
	if len(below.keys) > 0 {
		k.report(diag.Warning, unknownKeyRule, key.key(), key.node.Origin,
			"%s is not in the chart, which has %s one level further in", key, name).Fix("%s", below.hint())
	}
	return len(below.keys) > 0
}

// settle turns doubts into warnings where the chart renders the same without the keys.
func (k *keyLinter) settle() {
	k.tryRemovals(k.doubts)
	k.tryRemovals(slices.DeleteFunc(slices.Clone(k.needless), func(r *removal) bool { return r.effect != notKnown }))
	for _, doubt := range k.doubts {
		if doubt.effect == noEffect || doubt.effect == onlyChecksums {
			doubt.finding.Severity = diag.Warning
			doubt.finding.Message += ", and the chart renders the same without it"
		}
	}
	k.adviseRemovals(k.needless)
}

func (k *keyLinter) hasTemplates(key values.Path) bool {
	views := k.Trace.Views(key)
	return len(views[len(views)-1].Chart.Templates) > 0 && k.reads.Of(key) <= references.Maybe
}
