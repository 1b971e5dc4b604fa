package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Subject is what the user asked about: a key, or a map and the keys below it.
type Subject struct {
	Path values.Path
	Keys []values.Key
	// Merged are the maps that went into it, weakest first. It is empty for a key.
	Merged []diag.Origin
	// Notes say why the subject is not what was asked for, and which subchart is off.
	Notes []string

	trace *provenance.Trace
}

var index = regexp.MustCompile(`([^\\])\[\d+\].*`)

// Find looks up a key as the user typed it. An item stands for its list, which is one key to Helm.
func Find(t *provenance.Trace, typed string) (Subject, error) {
	path := values.ParsePath(index.ReplaceAllString(strings.TrimPrefix(typed, ".Values."), "$1"))
	s := Subject{Path: path, Merged: []diag.Origin{}, Notes: []string{}, trace: t}
	node := t.Find(s.Path)
	if owner := t.Owner(s.Path); owner != nil && !owner.Enabled {
		note := fmt.Sprintf("Subchart %s is off", owner.Path)
		if by := owner.DecidedBy; by != nil {
			note += fmt.Sprintf(": %s is %v (%s)", by.Key, by.Value, by.Origin)
		}
		s.Notes = append(s.Notes, note+".")
		if node == nil {
			node = t.Chart.Defaults[owner.Chart.Prefix].Find(s.Path[len(owner.Path):]...)
		}
	}
	if node == nil {
		node = s.moveToAncestor()
	}
	if node == nil {
		return s, unknown(t, s.Path)
	}
	if node.IsLeaf() {
		s.Keys = []values.Key{node.AsKey(s.Path)}
	} else {
		s.Keys = (*values.Node)(nil).With(s.Path, node).Keys()
		s.Merged = mergedFrom(t, s.Path)
	}
	for _, key := range t.Deleted() {
		if len(key.Path) > len(s.Path) && key.Path.HasPrefix(s.Path) {
			s.Keys = append(s.Keys, key)
		}
	}
	return s, nil
}

// moveToAncestor changes the subject to the value that took the place of a map which had the key.
func (s *Subject) moveToAncestor() *values.Node {
	for depth := len(s.Path) - 1; depth > 0; depth-- {
		above := s.trace.Find(s.Path[:depth])
		hadKey := func(n *values.Node) bool { return n.Find(s.Path[depth:]...) != nil }
		if above != nil && slices.ContainsFunc(above.Replaced, hadKey) {
			s.Notes = append(s.Notes, fmt.Sprintf("%s went with the map %s.", s.Path, s.Path[:depth]))
			s.Path = s.Path[:depth]
			return above
		}
	}
	return nil
}

func mergedFrom(t *provenance.Trace, path values.Path) []diag.Origin {
	origins := []diag.Origin{}
	for _, part := range slices.Backward(t.Merged(t.Root.Find(path...))) {
		if !part.Origin.IsUser() || part.Origin.Via == diag.ViaGlobal {
			origins = append(origins, part.Origin)
		}
	}
	for _, layer := range t.User.Layers {
		if node := layer.Root.Find(path...); node != nil && node.Kind == values.Map {
			origins = append(origins, node.Origin)
		}
	}
	return origins
}

// How many keys a hint names.
const (
	mostGuesses  = 5
	mostSiblings = 8
)

// unknown offers the keys that are a typo away, or that end in the same names.
func unknown(t *provenance.Trace, path values.Path) error {
	var near, endAlike, siblings []string
	last := path[len(path)-1]
	t.Root.Walk(func(at values.Path, _ *values.Node) bool {
		isTypo := len(at) == len(path)
		for i := 0; isTypo && i < len(path); i++ {
			_, isTypo = diag.Nearest(path[i], at[i:i+1])
		}
		switch {
		case isTypo || strings.Join(at, ".") == strings.Join(path, "."):
			near = append(near, at.String())
		case strings.EqualFold(at[len(at)-1], last):
			endAlike = append(endAlike, at.String())
		case len(at) == len(path) && at.HasPrefix(path[:len(path)-1]):
			siblings = append(siblings, at.String())
		}
		return true
	})
	slices.SortStableFunc(endAlike, func(a, b string) int { return len(a) - len(b) })
	finding := diag.Errorf(diag.Origin{}, "the values have no key %s", path)
	near = append(near, endAlike...)
	if len(near) > 0 {
		if more := len(near) - mostGuesses; more > 0 {
			guesses := strings.Join(near[:mostGuesses], " or ")
			return finding.Fix("did you mean %s, or one of %d more? trace --all lists every key", guesses, more)
		}
		return finding.Fix("did you mean %s?", strings.Join(near, " or "))
	}
	if len(siblings) > 0 {
		list := strings.Join(siblings[:min(mostSiblings, len(siblings))], ", ")
		if more := len(siblings) - mostSiblings; more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		return finding.Fix("the nearest keys are %s; trace --all lists every key", list)
	}
	return finding.Fix("trace --all lists every key")
}
