package lint

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/shared/values"
)

// outline is the keys of a values.yaml as a person reads it, with those that are commented out.
type outline struct {
	below map[string]*outline
	// mentioned holds the names that are commented out anywhere below this key, however they are indented.
	mentioned map[string]bool
}

func newOutline() *outline {
	return &outline{below: map[string]*outline{}, mentioned: map[string]bool{}}
}

// keyLine cuts a line into its indentation, its comment signs, the indentation after them, its dashes and its key.
var keyLine = regexp.MustCompile(`^( *)((?:#+ ?)*)( *)((?:- +)*)["']?(\w[\w./-]*)["']?:(?:\s|$)`)

// level is a key that later lines may stand under.
type level struct {
	column int
	key    *outline
}

// levels are the keys above a line, outermost first.
type levels []level

// enter adds a key at a column, under the last key that is further left.
func (stack levels) enter(column int, name string) levels {
	for stack[len(stack)-1].column >= column {
		stack = stack[:len(stack)-1]
	}
	parent := stack[len(stack)-1].key
	if parent.below[name] == nil {
		parent.below[name] = newOutline()
	}
	return append(slices.Clip(stack), level{column, parent.below[name]})
}

func readOutline(text string) *outline {
	root := newOutline()
	live := levels{{-1, root}}
	commented := live
	for line := range strings.Lines(text) {
		name, _, isKey := strings.Cut(line, ":")
		if !isKey || strings.Contains(strings.TrimLeft(name, "#- "), " ") {
			continue // prose, which is most of such a file
		}
		parts := keyLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		isComment, dashes, name := parts[2] != "", parts[4], parts[5]
		if isComment && isProse(name, line[len(parts[0]):]) {
			continue
		}
		stack := live
		if isComment {
			stack = commented
			for _, above := range live[1:] {
				above.key.mentioned[name] = true
			}
		}
		// Half steps put an item under its key, also where the dash is not indented.
		column := 2 * (len(parts[1]) + len(parts[3]))
		if dashes != "" {
			stack = stack.enter(column+1, references.Item)
		}
		commented = stack.enter(column+2*len(dashes), name)
		if !isComment {
			live = commented
		}
	}
	return root
}

// isProse tells "ref: https://…" and "Example:" from keys.
func isProse(name, value string) bool {
	switch strings.ToLower(name) {
	case "ref", "see", "note", "e.g", "e.g.", "example", "examples", "todo", "warning", "important":
		return name[0] < 'a' || value == "" || strings.Contains(value, "://")
	}
	return false
}

// find may be called on nil, and returns nil for a key that is not there.
func (o *outline) find(route values.Path) *outline {
	for _, name := range route {
		if o == nil {
			return nil
		}
		o = o.below[name]
	}
	return o
}
