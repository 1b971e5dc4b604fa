package review

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// upgrade is an edited line that asks for another version of a chart which lies outside the repository,
// or that adds or removes a dependency.
type upgrade struct {
	at diag.Origin
	// from is nil for a dependency that comes, and to for one that goes.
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
		switch oldSub := subchartLike(old, sub); {
		case oldSub != nil && c.isVersioned(oldSub):
			upgrades = append(upgrades, c.dependencyUpgrades(oldSub, sub)...)
		case oldSub == nil:
			if line, found := dependencyLine(old, now, namesIt(sub, false)); found {
				upgrades = append(upgrades, upgrade{line.at, nil, sub})
			}
		case oldSub.Label() != sub.Label():
			if line, found := dependencyLine(old, now, asksForVersion(now, sub)); found {
				upgrades = append(upgrades, upgrade{line.at, oldSub, sub})
			}
		}
	}
	for _, sub := range old.Subcharts {
		if subchartLike(now, sub) != nil {
			continue
		}
		if line, found := dependencyLine(old, now, namesIt(sub, true)); found {
			upgrades = append(upgrades, upgrade{c.InBase(line.at), sub, nil})
		}
	}
	return upgrades
}

// dependencyLine finds an edited line among a chart's dependencies. Under a range, only the lock has a new version.
func dependencyLine(old, now *engine.Chart, isIt func(editedLine) bool) (editedLine, bool) {
	for _, name := range []string{"Chart.yaml", "requirements.yaml", "Chart.lock", "requirements.lock"} {
		// The dependencies mostly stand last, after the chart's own version, which may be the same.
		for _, line := range slices.Backward(editedLines(old, now, name)) {
			if isIt(line) {
				return line, true
			}
		}
	}
	return editedLine{}, false
}

func asksForVersion(parent, sub *engine.Chart) func(editedLine) bool {
	wanted := []string{sub.Metadata.Version}
	for _, dependency := range lists.Filter(parent.Metadata.Dependencies, sub.Satisfies) {
		wanted = append(wanted, dependency.Version)
	}
	return func(line editedLine) bool {
		holds := func(version string) bool { return strings.Contains(line.text, version) }
		return !line.isDeleted && strings.Contains(line.text, "version") && slices.ContainsFunc(wanted, holds)
	}
}

func namesIt(sub *engine.Chart, isDeleted bool) func(editedLine) bool {
	name := regexp.MustCompile(`\bname["']?:\s*["']?` + regexp.QuoteMeta(sub.Metadata.Name) + `([^\w.-]|$)`)
	return func(line editedLine) bool { return line.isDeleted == isDeleted && name.MatchString(line.text) }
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
	isIn := func(chart *engine.Chart) bool { return chart != nil && strings.Contains(at.Source, chart.Prefix) }
	return isIn(u.from) || isIn(u.to)
}
