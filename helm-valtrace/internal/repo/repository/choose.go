package repository

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
)

// listed is how many candidates an error names.
const listed = 20

func choose(all []target.Target, problems diag.List, globs []string) (Apps, error) {
	apps := Apps{Problems: problems}
	if len(globs) == 0 {
		apps.Chosen = all
		return apps, nil
	}
	chosen := map[string]bool{}
	for _, glob := range globs {
		matches := matching(all, glob)
		if len(matches) == 0 {
			return apps, append(errorsIn(problems), noMatch(all, glob))
		}
		for _, t := range matches {
			chosen[t.ID] = true
		}
	}
	for _, t := range all {
		if chosen[t.ID] {
			apps.Chosen = append(apps.Chosen, t)
		} else {
			apps.Others = append(apps.Others, t)
		}
	}
	return apps, nil
}

// matching takes an ID alone if the glob is that ID, so that each app can be named. In a glob, * spans slashes.
func matching(all []target.Target, glob string) []target.Target {
	if i := slices.IndexFunc(all, func(t target.Target) bool { return t.ID == glob }); i >= 0 {
		return all[i : i+1]
	}
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	pattern := regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))) + "$")
	return slices.DeleteFunc(slices.Clone(all), func(t target.Target) bool {
		return !pattern.MatchString(t.ID) && !pattern.MatchString(t.Name)
	})
}

func noMatch(all []target.Target, glob string) *diag.Finding {
	finding := diag.Errorf(diag.Origin{}, "--app %s matches no app", glob)
	var names []string
	for _, t := range all {
		names = append(names, t.ID, t.Name)
	}
	if len(all) == 0 {
		return finding.Fix("%s", noneFound)
	}
	return finding.Fix("the apps are:%s", list(all)).Suggest(glob, names)
}

const noneFound = "check that --from holds an Application, a HelmRelease, helmCharts " +
	"or the releases of a .valtrace.yaml"

func list(targets []target.Target) string {
	var lines strings.Builder
	for _, t := range targets[:min(listed, len(targets))] {
		lines.WriteString("\n" + t.ID)
	}
	if more := len(targets) - listed; more > 0 {
		fmt.Fprintf(&lines, "\nand %d more, which helm valtrace apps lists", more)
	}
	return lines.String()
}

func errorsIn(problems diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(problems), func(f *diag.Finding) bool { return f.Severity != diag.Error })
}

// Some returns the chosen apps, or an error if there is none.
func (a Apps) Some() ([]target.Target, error) {
	if len(a.Chosen) == 0 {
		return nil, append(a.Problems, diag.Errorf(diag.Origin{}, "no release was found").Fix("%s", noneFound))
	}
	return a.Chosen, nil
}

// One returns the chosen app, or an error that lists the candidates.
func (a Apps) One() (target.Target, error) {
	chosen, err := a.Some()
	switch {
	case err != nil:
		return target.Target{}, err
	case len(chosen) > 1:
		return target.Target{}, diag.Errorf(diag.Origin{}, "this command takes one app, and there are %d", len(chosen)).
			Fix("choose one with --app:%s", list(chosen))
	}
	return chosen[0], nil
}

// WithFlags lays the user's own values flags over the chosen apps. version, if set, replaces that of their charts.
func (a Apps) WithFlags(flags target.Flags, version string) Apps {
	a.Chosen = slices.Clone(a.Chosen)
	for i, app := range a.Chosen {
		a.Chosen[i].Layers = slices.Concat(app.Layers, flags.Layers())
		a.Chosen[i].Chart.Version = cmp.Or(version, app.Chart.Version)
	}
	return a
}
