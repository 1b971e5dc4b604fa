package lint

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const breaksRenderRule = "breaks-render"

// stops reports the keys that stop the render. What the chart merely lacks is a note, and leaves the exit code alone.
func (l *linter) stops() {
	r := l.rendered
	if r == nil {
		return
	}
	lacks := ""
	if r.Excused != "" {
		lacks = "it says: " + firstLine(r.Excused)
	}
	for _, stop := range r.stops {
		switch {
		case stop.key != nil:
			l.report(diag.Warning, breaksRenderRule, stop.key.Path, stop.key.Origin,
				"the chart does not render with this value of %s: %s", stop.key.Key, stop.cause()).
				See(l.placeOf(stop), "the template").
				Fix("give it the type and the shape that it has in the chart's values.yaml")
		case lacks == "" && stop.isLookup:
			lacks = fmt.Sprintf("%s needs an object that lookup finds in the cluster", l.placeOf(stop))
		case lacks == "" && stop.file == "":
			lacks = stop.cause()
		case lacks == "":
			lacks = fmt.Sprintf("%s stops at: %s", l.placeOf(stop), stop.cause())
		}
	}
	if lacks != "" && l.Note != nil {
		l.Note("The chart does not render with these values alone, so lint checked the parts that do; " +
			strings.TrimSuffix(lacks, ".") + ".")
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// missesValue matches the errors of Go's templates for a value that is not there.
var missesValue = regexp.MustCompile(`nil pointer|invalid value|untyped nil|got interface \{\}|invalid type <nil>`)

// isMalformed tells a key with a bad value from one that switches on a part of the chart that needs more values.
func isMalformed(key values.Key, failure stop) bool {
	switch key.Value.(type) {
	case nil, []any:
		return true
	case bool:
		return strings.Contains(failure.message, "bool")
	}
	return !missesValue.MatchString(failure.message)
}

// cause is the end of Helm's message, which starts with the chain of templates that led there.
func (s stop) cause() string {
	cause := s.message
	if at := strings.LastIndex(cause, ">:"); at >= 0 {
		cause = cause[at+len(">:"):]
	}
	return firstLine(cause)
}

func (l *linter) placeOf(s stop) diag.Origin {
	template := l.Trace.Template(s.file)
	if template.Chart == nil {
		return template.Origin()
	}
	_, rest, _ := strings.Cut(s.message, s.file+":")
	digits, _, _ := strings.Cut(rest, ":")
	line, _ := strconv.Atoi(digits) // there is none for output that is not YAML
	return template.Origin().At(line, 0)
}
