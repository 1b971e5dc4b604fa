package review

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
)

// How much of a kind is listed before the rest is counted.
const (
	findingsOfARule = 5
	placesNamed     = 3
)

// sharedFindings lists each finding once, with its apps. What is not checked comes first, and then the worst.
func (r Report) sharedFindings() diag.List {
	var findings merger[*diag.Finding]
	for _, app := range r.Apps {
		for _, f := range app.Findings {
			findings.add(fmt.Sprint(f.Rule, f.Origin, f.Message), app.ID, f)
		}
	}
	list := r.Findings.Sorted()
	for _, entry := range findings.all {
		finding := *entry.item
		if len(r.Apps) > 1 {
			finding.Apps = entry.apps
		}
		list = append(list, &finding)
	}
	rank := func(f *diag.Finding) int {
		if f.Rule == RuleNotChecked {
			return -1
		}
		return slices.Index([]diag.Severity{diag.Error, diag.Warning, diag.Info}, f.Severity)
	}
	slices.SortStableFunc(list, func(a, b *diag.Finding) int { return cmp.Compare(rank(a), rank(b)) })
	return list
}

func isInfo(f *diag.Finding) bool { return f.Severity == diag.Info }

// isCounted spots a finding that the verdict counts, and that only --all lists.
func (r Report) isCounted(f *diag.Finding) bool { return !r.All && risk.IsRollout(f) }

// finding stands for those that differ only in their places, or in each app's own name for an object.
type finding struct {
	*diag.Finding
	// Elsewhere are the places of the others.
	Elsewhere []diag.Origin
}

var objectName = regexp.MustCompile(`\b([A-Z][A-Za-z0-9]+)/[\w.-]*\w`)

// alike merges findings. Two objects of one app stay two findings, because each is a decision of its own.
func (r Report) alike(findings diag.List) []finding {
	var groups []diag.List
	byShape := map[string][]int{}
	for _, f := range findings {
		shape := signatureOf(f.Rule, f.Severity, objectName.ReplaceAllString(f.Message, "$1"), f.Hint, f.AcceptedBy)
		i := slices.IndexFunc(byShape[shape], func(i int) bool { return !r.All && mayJoin(groups[i], f) })
		if i >= 0 {
			groups[byShape[shape][i]] = append(groups[byShape[shape][i]], f)
		} else {
			byShape[shape], groups = append(byShape[shape], len(groups)), append(groups, diag.List{f})
		}
	}
	return lists.Map(groups, joinFindings)
}

func mayJoin(group diag.List, f *diag.Finding) bool {
	sharesAnApp := func(other *diag.Finding) bool {
		return slices.ContainsFunc(f.Apps, func(app string) bool { return slices.Contains(other.Apps, app) })
	}
	return f.Message == group[0].Message || len(f.Apps) > 0 && !slices.ContainsFunc(group, sharesAnApp)
}

func joinFindings(group diag.List) finding {
	first := *group[0]
	joined := finding{Finding: &first}
	named := objectName.FindAllString(first.Message, -1)
	objects, apps := slices.Clone(named), slices.Clone(first.Apps)
	isListed := map[string]bool{first.Origin.String(): true}
	for _, f := range group[1:] {
		apps = append(apps, f.Apps...)
		objects = lists.AppendNew(objects, objectName.FindAllString(f.Message, -1)...)
		if !isListed[f.Origin.String()] && f.Origin.Source != "" {
			isListed[f.Origin.String()] = true
			joined.Elsewhere = append(joined.Elsewhere, f.Origin)
		}
	}
	first.Apps = lists.Unique(apps)
	if others := objects[len(named):]; len(others) > 0 {
		first.Message += "; likewise " + firstFew(others, asIs)
	}
	return joined
}

// firstOfEachRule keeps one rule from burying the others.
func (r Report) firstOfEachRule(findings []finding) (first, rest []finding) {
	counts := map[string]int{}
	return lists.Partition(findings, func(f finding) bool {
		counts[f.Rule]++
		return r.All || counts[f.Rule] <= findingsOfARule
	})
}

// countByRule is "3 more under unknown-key and 1 more under schema".
func countByRule(findings []finding, spell func(string) string) string {
	var rules merger[int]
	for _, f := range findings {
		rules.add(f.Rule, f.Rule, 0).item += 1 + len(f.Elsewhere)
	}
	return sentenceList(lists.Map(rules.all, func(rule *shared[int]) string {
		return fmt.Sprintf("%d more under %s", rule.item, spell(rule.apps[0]))
	}))
}

func (r Report) printFindings(p *output.Page, findings []finding) {
	first, rest := r.firstOfEachRule(findings)
	for _, f := range first {
		p.Blank()
		p.FindingAlsoAt(f.Finding, firstFew(f.Elsewhere, diag.Origin.String))
	}
	if len(rest) > 0 {
		p.Blank()
		p.Linef(output.Yellow, "And %s. --all lists them.", countByRule(rest, asIs))
	}
}

// ruleHelp says how to learn more, if a finding has a rule. spell is for the command.
func (r Report) ruleHelp(findings []finding, spell func(string) string) string {
	if r.Plugin == "" || !slices.ContainsFunc(findings, func(f finding) bool { return f.Rule != "" }) {
		return ""
	}
	return spell(r.Plugin+" help RULE") + " explains a rule."
}
