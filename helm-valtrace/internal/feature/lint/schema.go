package lint

import "kustz-valtrace/shared/diag"

func schemaCheck() check {
	return check{run: (*linter).schemas, rules: []diag.Rule{
		{Name: "schema", Finds: "A value that breaks a values.schema.json"},
	}}
}

func (l *linter) schemas() {
	if !l.SkipSchema {
		l.findings.Add(l.Schemas.Check(l.Trace, l.Show))
	}
}
