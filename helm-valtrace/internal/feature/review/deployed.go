package review

import (
	"regexp"
	"slices"

	"kustz-valtrace/shared/kube/manifest"
)

// matchRandomNames pairs a deployed object that has no counterpart with a new one whose name is random, if its own
// name fits. A test's pod often has such a name.
func (c *comparison) matchRandomNames(before, after []located, matches []int) {
	if !c.From.Deployed || !slices.Contains(matches, manifest.NoMatch) {
		return
	}
	second := c.secondRender(c.To, c.after)
	for j, object := range after {
		name := markRandom(object, second).ID().Name
		if !randomMark.MatchString(name) || slices.Contains(matches, j) {
			continue
		}
		pattern := regexp.MustCompile("^" + randomMark.ReplaceAllString(regexp.QuoteMeta(name), ".*") + "$")
		for i, old := range before {
			if matches[i] == manifest.NoMatch && old.ID().Kind == object.ID().Kind && pattern.MatchString(old.ID().Name) {
				matches[i] = j
				break
			}
		}
	}
}

// revisionEdits has one edit for a release in a cluster, whose templates see another revision in every upgrade.
func (c *comparison) revisionEdits() []*edit {
	if c.From.Options.Revision == c.To.Options.Revision {
		return nil
	}
	undo := func(in inputs) inputs {
		in.options.Revision, in.prober = c.From.Options.Revision, nil
		return in
	}
	return []*edit{{cause: manifest.Cause{Kind: ByRelease, Origin: c.To.Origin}, undo: undo}}
}
