package lint

import (
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/shared/diag"
)

func randomCheck() check {
	return check{run: (*linter).randomOutput, rules: []diag.Rule{
		{Name: random.Rule, Finds: "Output that changes by itself, such as a password that the chart makes up"},
	}}
}

func (l *linter) randomOutput() {
	r := l.rendered
	if r == nil || len(r.Files) == 0 {
		return
	}
	search := random.Search{Trace: l.Trace, Options: r.options, Reads: l.reads, Prober: r.prober}
	fields, _ := search.Find() // a render that fails is another rule's to report
	l.findings = append(l.findings, random.Findings(fields, l.Templated)...)
}
