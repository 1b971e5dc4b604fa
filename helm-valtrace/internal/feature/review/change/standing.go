package change

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
)

// standingErrors are those of today's side that may hide apps, and that are not new.
func (c *Change) standingErrors() (found diag.List) {
	if c.repository == nil {
		return nil
	}
	found = lists.Filter(c.after.Problems, func(f *diag.Finding) bool { return !slices.Contains(c.Problems, f) })
	for _, p := range slices.Concat(c.Pairs, c.others) {
		if p.From != nil && p.To != nil && !p.IsTouched && !p.To.IsRelease() {
			found.Add(p.To.Err)
		}
	}
	return lists.Filter(found, func(f *diag.Finding) bool { return f.Severity == diag.Error })
}

// behindErrors returns the changed files that only seem to feed no app, because an error may hide the one they feed.
func (c *Change) behindErrors(used map[string]bool, known []review.Unchecked) (unchecked []review.Unchecked) {
	standing := c.standingErrors()
	if len(standing) == 0 {
		return nil
	}
	configuration := c.changedConfiguration()
	for _, change := range c.Files() {
		name := change.Name
		own := lists.Find(standing, func(f *diag.Finding) bool { return f.Origin.Source == name })
		one := review.Unchecked{File: name, Fix: "mend the error, which helm valtrace apps shows"}
		switch {
		case slices.ContainsFunc(known, func(u review.Unchecked) bool { return u.File == name }):
			continue
		case own != nil && (own.Rule == diag.RuleSyntax || !used[name]):
			one.Reason = fmt.Sprintf("the error at %s may hide an app", own.Origin)
		case !used[name] && slices.Contains(configuration, name):
			one.Reason = fmt.Sprintf("no known app reads it, and the error at %s may hide one that does", standing[0].Origin)
		default:
			continue
		}
		unchecked = append(unchecked, one)
	}
	return unchecked
}
