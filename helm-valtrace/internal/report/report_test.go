package report_test

import (
	"strings"
	"testing"

	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/shared/diag"
)

func TestUncheckedCountsEachAppOnce(t *testing.T) {
	r := report.Lint{Failures: diag.List{{Apps: []string{"a", "b"}}, {Apps: []string{"a"}}}}
	if got := r.Unchecked().Error(); !strings.HasPrefix(got, "2 apps could not") {
		t.Error(got)
	}
}

func TestCredit(t *testing.T) {
	inFile := func(key string) report.BlamedKey {
		return report.BlamedKey{Key: key, Origin: diag.InFile("v.yaml").At(1, 1)}
	}
	flag := report.BlamedKey{Key: "a.b", Origin: diag.Origin{Kind: diag.Set, Source: "--set a.b"}}
	got := report.Credit(flag, inFile("c"), inFile("c"), inFile("d"), inFile("e"), inFile("f"))
	if got != "a.b  --set, c  v.yaml:1, d  v.yaml:1, 2 more" {
		t.Error(got)
	}
}
