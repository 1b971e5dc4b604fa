package host

import (
	"errors"
	"testing"
)

func TestLoggedPath(t *testing.T) {
	for log, want := range map[string]string{
		"install.go:242: 2026-01-02 [debug] CHART PATH: /my charts/c\n\nError: x": "/my charts/c",
		"level=DEBUG msg=\"Chart path\" path=/cache/ab.chart\nError: x":           "/cache/ab.chart",
		`level=DEBUG msg="Chart path" path="C:\\my charts\\c"` + "\r\n":           `C:\my charts\c`,
		"Error: no such chart": "",
	} {
		if got := loggedPath([]byte(log)); got != want {
			t.Errorf("%q: got %q", log, got)
		}
	}
}

func TestRefusalHoldsNoWarningsAndNoCredentials(t *testing.T) {
	output := "warning: skipped hunter2\nError: failed to fetch https://me:pw@host/v.yaml?sig=key : 404\n"
	if got := failure(t.Context(), errors.New("exit 1"), []byte(output)); got.Error() != "failed to fetch https://host/v.yaml : 404" {
		t.Error(got)
	}
}
