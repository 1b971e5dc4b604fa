package review

import (
	"bytes"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/branches"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	report "kustz-valtrace/shared/review"
)

// asUpgrade has a release that stays rendered as Helm will render it, which is as an upgrade. Some charts refuse one
// unless lookup finds their old password, and stay with an install.
func (c *comparison) asUpgrade() {
	from, to := c.From, c.To
	isSame := from.Options.Name == to.Options.Name && from.Options.Namespace == to.Options.Namespace
	if !c.hasBothSides() || !isSame || c.Templated || from.Deployed {
		return
	}
	from.Options.Revision, to.Options.Revision = 2, 2
	for _, side := range []Side{from, to} {
		if side.mentions("lookup") && (side.mentions("IsUpgrade") || side.mentions("IsInstall")) {
			if _, err := side.renderText(); err != nil {
				return
			}
		}
	}
	c.From, c.To = from, to
}

func (s Side) mentions(word string) bool {
	has := func(file *engine.File) bool { return bytes.Contains(file.Data, []byte(word)) }
	return slices.ContainsFunc(s.Trace.Chart.All(), func(part *engine.Chart) bool {
		return slices.ContainsFunc(part.Templates, has)
	})
}

// editedTemplate is a file of the repository, in the chart or subchart of each side.
type editedTemplate struct {
	old, now *engine.Chart
	name     string
	edit     *edit
}

// findUnseenEdits names the templates whose edit may show in the cluster, and does not show here.
func (c *comparison) findUnseenEdits() {
	for _, t := range c.files.templates {
		// Where the edits are too many to be undone one by one, any of them may be a cause.
		isIdle := !t.edit.matters && (slices.Contains(c.files.edits, t.edit) || len(c.app.Objects) == 0)
		edit := branches.Edit{
			Old: c.From.rendered(t.old), Now: c.To.rendered(t.now), Name: t.name, IsIdle: isIdle, Templated: c.Templated,
		}
		if open := edit.Unseen(); open != "" {
			unchecked := report.Unchecked{
				File: t.now.Prefix + t.name, Reason: "what the edit does depends on " + string(open),
			}
			if open == branches.APIs || open == branches.KubeVersion {
				unchecked.Fix = giveAPIs
			}
			c.app.Unchecked = append(c.app.Unchecked, unchecked)
		}
	}
}

func (s Side) rendered(part *engine.Chart) branches.Release {
	in := s.inputs()
	return branches.Release{Engine: in.engine, Chart: in.chart, Part: part, User: in.user, Options: in.options}
}
