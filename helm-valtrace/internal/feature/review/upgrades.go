package review

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// upgrade is an edited line that asks for another version of a chart which lies outside the repository.
type upgrade struct {
	at       diag.Origin
	from, to *engine.Chart
}

// findUpgrades looks at the release's own chart, and at the dependencies of the charts in the repository.
func (c *comparison) findUpgrades() []upgrade {
	if c.Sides == nil {
		return nil
	}
	old, now := c.From.Trace.Chart.Chart, c.To.Trace.Chart.Chart
	if c.isVersioned(old) {
		return c.dependencyUpgrades(old, now)
	}
	from, to := c.From.VersionField, c.To.VersionField
	switch {
	case to == nil && from != nil:
		return []upgrade{{c.InBase(from.Origin), old, now}}
	case to == nil || from != nil && values.Equal(from.Plain(), to.Plain()):
		return nil
	}
	return []upgrade{{c.behind(manifest.Cause{Origin: to.Origin}, from, to).Origin, old, now}}
}

func (c *comparison) dependencyUpgrades(old, now *engine.Chart) (upgrades []upgrade) {
	for _, sub := range now.Subcharts {
		oldSub := subchartLike(old, sub)
		switch {
		case oldSub == nil:
		case c.isVersioned(oldSub):
			upgrades = append(upgrades, c.dependencyUpgrades(oldSub, sub)...)
		case oldSub.Label() != sub.Label():
			if at, found := versionLine(old, now, sub); found {
				upgrades = append(upgrades, upgrade{at, oldSub, sub})
			}
		}
	}
	return upgrades
}

// versionLine finds the written line that asks for a subchart's new version. Under a range, only the lock has one.
func versionLine(old, now, sub *engine.Chart) (diag.Origin, bool) {
	wanted := []string{sub.Metadata.Version}
	for _, dependency := range lists.Filter(now.Metadata.Dependencies, sub.Satisfies) {
		wanted = append(wanted, dependency.Version)
	}
	for _, name := range []string{"Chart.yaml", "requirements.yaml", "Chart.lock", "requirements.lock"} {
		// The dependencies mostly stand last, after the chart's own version, which may be the same.
		for _, line := range slices.Backward(editedLines(old, now, name)) {
			holds := func(version string) bool { return strings.Contains(line.text, version) }
			if !line.isDeleted && strings.Contains(line.text, "version") && slices.ContainsFunc(wanted, holds) {
				return line.at, true
			}
		}
	}
	return diag.Origin{}, false
}

// atUpgrades moves each cause in a chart's file that the change has not edited to the line of its upgrade.
// That is the first upgrade for a template of the repository, which may call the helpers of a dependency.
func (c *comparison) atUpgrades(causes []manifest.Cause) []manifest.Cause {
	if len(c.upgrades) == 0 {
		return causes
	}
	var moved []manifest.Cause
	for _, cause := range causes {
		isEditedFile := slices.ContainsFunc(c.files.edits, func(e *edit) bool { return e.cause == cause })
		if cause.Origin.Kind == diag.Chart && !isEditedFile && !c.Sides.IsEdited(cause.Origin) {
			holder := slices.IndexFunc(c.upgrades, func(u upgrade) bool { return u.holds(cause.Origin) })
			cause.Origin = c.upgrades[max(holder, 0)].at
		}
		moved = lists.AppendNew(moved, cause)
	}
	return moved
}

func (u upgrade) holds(at diag.Origin) bool {
	return strings.Contains(at.Source, u.from.Prefix) || strings.Contains(at.Source, u.to.Prefix)
}
