package question

import (
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/change"
	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/helm-valtrace/internal/lint"
	"kustz-valtrace/helm-valtrace/internal/trace"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// weighComments applies the valtrace:ignore comments, none of which takes a finding out of the report.
// One that the base has accepts its finding. One that the change adds accepts only a warning of lint,
// because a change must not switch off its own review. base is nil if the base has no such release.
func weighComments(findings diag.List, c *change.Change, base *trace.Trace) diag.List {
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		if f.Rule == impact.RuleRender || !lint.Ignored(c.After.Workspace.Files, f.Origin, f.Rule) {
			return false
		}
		switch comment := "the valtrace:ignore comment for " + f.Origin.String(); {
		case f.Severity == diag.Info:
			return true
		case isIgnoredInBase(f, c, base):
			f.AcceptedBy = comment
		case f.Severity == diag.Warning && slices.Contains(RuleNames(), f.Rule):
			f.AcceptedBy = comment + ", which this change adds"
		default:
			f.Message += "; the valtrace:ignore comment here does not count, because the base does not have it"
		}
		return false
	})
}

// isIgnoredInBase goes by the key, so that a change cannot move a comment to where it hides something else.
func isIgnoredInBase(f *diag.Finding, c *change.Change, base *trace.Trace) bool {
	if c.Base.Ref == "" || strings.HasPrefix(f.Origin.Source, c.Base.Ref+":") {
		return true // both sides read the same files, or the line is the base's own
	}
	if base == nil || f.Key == "" {
		return false
	}
	node := base.Find(values.ParsePath(f.Key))
	return node != nil && lint.Ignored(c.Before.Workspace.Files, node.Origin, f.Rule)
}
