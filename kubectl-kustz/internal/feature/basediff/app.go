package basediff

import (
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// compare returns what the change does to one app, or nil if it does not touch it.
func (c *comparison) compare(p *pair) *review.App {
	app := review.NewApp(p.From != nil, p.To != nil)
	if app.ID = p.Latest().ID; p.From != nil && p.From.ID != app.ID {
		app.Replaces = p.From.ID
	}
	switch {
	case p.To != nil && p.To.Unbuildable():
		app.Failed = true
		app.Findings = slices.DeleteFunc(withoutRootFlag(p.To.Findings.Sorted()), func(f *diag.Finding) bool {
			if f.Rule == inputs.RuleIgnored {
				app.Unchecked = append(app.Unchecked, review.Unchecked{
					File: f.Origin.Source, App: app.ID, Reason: f.Message, Fix: "commit it, or look with --show-secrets",
				})
			}
			return f.Rule == inputs.RuleIgnored
		})
		return &app
	case p.From != nil && p.From.Unbuildable():
		app.Failed = true
		app.Findings = c.baseErrors(p.From.Findings)
		app.Notes = []string{"The app does not build in " + c.Ref + ", so there is nothing to compare with."}
		return &app
	}
	objectdiff.Learn(c.secrets, p.objects)
	app.Notes = c.keepHeld(p)
	app.Objects = c.changedObjects(p)
	change := risk.Change{Pairs: p.objects, Objects: app.Objects}
	change.Fate = deploy.Under(deploy.Kustz, p.From != nil, p.To != nil)
	if p.To != nil && p.To.Project != nil {
		change.Fate.New.Keeps = spec.Strings(p.To.Project.Spec.Keep)
	}
	judged := risk.Judge(change)
	app.Objects, app.Findings = judged.Objects, slices.Concat(judged.Risks, risk.FindStaleConfig(change, p.neighbours))
	app.Findings = append(app.Findings, review.NewFindings(findingsOf(p.From), findingsOf(p.To))...)
	if app.Change == values.Changed {
		app.Ineffective = c.overriddenEdits(p)
	}
	withholdKeys(p, &app)
	if !app.HasNews() {
		return nil
	}
	return &app
}

// withholdKeys leaves out the keys that a Secret gets from an ignored file which only the change names.
func withholdKeys(p *pair, app *review.App) {
	if p.To == nil || p.To.Project == nil {
		return
	}
	keys := p.To.Project.Inputs.PrivateKeys
	for i, object := range app.Objects {
		app.Objects[i].Fields = slices.DeleteFunc(object.Fields, func(field objectdiff.Field) bool {
			path := field.Plain().Path()
			return len(path) > 0 && slices.Contains(keys, path[len(path)-1].Name)
		})
	}
	if len(keys) > 0 && len(app.Objects) > 0 {
		app.Notes = append(app.Notes, "The keys from a file that git ignores are not listed. --show-secrets lists them.")
	}
}

func findingsOf(side *monorepo.App) diag.List {
	if side == nil {
		return nil
	}
	return side.Findings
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

// baseErrors returns the errors of the base as warnings, because the change cannot mend the past.
func (c *comparison) baseErrors(findings diag.List) diag.List {
	return lists.Map(findings.Sorted().Errors(), func(finding *diag.Finding) *diag.Finding {
		message := strings.ReplaceAll(finding.Message, c.Before.Dir+string(filepath.Separator), "")
		return diag.Warnf(c.BaseOrigin(finding.Origin), "%s", message).Under(finding.Rule, finding.Key)
	})
}
