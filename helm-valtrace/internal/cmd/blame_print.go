package cmd

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/impact"
	"kustz-valtrace/shared/render"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// keysOnLine is how many keys a comment names. JSON has them all.
const keysOnLine = 3

// maskEffect hides a secret that a template has put into a name.
func maskEffect(secrets *secret.Masker, effect impact.Effect) impact.Effect {
	effect.Object, effect.Field = secrets.Known(effect.Object), secrets.Known(effect.Field)
	return effect
}

func newBlameReport(secrets *secret.Masker, marks []impact.Mark, verdicts []impact.Verdict) blameReport {
	report := blameReport{Fields: []blamedField{}, Unused: []blamedKey{}, Undetermined: []blamedKey{}}
	for _, mark := range marks {
		field := blamedField{Effect: maskEffect(secrets, mark.Effect)}
		for _, key := range mark.Keys {
			field.Keys = append(field.Keys, blamedKey{Key: key.Key, Origin: key.Origin})
		}
		report.Fields = append(report.Fields, field)
	}
	for _, verdict := range verdicts {
		if key := (blamedKey{Key: verdict.Key.Key, Origin: verdict.Origin, Reason: verdict.Status}); verdict.Status.Unused() {
			report.Unused = append(report.Unused, key)
		} else if verdict.Status == impact.Undetermined {
			report.Undetermined = append(report.Undetermined, key)
		}
	}
	return report
}

// credit spells keys with their origins. A flag's origin repeats the key, so that part is left out.
func credit(keys []values.Key) string {
	var parts []string
	for _, key := range keys {
		if part := key.Key + "  " + strings.TrimSuffix(key.Origin.String(), " "+key.Key); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if more := len(parts) - keysOnLine; more > 0 {
		parts = append(parts[:keysOnLine], fmt.Sprintf("%d more", more))
	}
	return strings.Join(parts, ", ")
}

func printBlamed(out *render.Printer, one *impact.Manifest, marks []impact.Mark) {
	out.Linef(render.Plain, "---")
	out.Linef(render.Faint, "# Source: %s", one.File)
	byLine, notes := map[int][]values.Key{}, map[int]string{}
	for _, mark := range marks {
		switch {
		case mark.In != one:
		case mark.Line == 0:
			out.Linef(render.Cyan, "# No %s: %s", out.Secrets.Known(mark.Field), credit(mark.Keys))
		default:
			byLine[mark.Line] = append(byLine[mark.Line], mark.Keys...)
			notes[mark.Line] = credit(byLine[mark.Line])
		}
	}
	out.Annotated(one.Text, notes)
}

// printBlameSummary writes comments, so that the whole stays YAML.
func printBlameSummary(out *render.Printer, marks []impact.Mark, report blameReport) {
	heading := func(title string) {
		out.Blank()
		out.Linef(render.Bold, "# %s:", title)
	}
	absent := slices.DeleteFunc(slices.Clone(marks), func(mark impact.Mark) bool { return mark.In != nil })
	for i, mark := range absent {
		if i == 0 {
			heading("Switched off")
		}
		out.Linef(render.Cyan, "#   %s: %s", out.Secrets.Known(mark.Object), credit(mark.Keys))
	}
	for i, keys := range [][]blamedKey{report.Unused, report.Undetermined} {
		if len(keys) > 0 {
			heading([]string{"Unused", "Undetermined"}[i])
		}
		for _, key := range keys {
			out.Linef(render.Yellow, "#   %s: %s", credit([]values.Key{{Key: key.Key, Origin: key.Origin}}), key.Reason.Why())
		}
	}
}
