package repository

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// listed is how many candidates an error names.
const listed = 20

func (a Apps) choose(all []target.Target, globs []string) (Apps, error) {
	apps := a
	if len(globs) == 0 {
		apps.Chosen = all
		return apps, nil
	}
	chosen := map[string]bool{}
	for _, glob := range globs {
		matches := matching(all, glob)
		if len(matches) == 0 {
			return apps, append(errorsIn(a.Problems), a.noMatch(all, glob))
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
	pattern := values.TextGlob(glob)
	return slices.DeleteFunc(slices.Clone(all), func(t target.Target) bool {
		return !pattern.MatchString(t.ID) && !pattern.MatchString(t.Name)
	})
}

func (a Apps) noMatch(all []target.Target, glob string) *diag.Finding {
	finding := diag.Errorf(diag.Origin{}, "--app %s matches no app", glob)
	var names []string
	for _, t := range all {
		names = append(names, t.ID, t.Name)
	}
	if len(all) == 0 {
		return finding.Fix("%s", a.whyNone())
	}
	return finding.Fix("the apps are:%s", list(all)).Suggest(glob, names)
}

func (a Apps) whyNone() string { return strings.Join(a.Seen, "\n") }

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
		return nil, append(a.Problems, diag.Errorf(diag.Origin{}, "no app was found").Fix("%s", a.whyNone()))
	}
	return a.Chosen, nil
}

// Releases keeps the chosen apps that have a chart. It is an error if only others are chosen.
func (a Apps) Releases() (Apps, error) {
	all := a.Chosen
	if a.Chosen = releasesIn(all); len(a.Chosen) > 0 || len(all) == 0 {
		return a, nil
	}
	return a, diag.Errorf(diag.Origin{}, "this command is for Helm releases, and %s", noChart(all)).
		Fix("build, trace, explain, blame, lint and review work on every app")
}

func noChart(apps []target.Target) string {
	if len(apps) == 1 {
		return apps[0].ID + " has no chart"
	}
	return fmt.Sprintf("none of the %d apps has a chart", len(apps))
}

// One returns the chosen app, or the only release among them, or an error that lists the candidates.
func (a Apps) One() (target.Target, error) {
	chosen, err := a.Some()
	if releases := releasesIn(chosen); len(releases) == 1 && releases[0].IsRelease() {
		chosen = releases
	}
	switch {
	case err != nil:
		return target.Target{}, err
	case len(chosen) > 1:
		return target.Target{}, diag.Errorf(diag.Origin{}, "this command takes one app, and there are %d", len(chosen)).
			Fix("choose one with --app:%s", list(chosen))
	}
	return chosen[0], nil
}

// WithFlags lays the user's own values flags over the chosen releases. version, if set, replaces that of their charts.
func (a Apps) WithFlags(flags target.Flags, version string) (Apps, error) {
	a.Chosen = slices.Clone(a.Chosen)
	for i, app := range a.Chosen {
		if app.IsRelease() {
			a.Chosen[i].Layers = slices.Concat(app.Layers, flags.Layers())
			a.Chosen[i].Chart.Version = cmp.Or(version, app.Chart.Version)
		}
	}
	if _, err := a.Releases(); err != nil && (len(flags.Layers()) > 0 || version != "") {
		return a, diag.Errorf(diag.Origin{}, "-f, --set and --version are for Helm releases, and %s", noChart(a.Chosen)).
			Fix("leave them out")
	}
	return a, nil
}
