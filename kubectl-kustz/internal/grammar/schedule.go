package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type cronField struct {
	name      string
	low, high int
	// words are the names of the values from low on.
	words string
}

var cronRange = regexp.MustCompile(`^(?:[*?]|(\w+)(?:-(\w+))?)(?:/0*[1-9]\d{0,3})?$`)

// CheckSchedule checks a cron schedule by the API server's rules.
func CheckSchedule(text string) error {
	const hint = `write minute, hour, day, month and weekday, as in "0 3 * * *", or a word such as @daily`
	if every, ok := strings.CutPrefix(text, "@every "); ok {
		if _, err := time.ParseDuration(every); err == nil {
			return nil
		}
	}
	if slices.Contains([]string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}, text) {
		return nil
	}
	parts := strings.Fields(text)
	if strings.Contains(text, "TZ=") {
		return errorf("a schedule cannot hold a time zone").Fix("move it to the timeZone field")
	} else if len(parts) != 5 {
		return errorf("%q is not a schedule", text).Fix(hint)
	}
	for i, field := range []cronField{
		{"minute", 0, 59, ""}, {"hour", 0, 23, ""}, {"day", 1, 31, ""},
		{"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {"weekday", 0, 6, "sun mon tue wed thu fri sat"},
	} {
		for part := range strings.SplitSeq(parts[i], ",") {
			if !field.accepts(part) {
				return errorf("%q is not a valid %s, from %d to %d", part, field.name, field.low, field.high).Fix(hint)
			}
		}
	}
	return nil
}

func (f cronField) accepts(text string) bool {
	parts := cronRange.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	from, to := f.value(parts[1], f.low), f.value(parts[2], f.high)
	return f.low <= from && from <= to && to <= f.high
}

func (f cronField) value(text string, otherwise int) int {
	if text == "" {
		return otherwise
	}
	if i := slices.Index(strings.Fields(f.words), strings.ToLower(text)); i >= 0 {
		return f.low + i
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return -1
}
