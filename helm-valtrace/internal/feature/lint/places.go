package lint

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// homes are the places where the chart has a key of a stray's name.
type homes struct {
	keys []string
	// isAdjacent says that the one home is in the map that ends just above the stray's line.
	isAdjacent bool
}

// maxHomes bounds the keys that one hint offers.
const maxHomes = 3

func (h homes) hint() string {
	if len(h.keys) > maxHomes {
		return "move it under the key that it is meant for, such as " + strings.Join(h.keys[:maxHomes], " or ")
	}
	return "move it to " + strings.Join(h.keys, " or ")
}

// homesBelow is for a key that is indented one level short.
func (k *keyLinter) homesBelow(key *site, suits func(home values.Path) bool) homes {
	parent, name := split(key.route)
	var found homes
	for _, sibling := range k.words.siblingsWith(parent, name) {
		if !suits(parent.Child(sibling, name)) {
			continue
		}
		if key.follows(sibling) {
			return homes{keys: []string{key.above.spell(sibling, name)}, isAdjacent: true}
		}
		found.keys = append(found.keys, key.above.spell(sibling, name))
	}
	return found
}

// follows reports whether a map of this name is the last one that starts above the key, at the key's own level.
func (s *site) follows(sibling string) bool {
	before := s.above.node.Fields[sibling]
	if before == nil || before.Origin.Line >= s.node.Origin.Line {
		return false
	}
	for _, other := range s.above.node.Fields {
		if !other.IsLeaf() && before.Origin.Line < other.Origin.Line && other.Origin.Line < s.node.Origin.Line {
			return false
		}
	}
	return true
}

// homesAbove is for a key that is indented too far. It takes the nearest map around it that has the name.
func (k *keyLinter) homesAbove(key *site) homes {
	_, name := split(key.route)
	for outer := key.above.above; outer != nil; outer = outer.above {
		home := outer.route.Child(name)
		defaults := k.words.defaults(home)
		suits := len(defaults) == 0 || hasShapeOfAny(key.node, defaults)
		if outer.node.Kind == values.Map && outer.node.Fields[name] == nil && suits && k.words.knows(home) {
			return homes{keys: []string{outer.spell(name)}}
		}
	}
	return homes{}
}

// homesSwapped is for a chart that groups the other way round, as resources.operator for operator.resources.
func (k *keyLinter) homesSwapped(key *site) homes {
	outer := key.above.above
	if outer == nil || key.above.isItem() || len(k.words.defaults(outer.route.Child(key.name(), key.above.name()))) == 0 {
		return homes{}
	}
	return homes{keys: []string{outer.spell(key.name(), key.above.name())}}
}

// sameBlocks lists the chart's other names for a block of Kubernetes', and only those that would take its content.
func (k *keyLinter) sameBlocks(key *site) (keys []string) {
	typed := k.blocks().of(key.name())
	if typed.field == "" {
		return nil
	}
	for _, name := range k.words.known(key.above.route).names {
		block := k.blocks().of(name)
		if block.sharesShape(typed) && key.above.node.Fields[name] == nil && len(block.problems(key.node.Plain())) == 0 {
			keys = append(keys, key.above.spell(name))
		}
	}
	return keys
}

// homesFarBelow is for a key that has lost several levels. It looks only in the maps that the layer itself has.
func (k *keyLinter) homesFarBelow(key *site) homes {
	parent, name := split(key.route)
	var found homes
	if !k.words.isWord(name) {
		return found
	}
	key.above.walk(func(inner *site) bool {
		if inner.node.IsLeaf() && len(inner.node.Items) == 0 || !k.words.knows(inner.route) {
			return false
		}
		if len(inner.route) > len(parent)+1 && inner.node.Fields[name] == nil && k.words.known(inner.route).has[name] {
			found.keys = append(found.keys, inner.spell(name))
		}
		return true
	})
	return found
}

// misplaced reports a stray key that has dots in its name, or that belongs to a subchart.
func (k *keyLinter) misplaced(key *site) bool {
	parent, name := split(key.route)
	warn := func(format string, args ...any) *diag.Finding {
		return k.report(diag.Warning, misplacedKeyRule, key.key(), key.node.Origin, format, args...)
	}
	if parts := strings.Split(name, "."); len(parts) > 1 && k.words.known(parent).has[parts[0]] {
		nested := strings.Join(parts, ": {") + ": …" + strings.Repeat("}", len(parts)-1)
		warn("%s is one key with dots in its name; only --set cuts keys at dots", name).Fix("nest it: %s", nested)
		return true
	}
	if slices.Contains(key.route, references.Item) {
		return false
	}
	aliases, subchartKeys := k.inSubcharts(key)
	switch {
	case len(aliases) > 0:
		warn("the subchart %s has an alias, so values under its real name do not reach it", name).
			Fix("put them under %s", strings.Join(aliases, " or "))
	case len(subchartKeys) > 0 && !k.homesBelow(key, k.isOwnKey(key)).isAdjacent:
		warn("%s is a subchart's key, and does not reach it from here", key).
			Fix("move it to %s", strings.Join(subchartKeys, " or "))
	default:
		return false
	}
	return true
}

// isOwnKey returns a test for the keys that belong to the same chart as this one.
func (k *keyLinter) isOwnKey(key *site) func(values.Path) bool {
	return func(other values.Path) bool { return k.Trace.Owner(other) == k.Trace.Owner(key.route) }
}

// inSubcharts returns the aliases of a subchart that has the key's name, and the subcharts' keys that it fits.
func (k *keyLinter) inSubcharts(key *site) (aliases, keys []string) {
	parent, name := split(key.route)
	scope := k.Trace.Scope(key.route)
	for _, sub := range k.Trace.Subcharts {
		above, _ := split(sub.Path)
		if slices.Equal(above, parent) && sub.Chart.Metadata.Name == name {
			aliases = append(aliases, sub.Path.String())
		}
		if key.route.HasPrefix(above) && len(scope) <= len(above) {
			inside := key.route[len(above):]
			if fits(key.node, k.Chart.Defaults[sub.Chart.Prefix].Find(inside...)) {
				keys = append(keys, sub.Path.Child(inside...).String())
			}
		}
	}
	return aliases, keys
}

// fits reports whether a value looks meant for a default: for two maps, whether they share a key.
func fits(given, known *values.Node) bool {
	if known == nil || given.IsLeaf() || known.IsLeaf() {
		return known != nil
	}
	return slices.ContainsFunc(given.Names(), func(name string) bool { return known.Fields[name] != nil })
}

// hasShapeOfAny is fits for a value that must also be of the default's kind.
func hasShapeOfAny(given *values.Node, defaults []*values.Node) bool {
	return slices.ContainsFunc(defaults, func(known *values.Node) bool {
		return (given.Kind == known.Kind || known.Kind == values.Null) && fits(given, known)
	})
}
