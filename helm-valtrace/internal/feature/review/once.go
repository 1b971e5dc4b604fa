package review

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// tellOnce takes out of each app the fields from which another app is made, where that one shows what they do.
// The lines behind those fields and behind its parameters become its causes, where its own were not edited.
func tellOnce(c *change.Change, apps []report.App, pairs []change.Pair) {
	tells := make([]bool, len(apps))
	for i, app := range apps {
		tells[i] = !app.Failed && len(app.Objects)+len(app.Ineffective) > 0
	}
	declaring := make([][]*objectdiff.Field, len(apps))
	isTold := map[*objectdiff.Field]bool{}
	for i, pair := range pairs {
		if !tells[i] || pair.From == nil || pair.To == nil {
			continue
		}
		for _, field := range declaringFields(apps, i, pair.Declarations()) {
			isTold[field], declaring[i] = true, append(declaring[i], field)
		}
	}
	for hasMoved := true; hasMoved; { // each round takes a cause one level down
		hasMoved = false
		for i, pair := range pairs {
			above := editedParameters(c, pair)
			if pair.From == nil || pair.To == nil {
				above = append(above, declaringCauses(apps, pair.Target().DeclaredBy)...)
			}
			for _, field := range declaring[i] {
				above = append(above, field.Causes...)
			}
			hasMoved = inherit(c, &apps[i], above) || hasMoved
		}
	}
	for i := range apps {
		kept := withoutTold(apps[i].Objects, isTold)
		if len(kept) == 0 && len(apps[i].Objects) > 0 {
			apps[i].Changes = []report.Value{} // they are told too
		}
		apps[i].Objects = kept
	}
}

// declaringFields finds the changed fields of other apps from which one app is made.
func declaringFields(apps []report.App, own int, declarations []target.Declaration) (fields []*objectdiff.Field) {
	for _, d := range declarations {
		for i, app := range apps {
			for _, object := range app.Objects {
				if i == own || !declares(app, object, d) || object.Change != values.Changed {
					continue
				}
				for j, field := range object.Fields {
					if slices.ContainsFunc(d.Fields, func(outer string) bool { return liesIn(field.Field, outer) }) {
						fields = append(fields, &object.Fields[j])
					}
				}
			}
		}
	}
	return fields
}

// declaringCauses finds why the object comes or goes that declares an app. It is the last of its declarations.
func declaringCauses(apps []report.App, declarations []target.Declaration) []manifest.Cause {
	if len(declarations) == 0 {
		return nil
	}
	for _, app := range apps {
		for _, object := range app.Objects {
			if object.Change != values.Changed && declares(app, object, declarations[len(declarations)-1]) {
				return object.Causes
			}
		}
	}
	return nil
}

func declares(app report.App, object objectdiff.Object, d target.Declaration) bool {
	return object.Object == d.Object && (d.Namespace == "" || d.Namespace == object.Namespace) &&
		strings.HasPrefix(app.ID, d.Within)
}

func liesIn(field, outer string) bool {
	rest, found := strings.CutPrefix(field, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// withoutTold drops an object too if nothing is left of its change.
func withoutTold(objects []objectdiff.Object, isTold map[*objectdiff.Field]bool) []objectdiff.Object {
	kept := []objectdiff.Object{}
	for _, object := range objects {
		all := object.Fields
		object.Fields = []objectdiff.Field{}
		for j := range all {
			if !isTold[&all[j]] {
				object.Fields = append(object.Fields, all[j])
			}
		}
		if len(all) == 0 || len(object.Fields) > 0 || object.Outcome != deploy.Applied && object.Outcome != deploy.Pending {
			kept = append(kept, object)
		}
	}
	return kept
}

// editedParameters returns the edited lines among those from which a generator has made an app.
func editedParameters(c *change.Change, pair change.Pair) (causes []manifest.Cause) {
	if pair.To != nil && pair.To.Parameters != nil {
		for _, line := range report.EditedOrigins(pair.To.Parameters, c.Sides().IsWritten) {
			causes = append(causes, manifest.Cause{Origin: line})
		}
	}
	if pair.From != nil && pair.From.Parameters != nil {
		for _, line := range report.EditedOrigins(pair.From.Parameters, c.Sides().IsDeleted) {
			causes = append(causes, manifest.Cause{Origin: c.InBase(line)})
		}
	}
	return causes
}

// inherit moves each cause whose line was not edited to an edited line above the app.
func inherit(c *change.Change, app *report.App, above []manifest.Cause) (hasMoved bool) {
	isEdited := func(cause manifest.Cause) bool { return c.Sides().IsEdited(cause.Origin) }
	above = slices.DeleteFunc(above, func(cause manifest.Cause) bool { return !isEdited(cause) })
	if len(above) == 0 {
		return false
	}
	moved := map[diag.Origin]diag.Origin{}
	move := func(causes []manifest.Cause, value any) {
		for i, cause := range causes {
			if cause.Origin.IsUser() && !isEdited(cause) {
				line := likeliest(c, above, cause.Key, fmt.Sprint(value))
				moved[cause.Origin], causes[i].Origin = line, line
			}
		}
	}
	for _, object := range app.Objects {
		move(object.Causes, object.Object)
		for _, field := range object.Fields {
			move(field.Causes, field.To)
		}
	}
	for _, finding := range app.Findings {
		if line, isMoved := moved[finding.Origin]; isMoved {
			finding.Origin, finding.Excerpt = line, nil
		}
	}
	return len(moved) > 0
}

// likeliest picks among edited lines the one that holds the most of a new value. A line of the same key wins a tie.
func likeliest(c *change.Change, lines []manifest.Cause, key, value string) diag.Origin {
	rank := func(cause manifest.Cause) (rank int) {
		name, text, isPair := strings.Cut(c.After.Workspace.Files.Line(cause.Origin), ":")
		if !isPair {
			text = name
		}
		text, _, _ = strings.Cut(text, " #")
		if text = strings.Trim(text, ` -,"'`); strings.Contains(value, text) {
			rank = 2 * len(text)
		}
		if isPair && strings.HasSuffix("."+key, "."+strings.Trim(name, ` -"'`)) {
			rank++
		}
		return rank
	}
	return slices.MaxFunc(lines, func(a, b manifest.Cause) int { return rank(a) - rank(b) }).Origin
}
