package plan

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/feature/review"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// Acceptance is what the user has said that they mean.
type Acceptance struct {
	// Keys are globs for the overrides that may be lost.
	Keys []string
	// Rules are among AcceptableRules.
	Rules []string
}

// AcceptableRules leaves out what makes Helm stop before it has applied anything.
func AcceptableRules() []string {
	names := append(diag.RuleNames(Dangers(), risk.Rules(), review.Rules()), random.Rule)
	stopsHelm := func(name string) bool { return name == schema.Rule || name == probe.RuleRender }
	return slices.DeleteFunc(lists.Unique(names), stopsHelm)
}

// mark says on a finding by which flag it is accepted, if by any.
func (a Acceptance) mark(finding *diag.Finding) {
	if finding.Rule == ruleLost && len(a.Keys) > 0 && values.NewGlob(a.Keys...).Match(values.ParsePath(finding.Key)) {
		finding.AcceptedBy = "--accept"
	}
	finding.AcceptRisk(a.Rules)
}

// Verdict parts all that was found about an upgrade. None of its lists is nil.
type Verdict struct {
	// Dangers make the upgrade fail, or do other than the user has asked for.
	Dangers diag.List `json:"dangers"`
	// Findings are the other risks, which an upgrade may well be meant to take.
	Findings diag.List `json:"findings"`
	Accepted diag.List `json:"accepted"`
}

// Judge takes the dangers that were found in the values and in the live objects, and adds those of the outcome.
func (a Acceptance) Judge(dangers diag.List, o *Outcome) Verdict {
	v := Verdict{Dangers: diag.List{}, Findings: diag.List{}, Accepted: diag.List{}}
	add := func(list *diag.List, finding *diag.Finding) {
		if a.mark(finding); finding.AcceptedBy != "" {
			list = &v.Accepted
		}
		*list = append(*list, finding)
	}
	for _, finding := range dangers {
		if o.PostRendered && (finding.Rule == live.RuleConflict || finding.Rule == live.RuleOverwritten) {
			add(&v.Findings, finding)
		} else {
			add(&v.Dangers, finding)
		}
	}
	for _, finding := range o.Findings {
		isSure := !o.PostRendered || finding.Rule == probe.RuleRender
		switch {
		case o.repeats(finding, dangers):
		case finding.Severity == diag.Error && isSure:
			add(&v.Dangers, finding)
		default:
			add(&v.Findings, finding)
		}
	}
	return v
}

// repeats spots a dropped key of which a danger says as much. One that has a new name says more.
func (o *Outcome) repeats(finding *diag.Finding, dangers diag.List) bool {
	isNewName := func(renamed report.Renamed) bool { return renamed.From == finding.Key }
	if finding.Rule != review.RuleDropped || slices.ContainsFunc(o.Renamed, isNewName) {
		return false
	}
	return slices.ContainsFunc(dangers, func(danger *diag.Finding) bool {
		return danger.Rule == ruleObsolete && values.ParsePath(finding.Key).HasPrefix(values.ParsePath(danger.Key))
	})
}
