package diag_test

import (
	"testing"

	"kustz-valtrace/shared/diag"
)

func TestReaches(t *testing.T) {
	findings := diag.List{diag.Warnf(diag.Origin{}, "a")}
	for least, want := range map[diag.Severity]bool{diag.Error: false, diag.Warning: true, diag.Info: true, diag.Never: false} {
		if findings.Reaches(least) != want {
			t.Errorf("%s: want %v", least, want)
		}
	}
}
