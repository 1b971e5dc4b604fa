package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

func TestASharedLineIsJudgedByAllItsReaders(t *testing.T) {
	shared := target.Footprint{"shared.yaml": nil}
	found := func(rule, key string) diag.List {
		return diag.List{diag.Warnf(diag.InFile("shared.yaml").At(1+strings.Count(key, "."), 1), "x").Under(rule, key)}
	}
	unsure := found("unknown-key", "a.b")
	unsure[0].Severity = diag.Info
	for name, c := range map[string]struct {
		rule  string
		other lint.AppResult
		want  string
	}{
		"both object":          {"unknown-key", lint.AppResult{Reads: shared, Whole: true, Findings: found("unknown-key", "a.b")}, "warning a.b [one two]"},
		"the other knows it":   {"unknown-key", lint.AppResult{Reads: shared, Whole: true}, ""},
		"it knows less":        {"unknown-key", lint.AppResult{Reads: shared, Whole: true, Findings: found("unknown-key", "a")}, "warning a.b [one]"},
		"it is not sure":       {"unknown-key", lint.AppResult{Reads: shared, Whole: true, Findings: unsure}, "info a.b [one two]"},
		"it was not checked":   {"unknown-key", lint.AppResult{Reads: shared}, "info a.b [one]"},
		"it reads other lines": {"unknown-key", lint.AppResult{Reads: target.Footprint{"shared.yaml": {9: true}}, Whole: true}, "warning a.b [one]"},
		"harm to one suffices": {"null-wipes", lint.AppResult{Reads: shared, Whole: true}, "warning a.b [one]"},
	} {
		c.other.ID = "two"
		one := lint.AppResult{ID: "one", Reads: shared, Whole: true, Findings: found(c.rule, "a.b")}
		got := ""
		for _, f := range lint.Merge([]lint.AppResult{one, c.other}) {
			got += fmt.Sprintf("%s %s %v", f.Severity, f.Key, f.Apps)
		}
		if got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}
