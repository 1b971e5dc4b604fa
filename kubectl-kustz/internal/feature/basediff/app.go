package basediff

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// compare returns what the change does to one app, or nil if it does not touch it.
func (c *comparison) compare(p *pair) *review.App {
	app := newApp(p)
	switch {
	case p.head != nil && p.head.Unbuildable():
		app.Failed = true
		app.Findings = withoutRootFlag(p.head.Findings.Sorted())
		return app
	case p.base != nil && p.base.Unbuildable():
		app.Failed = true
		app.Findings = c.baseErrors(p.base.Findings)
		app.Notes = []string{"The app does not build in " + c.ref + ", so there is nothing to compare with."}
		return app
	}
	objectdiff.Learn(c.secrets, p.objects)
	app.Notes = c.keepHeld(p)
	app.Objects = c.changedObjects(p)
	change := risk.Change{Pairs: p.objects, Objects: app.Objects}
	app.Findings = append(risk.Find(change), slices.Concat(risk.FindStaleConfig(change, p.neighbours), p.newFindings())...)
	if app.Change == values.Changed {
		app.Ineffective = c.overriddenEdits(p)
		if len(app.Objects)+len(app.Findings)+len(app.Ineffective)+len(app.Notes) == 0 && app.Replaces == "" {
			return nil
		}
	}
	return app
}

func newApp(p *pair) *review.App {
	app := &review.App{
		ID: p.label().ID, Change: values.Changed,
		Changes: []review.Value{}, Objects: []objectdiff.Object{},
		Ineffective: []review.Ineffective{}, Renamed: []review.Renamed{},
	}
	switch {
	case p.base == nil:
		app.Change = values.Added
	case p.head == nil:
		app.Change = values.Removed
	case p.base.ID != p.head.ID:
		app.Replaces = p.base.ID
	}
	return app
}

// newFindings are those of validate that the base does not have, wherever their lines have moved.
func (p *pair) newFindings() diag.List {
	if p.head == nil {
		return nil
	}
	return slices.DeleteFunc(p.head.Findings.Sorted(), func(now *diag.Finding) bool {
		return p.base != nil && slices.ContainsFunc(p.base.Findings, func(old *diag.Finding) bool {
			return old.Rule == now.Rule && old.Key == now.Key && old.Message == now.Message
		})
	})
}

// withoutRootFlag replaces the workspace's advice to use a flag that only valtrace has.
func withoutRootFlag(findings diag.List) diag.List {
	for _, finding := range findings {
		if finding.Rule == "outside-root" {
			finding.Hint = "name a file that is committed to this repository; --base reads no other"
		}
	}
	return findings
}
