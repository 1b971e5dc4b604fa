package lint

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// belongsOutside reports a key that has slipped into a map which takes any name, from the map around that one.
func (k *keyLinter) belongsOutside(key *site) bool {
	outer := key.above.above
	if outer == nil || outer.node.Kind != values.Map {
		return false
	}
	home := outer.route.Child(key.name())
	defaults := k.words.defaults(home)
	isSet := outer.node.Fields[key.name()] != nil || k.User.Root.Find(home...) != nil
	if isSet || key.name() == key.above.name() || !hasShapeOfAny(key.node, defaults) || k.words.mentions(key.route) {
		return false
	}
	if !k.isOutOfPlace(key, home) {
		return false
	}
	k.report(diag.Warning, unknownKeyRule, key.key(), key.node.Origin,
		"%s is not in the chart, which has %s one level further out", key, key.name()).
		Fix("move it to %s", outer.spell(key.name()))
	return true
}

// ownSettings matches the names of maps that hold a program's own settings, which may be called anything.
var ownSettings = regexp.MustCompile(`(?i)conf|settings|options|properties|values|env|args|params|data$|ini$|spec$`)

// isOutOfPlace asks for the more likeness to the chart's key, the more natural its name would be where it stands.
func (k *keyLinter) isOutOfPlace(key *site, home values.Path) bool {
	switch block := k.blocks().of(key.above.name()); block.field {
	case "":
	case "labels", "nodeSelector":
		return isDistinct(key) || key.node.Text == "" || slices.Contains([]string{"enabled", "create"}, key.name())
	case "annotations":
		return true // a real one has a prefix, or is no key of the chart's
	default:
		if block.shapes[0].Fields != nil {
			return len(block.problems(map[string]any{key.name(): key.node.Plain()})) > 0
		}
	}
	if !slices.ContainsFunc(key.above.route, ownSettings.MatchString) {
		return isDistinct(key)
	}
	isStrange := func(name string) bool { return !k.words.known(home).has[name] }
	return len(key.node.Fields) > 1 && !slices.ContainsFunc(key.node.Names(), isStrange)
}

// isDistinct is false for a single value under a plain word, such as name or port, which could be anyone's.
func isDistinct(key *site) bool {
	return key.node.Kind == values.Map || key.node.Kind == values.List || key.name() != strings.ToLower(key.name())
}
