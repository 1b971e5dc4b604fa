package review

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// inlineLength is how long "from → to" may be before the two get lines of their own.
const inlineLength = 100

// row is one change as people read it: a field, or a whole object that comes or goes.
type row struct {
	Object string
	// Field is empty for a whole object.
	Field string
	// Change is "2 → 3", or a word such as "removed".
	Change string
	// Lines hold what is too long for Change, each behind its sign.
	Lines  []string
	Causes []manifest.Cause
	fold   fold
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
)

var noiseField = regexp.MustCompile(`(?i)metadata\.(?:labels\.(?:chart|helm\\?\.sh/chart|version|` +
	`app\\?\.kubernetes\\?\.io/version)|annotations\.[^\[]*(?:checksum|hash)[^\[]*)$`)

// rows lists all the changes of an app, object by object.
func (a App) rows() []row {
	var rows []row
	for _, object := range a.Objects {
		first := len(rows)
		for _, field := range object.Fields {
			one := fieldRow(object.Object, field)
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
		if change := wholeChange(object); change != "" && (!isFolded || !isRoutine(object)) {
			rows = slices.Insert(rows, first, row{Object: object.Object, Change: change, Causes: object.Causes})
		}
	}
	return rows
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

func fieldRow(object string, field objectdiff.Field) row {
	shown := field.Display
	one := row{Object: object, Field: shown.Name, Change: string(field.Change), Causes: field.Causes}
	if shown.Lines != nil {
		one.Lines = shown.Lines.Lines()
		return one
	}
	from, to := output.Whole(shown.From), output.Whole(shown.To)
	inline := from + " → " + to
	switch field.Change {
	case values.Added:
		inline = "(none) → " + to
	case values.Removed:
		inline = from + " → (none)"
	}
	if len(inline) > inlineLength || strings.Contains(inline, `\n`) {
		one.Lines = output.ValueLines(shown.From, shown.To)
	} else {
		one.Change = inline
	}
	return one
}

// shown returns the rows to print, and a sentence that counts the others, or "".
func (a App) shown(all bool) (rows []row, folded string) {
	counts := map[fold]int{}
	for _, one := range a.rows() {
		if one.fold == 0 || all {
			rows = append(rows, one)
		} else {
			counts[one.fold]++
		}
	}
	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, output.Count(n, noun)+rest)
		}
	}
	add(counts[byTemplates], "field", " changed by the chart's templates")
	add(counts[noise], "change", " of version labels and checksums")
	add(counts[content], "field", " of new objects")
	add(len(a.idleDefaults()), "changed default", " with no effect here")
	if len(parts) == 0 {
		return rows, ""
	}
	return rows, "Also " + sentenceList(parts) + "."
}

// idleDefaults are the changed defaults that cause nothing.
func (a App) idleDefaults() []Value {
	if a.Failed {
		return nil
	}
	causes := map[string]bool{}
	for _, one := range a.rows() {
		for _, cause := range one.Causes {
			causes[cause.Key] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Changes), func(v Value) bool { return v.Cause != ByDefault || causes[v.Key] })
}

// orderedFindings puts the informational findings last.
func orderedFindings(findings diag.List) diag.List {
	var urgent, notes diag.List
	for _, finding := range findings {
		if finding.Severity == diag.Info {
			notes = append(notes, finding)
		} else {
			urgent = append(urgent, finding)
		}
	}
	return append(urgent, notes...)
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
