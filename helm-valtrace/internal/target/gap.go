package target

import (
	"context"

	"kustz-valtrace/shared/values"
)

// Gap is something that a repository deploys, and that is not computed. A change that reaches it must not pass.
type Gap struct {
	// App names it, the same in every revision. HidesApps says that it stands for apps whose names are not known.
	App       string
	HidesApps bool
	// Reason says why it is not computed, as in "a plugin renders it".
	Reason string

	// Declared is what the repository says of it. Any difference there reaches it.
	Declared *values.Node
	// OnlyEdits says that its coming and going is reported through a release.
	OnlyEdits bool

	// Paths are globs of the files and folders that it reads. A chart or a kustomization stands for all that it reads.
	Paths []string
	// BesideReleases takes a file for reviewed if a release reads it too.
	BesideReleases bool
	// BesideTool, if set, takes a file for reviewed if an app of any other tool deploys its objects.
	BesideTool string

	// Parts, if set, lists what it is made of. A change that reaches it then counts only where it reaches a part.
	Parts func(context.Context) []Gap
}

// IsObject reports whether it stands for one object that is known, and that no app deploys.
func (g Gap) IsObject() bool {
	return !g.HidesApps && g.Paths == nil && g.Declared.TextAt("kind") != "" && g.Declared.Find("metadata") != nil
}
