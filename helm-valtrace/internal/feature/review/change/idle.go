package change

import (
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// editsOnlyProse spots a change that most likely reaches nothing, so that it pays to look at today's side first.
// A new folder or a deleted file does not count, because a generator may have made an app of it.
func (c *Change) editsOnlyProse(flags target.Flags) bool {
	if c.sides == nil || len(flags.Layers()) > 0 || c.Base.Version+c.After.Fetch.Version != "" {
		return false
	}
	return !slices.ContainsFunc(c.Files(), func(change workspace.Change) bool {
		isInPlace := c.After.Workspace.IsFile(change.Name) && c.Before.Workspace.IsDir(path.Dir(change.Name))
		return !isProse(change.Name) || change.Unseen != "" || !isInPlace
	})
}

// reaches reports whether finding the apps, one of them or a gap reads a changed file. If none does, the base has the
// same apps, and nothing will be built from it.
func (c *Change) reaches(today *repository.Survey) bool {
	wasRead := func(change workspace.Change) bool { return today.Reads.HasFile(change.Name) }
	feedsGap := func(gap target.Gap) bool { return len(lists.FlatMap(gap.Paths, c.changedIn)) > 0 }
	feedsApp := func(app target.Target) bool {
		same := Pair{From: &app, To: &app}
		c.weighPair(&same)
		return same.IsTouched || len(same.Files) > 0 || len(app.Pins) > 0
	}
	return slices.ContainsFunc(c.Files(), wasRead) ||
		slices.ContainsFunc(today.Gaps, feedsGap) ||
		slices.ContainsFunc(today.Apps, feedsApp)
}
