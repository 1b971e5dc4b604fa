package grammar_test

import (
	"testing"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/diag"
)

func TestCheckSchedule(t *testing.T) {
	for text, want := range map[string]string{
		"0 3 * * *":             "",
		"*/5 1-3,6 ? jan Mon":   "",
		"@every 90s":            "",
		"@daily":                "",
		"@often":                `"@often" is not a schedule`,
		"":                      `"" is not a schedule`,
		"0 0 3 * * *":           `"0 0 3 * * *" is not a schedule`,
		"0 24 * * *":            `"24" is not a valid hour, from 0 to 23`,
		"0 0 * * 7":             `"7" is not a valid weekday, from 0 to 6`,
		"*/0 * * * *":           `"*/0" is not a valid minute, from 0 to 59`,
		"TZ=UTC":                "a schedule cannot hold a time zone",
		"CRON_TZ=UTC 0 3 * * *": "a schedule cannot hold a time zone",
	} {
		got := ""
		if err := grammar.CheckSchedule(text); err != nil {
			got = diag.From(err)[0].Message
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
