package review

import (
	"cmp"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/shared/diag"
)

// RuleNotChecked is the rule of the findings about Unchecked files.
const RuleNotChecked = "not-checked"

// Unchecked is a changed file that feeds something which could not be computed.
type Unchecked struct {
	File   string `json:"file" secret:"none"`
	App    string `json:"app,omitempty" secret:"none"`
	Reason string `json:"reason"`
	Fix    string `json:"-"`
}

// IsAllowed reports whether one of some globs matches a file, or a folder that holds it.
func IsAllowed(file string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
	})
}

// NotChecked orders the files, and returns a warning for each. That of a file which is allowed is accepted.
func NotChecked(files []Unchecked, allowed []string) ([]Unchecked, diag.List) {
	files = append([]Unchecked{}, files...)
	slices.SortFunc(files, func(a, b Unchecked) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.App, b.App), cmp.Compare(a.Reason, b.Reason))
	})
	files = slices.Compact(files)
	var byFile merger[Unchecked]
	for _, one := range files {
		byFile.add(one.File, one.App, one)
	}
	var findings diag.List
	for _, entry := range byFile.all {
		one := entry.item
		const fix = "check it by hand, and then pass --accept-risk " + RuleNotChecked
		finding := diag.Warnf(diag.InFile(one.File), "the change to this file is not checked: %s", one.Reason).
			Under(RuleNotChecked, "").
			Fix("%s", cmp.Or(one.Fix, fix))
		finding.Apps = slices.DeleteFunc(entry.apps, func(app string) bool { return app == "" })
		if IsAllowed(one.File, allowed) {
			finding.AcceptedBy = "review.allowUnchecked, for " + one.File
		}
		findings.Add(finding)
	}
	return files, findings
}

// HasUnchecked reports whether a file that is not checked still stands against the change.
func (r Report) HasUnchecked() bool {
	return slices.ContainsFunc(r.Findings, func(f *diag.Finding) bool { return f.Rule == RuleNotChecked })
}
