package review

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	report "kustz-valtrace/shared/review"
)

func lacksChart(f *diag.Finding) bool { return f.Rule == session.RuleNoChart }
func isAccepted(f *diag.Finding) bool { return f.AcceptedBy != "" }

// changedFilesOf are the changed files behind a release. Where none is known, its declaration stands for them.
func changedFilesOf(c *change.Change, pair change.Pair) []string {
	files := c.FilesBehind(pair)
	if declared := pair.Target().Origin.Source; len(files) == 0 && declared != "" {
		return []string{declared}
	}
	return files
}

// uncheckedIn lists the files that the review of one app has not checked.
func uncheckedIn(c *change.Change, app report.App, pair change.Pair) (unchecked []report.Unchecked) {
	found := app.Unchecked
	if i := slices.IndexFunc(app.Findings, lacksChart); i >= 0 {
		found = append(found, report.Unchecked{Reason: "a chart is not at hand", Fix: app.Findings[i].Hint})
	} else if app.BaseFailed {
		mended := report.Unchecked{Reason: "the base does not render, so there is nothing to compare with"}
		if len(changedFilesOf(c, pair)) == 0 { // two charts of the command line
			mended.File = pair.ID()
		}
		found = append(found, mended)
	}
	for _, one := range found {
		files := []string{one.File}
		if one.File == "" {
			files = changedFilesOf(c, pair)
		}
		for _, name := range files {
			one.File, one.App = name, pair.ID()
			unchecked = append(unchecked, one)
		}
	}
	return unchecked
}

// excuseMissingChart accepts a chart that is not at hand, if all the files that it leaves unchecked are accepted.
func (q Question) excuseMissingChart(c *change.Change, app report.App, pair change.Pair) {
	files, by := changedFilesOf(c, pair), "review.allowUnchecked"
	if slices.Contains(q.Accept, report.RuleNotChecked) {
		by = "--accept-risk " + report.RuleNotChecked
	} else if slices.ContainsFunc(files, func(name string) bool { return !report.IsAllowed(name, q.AllowUnchecked) }) {
		return
	}
	for _, finding := range app.Findings {
		if lacksChart(finding) && len(files) > 0 {
			finding.AcceptedBy = by
		}
	}
}
