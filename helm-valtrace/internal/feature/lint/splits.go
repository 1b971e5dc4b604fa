package lint

import "kustz-valtrace/shared/diag"

func splitCheck() check {
	return check{run: (*linter).splits, beforeValues: true, rules: []diag.Rule{
		{Name: "split-secret", Finds: "A secret in --set that a comma cuts into two keys"},
	}}
}

func (l *linter) splits() {
	for _, split := range l.User.Splits {
		l.findings.Add(split.Finding())
	}
}
