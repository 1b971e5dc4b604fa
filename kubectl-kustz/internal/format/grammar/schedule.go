package grammar

import (
	"strings"

	"github.com/robfig/cron/v3"
)

// CheckSchedule checks a cron schedule with the API server's own parser.
func CheckSchedule(text string) error {
	const hint = `write minute, hour, day, month and weekday, as in "0 3 * * *", or a word such as @daily`
	if strings.Contains(text, "TZ=") {
		return errorf("a schedule cannot hold a time zone").Fix("move it to the timeZone field")
	}
	if _, err := cron.ParseStandard(text); err == nil {
		return nil
	}
	// The parser's error does not say which field is wrong, so each is tried alone.
	fields := []struct {
		option cron.ParseOption
		name   string
	}{
		{cron.Minute, "minute, from 0 to 59"},
		{cron.Hour, "hour, from 0 to 23"},
		{cron.Dom, "day, from 1 to 31"},
		{cron.Month, "month, from 1 to 12"},
		{cron.Dow, "weekday, from 0 to 6"},
	}
	if parts := strings.Fields(text); len(parts) == len(fields) {
		for i, field := range fields {
			if _, err := cron.NewParser(field.option).Parse(parts[i]); err != nil {
				return errorf("%q is not a valid %s", parts[i], field.name).Fix(hint)
			}
		}
	}
	return errorf("%q is not a schedule", text).Fix(hint)
}
