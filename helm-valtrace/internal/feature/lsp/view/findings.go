package view

import (
	"cmp"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// RuleUnused is lint's rule for a line that a later layer overrides. A view reports it where every app agrees.
const RuleUnused = "shadowed"

// Findings returns what lint says of an open file, and its lines that lose everywhere.
// The error is that of a view that has ended.
func (v *View) Findings(name string) (diag.List, error) {
	s, readers := v.survey(), v.readersOf(name)
	isHere := func(f *diag.Finding) bool { return f.Origin.Source == name }
	own := lists.Filter(lint.Failures(s.Problems), func(f *diag.Finding) bool {
		return isHere(f) || f.Origin.Source == "" || f.Origin.Source == config.FileName
	})
	if len(readers) == 0 {
		return inFile(name, session.Mask(s.session, nil, own)), v.ctx.Err()
	}
	linted, err := v.findings.Get(keyOf(readers...), func() (diag.List, error) { return v.lint(readers) })
	mended := s.mended[name]
	found := lists.Filter(linted, func(f *diag.Finding) bool {
		isDoubtful := mended.Hollow[f.Origin.Line] || f.Rule == RuleUnused
		return isHere(f) && !isDoubtful || !isHere(f) && stopsCheck(f)
	})
	if mended.Text != v.Open[name].Text || !slices.ContainsFunc(found, stopsCheck) {
		own = append(own, mended.Problems...)
	}
	own = append(own, v.unused(name)...)
	own = lint.Filter(own, v.project.repository.Config.Lint.Disable, s.session.Workspace.Files)
	return inFile(name, append(found, session.Mask(s.session, readers, own)...)), cmp.Or(err, v.ctx.Err())
}

// lint checks some apps as the command does, with the repository's settings and its baseline.
func (v *View) lint(readers []target.Target) (diag.List, error) {
	s, settings := v.survey(), v.project.repository.Config.Lint
	q := lint.Question{Disabled: settings.Disable, DenySources: settings.DenySources, Cache: s.rules}
	q.Traced = func(job *session.Job, t *provenance.Trace) {
		study := v.traced(job, t)
		v.studies.keep(study)
		v.readings.Get(job.Target.ID, func() *reading { return v.read(job.Target, study) })
	}
	isReader := lists.Set(readers, func(app target.Target) string { return app.ID })
	apps := s.Apps
	chosen, rest := lists.Partition(s.Chosen, func(app target.Target) bool { return isReader[app.ID] })
	apps.Chosen, apps.Others, apps.Problems = chosen, slices.Concat(rest, s.Others), nil
	report, err := q.AskAll(v.ctx, s.session, apps)
	if err != nil {
		return nil, err
	}
	report, err = lint.Baseline{Workspace: s.session.Workspace.WithPrivate(), Name: settings.Baseline}.Apply(report)
	return append(report.Findings, lint.Failures(s.session.Masked(readers, err))...), nil
}

func stopsCheck(f *diag.Finding) bool {
	return slices.Contains(diag.RuleNames(lint.FailureRules()), f.Rule)
}

// inFile turns each failure that lies elsewhere into a note on the first line, or the file would seem to pass.
func inFile(name string, findings diag.List) diag.List {
	return findings.Edited(func(f *diag.Finding) {
		if at := f.Origin; at.Source != name {
			f.Message, f.Severity = "this file is not checked in full: "+f.Error(), diag.Info
			f.Origin, f.Related = diag.InFile(name), []diag.Related{{Message: "the cause", Origin: at}}
		}
	}).Sorted()
}

// unused reports the keys of a file that lose in every app that reads them.
func (v *View) unused(name string) (findings diag.List) {
	readings := v.readingsOf(name)
	uses := map[spot][]use{}
	for _, r := range readings {
		for _, m := range r.marks {
			known := uses[spotOf(m.at)]
			// To the app that deploys a release's declaration, every line of the values wins.
			if m.at.Source == name && (r.app.IsRelease() || len(known) == 0 || !known[0].app.IsRelease()) {
				uses[spotOf(m.at)] = append(known, use{m, r.app})
			}
		}
	}
	// An app that cannot be computed may have a use for any line.
	if slices.ContainsFunc(readings, func(r *reading) bool { return !r.isWhole }) {
		return nil
	}
	var lost []use
	for _, all := range uses {
		isNeeded := func(u use) bool { return u.fate != loses || isChartsFile(u.app, name) } // a default documents its key
		if !slices.ContainsFunc(all, isNeeded) && all[0].at.EndLine > 0 {
			lost = append(lost, all[0])
		}
	}
	slices.SortFunc(lost, func(a, b use) int {
		return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column)
	})
	end := 0
	for _, one := range lost {
		if one.at.Line > end { // or it lies inside the one before
			end = int(one.at.EndLine)
			findings.Add(unusedFinding(uses[spotOf(one.at)]))
		}
	}
	return findings
}

func unusedFinding(uses []use) *diag.Finding {
	finding := diag.Infof(uses[0].at, "this is overridden in every app that reads it").Under(RuleUnused, "")
	for _, one := range uses {
		finding.Related = lists.AppendNew(finding.Related, diag.Related{Message: "this wins", Origin: one.layers[0]})
	}
	return finding
}
