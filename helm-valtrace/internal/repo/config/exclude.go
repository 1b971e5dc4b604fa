package config

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/shared/values"
)

// Exclusions are globs of the paths in which no apps are looked for. What an app reads there is still read.
type Exclusions []string

// Covers reports whether a glob matches a name, or a folder that holds it.
func (e Exclusions) Covers(name string) bool {
	return slices.ContainsFunc(e, func(glob string) bool { return doublestar.MatchUnvalidated(glob+"/**", name) })
}

func (d *decoder) exclusion(node *values.Node) string {
	glob := path.Clean(d.text(node))
	switch {
	case node.Kind != values.Scalar:
	case !doublestar.ValidatePattern(glob):
		d.fail(node, "this is not a valid glob").Fix("close the [ or the {")
	case !filepath.IsLocal(glob):
		d.fail(node, "this path leads out of the repository").Fix("write a path from the repository's root")
	case glob == "." || (Exclusions{glob}).Covers("."):
		d.fail(node, "this would exclude the whole repository").Fix("name a folder, such as tests or **/testdata")
	}
	return glob
}
