// Package values holds configuration trees: key paths, layers that keep their origins, and tree diffs.
//
// A plain tree is made of map[string]any, []any and scalars, as Helm holds it. A tree of Nodes is the same
// with an origin on every value. A key is a leaf: a scalar, a null, a whole list or an empty map.
package values

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
)

// Path leads from the root of a tree to a value, one map key at a time.
type Path []string

// ParsePointer reads a JSON pointer (RFC 6901). It is nil for any other text.
func ParsePointer(pointer string) Path {
	rest, isPointer := strings.CutPrefix(pointer, "/")
	if !isPointer {
		return nil
	}
	return lists.Map(strings.Split(rest, "/"), strings.NewReplacer("~1", "/", "~0", "~").Replace)
}

// ParsePath reads a key as --set spells it: dots part the names, and a backslash protects the next character.
func ParsePath(key string) Path {
	var path Path
	var name []byte
	for i := 0; i < len(key); i++ {
		switch {
		case key[i] == '\\' && i+1 < len(key):
			i++
			name = append(name, key[i])
		case key[i] == '.':
			path = append(path, string(name))
			name = nil
		default:
			name = append(name, key[i])
		}
	}
	return append(path, string(name))
}

// String spells the path as --set takes it.
func (p Path) String() string {
	var key strings.Builder
	for i, name := range p {
		if i > 0 {
			key.WriteByte('.')
		}
		for j := range len(name) {
			if strings.IndexByte(`\.,=[`, name[j]) >= 0 {
				key.WriteByte('\\')
			}
			key.WriteByte(name[j])
		}
	}
	return key.String()
}

// Child returns a longer path that shares no memory with p.
func (p Path) Child(names ...string) Path { return slices.Concat(p, Path(names)) }

// Equal reports whether two paths lead to the same key.
func (p Path) Equal(other Path) bool { return slices.Equal(p, other) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Glob selects keys. In its pattern, * is any text, dots included, and ? is one character.
type Glob struct{ pattern *regexp.Regexp }

// NewGlob matches the keys that fit any of the patterns, and all below them. With no pattern it matches all.
func NewGlob(patterns ...string) Glob {
	if len(patterns) == 0 {
		return Glob{}
	}
	// Escapes are dropped on both sides, because a shell eats them unless they are quoted.
	choices := lists.Map(patterns, func(text string) string { return expression(strings.Join(ParsePath(text), ".")) })
	return Glob{regexp.MustCompile(`(?s)^(?:` + strings.Join(choices, "|") + `)(?:\.|$)`)}
}

// TextGlob matches a whole text, such as a name or a value, with the wildcards of a Glob.
func TextGlob(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^` + expression(pattern) + `$`)
}

func expression(pattern string) string {
	return strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
}

// Match reports whether the glob selects path.
func (g Glob) Match(path Path) bool {
	return g.pattern == nil || g.pattern.MatchString(strings.Join(path, "."))
}

// Select returns the part of a plain tree that the glob selects.
func (g Glob) Select(tree map[string]any) map[string]any { return g.selectBelow(nil, tree) }

func (g Glob) selectBelow(path Path, tree map[string]any) map[string]any {
	selected := map[string]any{}
	for name, value := range tree {
		branch, _ := value.(map[string]any)
		if at := path.Child(name); g.Match(at) {
			selected[name] = value
		} else if below := g.selectBelow(at, branch); len(below) > 0 {
			selected[name] = below
		}
	}
	return selected
}
