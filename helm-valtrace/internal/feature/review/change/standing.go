package change

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// standingErrors are those of today's side that may hide apps, and that are not new.
func (c *Change) standingErrors() (found diag.List) {
	if c.repository == nil {
		return nil
	}
	found = lists.Filter(c.after.Problems, func(f *diag.Finding) bool { return !slices.Contains(c.Problems, f) })
	for p := range c.all() {
		if p.From != nil && p.To != nil && !p.IsTouched && !p.To.IsRelease() {
			found.Add(p.To.Err)
		}
	}
	return lists.Filter(found, func(f *diag.Finding) bool { return f.Severity == diag.Error })
}

// hiddenBy says why a standing error may hide an app that a changed file feeds, or else returns "".
func (c *Change) hiddenBy(standing diag.List, name string, isUsed bool) (reason string) {
	switch own := lists.Find(standing, func(f *diag.Finding) bool { return f.Origin.Source == name }); {
	case own != nil && (own.Rule == diag.RuleSyntax || !isUsed):
		return fmt.Sprintf("the error at %s may hide an app", own.Origin)
	case len(standing) > 0 && !isUsed && c.mayFeedAnything(name):
		return fmt.Sprintf("no known app reads it, and the error at %s may hide one that does", standing[0].Origin)
	}
	return ""
}
