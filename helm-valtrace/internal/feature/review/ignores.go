package review

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// weighComments applies the valtrace:ignore comments, none of which takes a finding out of the report.
// One that the base has accepts its finding. One that the change adds accepts only a warning of lint,
// because a change must not switch off its own review. base is nil if the base has no such release.
func weighComments(findings diag.List, c *change.Change, base *provenance.Trace) diag.List {
	return slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		if f.Rule == probe.RuleRender || !lint.Ignored(c.After.Workspace.Files, f.Origin, f.Rule) {
			return false
		}
		switch comment := "the valtrace:ignore comment for " + f.Origin.String(); {
		case f.Severity == diag.Info:
			return true
		case isIgnoredInBase(f, c, base):
			f.AcceptedBy = comment
		case f.Severity == diag.Warning && slices.Contains(lint.RuleNames(), f.Rule):
			f.AcceptedBy = comment + ", which this change adds"
		default:
			f.Message += "; the valtrace:ignore comment here does not count, because the base does not have it"
		}
		return false
	})
}

// isIgnoredInBase goes by the key, so that a change cannot move a comment to where it hides something else.
func isIgnoredInBase(f *diag.Finding, c *change.Change, base *provenance.Trace) bool {
	if c.Base.Ref == "" || strings.HasPrefix(f.Origin.Source, c.Base.Ref+":") {
		return true // both sides read the same files, or the line is the base's own
	}
	if base == nil || f.Key == "" {
		return false
	}
	node := base.Find(values.ParsePath(f.Key))
	return node != nil && lint.Ignored(c.Before.Workspace.Files, node.Origin, f.Rule)
}

// silencers names what the change adds to keep lint or a later review quiet, even where that hides nothing today.
func (q Question) silencers(c *change.Change) []string {
	if c.Base.Ref == "" {
		return nil
	}
	var notes []string
	for _, name := range c.After.Workspace.Files.Names() {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, ":!<") { // the base's, an archive's, a URL or a pipe
			continue
		}
		for _, line := range addedComments(c.After.Workspace.Files.Lookup(name), c.Before.Workspace) {
			notes = append(notes, fmt.Sprintf("This change adds a valtrace:ignore comment at %s:%d.", name, line))
		}
	}
	if q.Baseline == "" {
		return notes
	}
	if now, err := c.After.Workspace.Read(q.Baseline); err == nil {
		if old, err := c.Before.Workspace.Read(q.Baseline); err != nil || old.Text() != now.Text() {
			notes = append(notes, "This change edits the baseline "+q.Baseline+", which hides findings from lint. "+
				"The review does not use it.")
		}
	}
	return notes
}

// addedComments returns the numbers of the lines whose comment, or the key before it, is not in the base's file.
func addedComments(file *source.File, base *workspace.Workspace) []int {
	if !strings.Contains(file.Text(), "valtrace:ignore") {
		return nil
	}
	known := map[string]int{}
	if old, err := base.Read(file.Name); err == nil {
		for _, line := range old.Lines() {
			known[lint.IgnoreComment(line)]++
		}
	}
	var added []int
	for i, line := range file.Lines() {
		comment := lint.IgnoreComment(line)
		if known[comment]--; comment != "" && known[comment] < 0 {
			added = append(added, i+1)
		}
	}
	return added
}
