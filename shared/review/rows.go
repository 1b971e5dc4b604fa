package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

const (
	// inlineLength is how long "from → to" may be before the two get lines of their own.
	inlineLength = 100
	// imageLength is how long it may be for an image, before that is named only once.
	imageLength = 80
)

// row is one change as people read it: a field, or a whole object that comes or goes.
type row struct {
	Object string
	// Others are the other objects that change in the same way.
	Others []string
	// Field is empty for a whole object.
	Field string
	// Change is "2 → 3", or a word such as "removed".
	Change string
	// Lines hold what is too long for Change, each behind its sign.
	Lines  []string
	Causes []manifest.Cause
	fold   fold
	// outcome is set for a whole object.
	outcome deploy.Outcome
	// field is set until the row is spelled, which is dear, and which most rows of a new object never are.
	field *objectdiff.Field
}

// Objects names the object, and counts the others.
func (r row) Objects() string {
	if len(r.Others) == 0 {
		return r.Object
	}
	return fmt.Sprintf("%s and %d more", r.Object, len(r.Others))
}

// IsGrave reports whether an object goes, or is refused.
func (r row) IsGrave() bool {
	return isGrave(r.outcome) || r.Field == "" && r.Change == string(values.Removed)
}

// firstCauses returns the causes to name, and the words that count the others.
func (r row) firstCauses(all bool) ([]manifest.Cause, string) {
	// The line of a chart's version stands for its defaults and for its templates.
	causes := slices.CompactFunc(slices.Clone(r.Causes), func(a, b manifest.Cause) bool {
		return a.Origin == b.Origin && a.Origin.Line > 0 && (a.Key == "" || b.Key == "")
	})
	if all || len(causes) <= placesNamed+1 {
		return causes, ""
	}
	return causes[:placesNamed], output.Count(len(causes)-placesNamed, "more line")
}

// fold is why a row is only counted. The zero fold shows the row.
type fold int

const (
	// noise is a version label or a checksum, which changes with whatever else does.
	noise fold = iota + 1
	// byTemplates is a field that the templates of a new chart changed by themselves.
	byTemplates
	// content is a field of a new object.
	content
	// idleDefault is a changed default that causes nothing.
	idleDefault
)

// folds counts rows by their fold.
type folds [idleDefault + 1]int

// sentence tells the counts, and ends in advice. It is "" if there are none.
func (f folds) sentence(advice string) string {
	parts := lists.Filter([]string{
		agreeing(f[byTemplates], "field changed by the chart's templates", "fields changed by the chart's templates"),
		agreeing(f[noise], "change of version labels and checksums", "changes of version labels and checksums"),
		agreeing(f[content], "field of new objects", "fields of new objects"),
		agreeing(f[idleDefault], "changed default with no effect here", "changed defaults with no effect here"),
	}, isSet)
	if len(parts) == 0 {
		return ""
	}
	return "Also " + sentenceList(parts) + "." + advice
}

// counted sums up what the apps do not show.
func (r Report) counted() (sum folds) {
	for _, app := range r.Apps {
		for _, one := range app.rows() {
			if one.fold != 0 && !r.All {
				sum[one.fold]++
			}
		}
	}
	return sum
}

var noiseField = regexp.MustCompile(`(?i)metadata\.(?:labels\.(?:chart|helm\\?\.sh/chart|version|` +
	`app\\?\.kubernetes\\?\.io/version)|annotations\.[^\[]*(?:checksum|hash)[^\[]*)$`)

// rows lists all the changes of an app, object by object. They are not spelled yet.
func (a App) rows() []row {
	var rows []row
	for _, object := range a.Objects {
		first := len(rows)
		for i, field := range object.Fields {
			one := row{Object: object.Object, Field: field.Display.Name, Causes: field.Causes, field: &object.Fields[i]}
			switch {
			case object.Change == values.Added:
				one.fold = content
			case noiseField.MatchString(field.Field) && !slices.ContainsFunc(field.Causes, isChecksumOwner(field)):
				one.fold = noise
			case a.Upgrade != nil && !slices.ContainsFunc(field.Causes, isValue) && !isImage(field):
				one.fold = byTemplates
			}
			rows = append(rows, one)
		}
		isFolded := !slices.ContainsFunc(rows[first:], func(one row) bool { return one.fold == 0 })
		// A note says why an object waits, and so names it.
		isTold := isRoutine(object) && (isFolded || object.Outcome == deploy.Pending)
		if change := wholeChange(object); change != "" && !isTold {
			whole := row{Object: object.Object, Change: change, Causes: object.Causes}
			if !isRoutineHook(object) {
				whole.outcome = object.Outcome
			}
			rows = slices.Insert(rows, first, whole)
		}
	}
	return append(rows, a.idleDefaults(rows)...)
}

func isValue(cause manifest.Cause) bool { return cause.Kind == manifest.ByValue }

// isImage spots what follows a chart's appVersion. That may be a new major version of the program.
func isImage(field objectdiff.Field) bool { return strings.HasSuffix(field.Field, ".image") }

// isChecksumOwner finds a key that spells the label or annotation itself. What the user wrote on purpose is no noise.
func isChecksumOwner(field objectdiff.Field) func(manifest.Cause) bool {
	path := values.ParsePath(field.Field)
	return func(cause manifest.Cause) bool {
		key := values.ParsePath(cause.Key)
		return cause.Origin.IsUser() && len(key) > 1 && key[len(key)-1] == path[len(path)-1]
	}
}

// spelled fills in the Change and the Lines of a field.
func (r row) spelled() row {
	if r.field == nil {
		return r
	}
	field, shown := *r.field, r.field.Display
	r.Change, r.field = string(field.Change), nil
	if shown.Lines != nil {
		r.Lines = shown.Lines.Lines()
		return r
	}
	from, to := output.Whole(shown.From), output.Whole(shown.To)
	inline := from + " → " + to
	switch field.Change {
	case values.Added:
		inline = "(none) → " + to
	case values.Removed:
		inline = from + " → (none)"
	}
	if image, changes := imageIn(field); changes && len(inline) > imageLength {
		inline = image.brief()
	}
	if len(inline) > inlineLength || strings.Contains(inline, `\n`) {
		r.Lines = output.ValueLines(shown.From, shown.To)
	} else {
		r.Change = inline
	}
	return r
}

// shown returns the rows to print, and counts the others.
func (a App) shown(all bool) (rows []row, counts folds) {
	for _, one := range a.rows() {
		if one.fold == 0 || all {
			rows = append(rows, one.spelled())
		} else {
			counts[one.fold]++
		}
	}
	return rows, counts
}

// idleDefaults returns a row for each changed default that causes none of the other rows.
func (a App) idleDefaults(others []row) (rows []row) {
	named := lists.FlatMap(others, func(one row) []manifest.Cause { return one.Causes })
	causes := lists.Set(named, func(cause manifest.Cause) string { return cause.Key })
	for _, value := range a.Changes {
		if value.Cause == ByDefault && !causes[value.Key] && !value.Matters && !a.Failed {
			from, to := output.Sides(value.Change)
			change := from.Text + " → " + to.Text
			rows = append(rows, row{Object: "(default with no effect)", Field: value.Key, Change: change, fold: idleDefault})
		}
	}
	return rows
}

// causeText spells a cause as its key and its place. Either may be empty.
func causeText(cause manifest.Cause) (key, place string) {
	if cause.Origin.Kind != "" && cause.Origin.Kind != diag.Unknown {
		place = output.Place(cause.Origin)
	}
	if cause.Key == "" && place == "" {
		return "", string(cause.Kind)
	}
	return cause.Key, place
}
