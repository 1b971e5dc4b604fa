package monorepo

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

const ruleNeeds = "needs"

// need is an entry of needs, with the app that it names.
type need struct {
	entry spec.Text
	app   *App
}

// Link finds the apps that each app needs. Without -R the others are not known, and needs means nothing.
func (s *Selection) Link(apps Apps) diag.List {
	if s.Root == "" || slices.ContainsFunc(apps, func(app *App) bool { return app.Spec == nil }) {
		return nil // the app that cannot be read is reported, and may be the one that is meant
	}
	var findings diag.List
	for _, app := range apps {
		app.needs = nil
		for _, entry := range app.Spec.Needs {
			if needed, err := s.resolve(entry, app, apps); err != nil {
				findings = append(findings, app.own(err)...)
			} else {
				app.needs = append(app.needs, need{entry, needed})
			}
		}
	}
	_, cycles := apps.sorted()
	return merged(append(findings, cycles...))
}

// resolve takes a plain name for the app in the same namespace, or else for the only one that has it.
func (s *Selection) resolve(entry spec.Text, app *App, apps Apps) (*App, error) {
	var names []string
	var found, near Apps
	for _, other := range apps {
		if other.Env != app.Env || !other.Meets(app) {
			continue
		}
		if other != app {
			names = append(names, other.name())
		}
		if entry.Value != other.name() && entry.Value != other.fullName() {
			continue
		}
		if found = append(found, other); other.Spec.Namespace.Value == app.Spec.Namespace.Value {
			near = append(near, other)
		}
	}
	switch {
	case near != nil:
		return near[0], nil // a second one is a duplicate-app
	case len(found) == 1:
		return found[0], nil
	case found != nil:
		return nil, entry.Errorf(ruleNeeds, "%s and %s are both named %s", found[0].ID, found[1].ID, entry.Value).
			Fix("add the namespace, as in %s", cmp.Or(found[0].fullName(), found[1].fullName()))
	case app.Env == "":
		return nil, entry.Errorf(ruleNeeds, "no app beneath %s is named %s", s.Root, entry.Value).
			Fix("write the name from its kustz.yml, and give -R a folder that holds both").Suggest(entry.Value, names)
	}
	return nil, entry.Errorf(ruleNeeds, "no app beneath %s is named %s in %s", s.Root, entry.Value, app.Env).
		Fix("check the name, and that the app has a %s; if it is not needed there, set needs in that environment",
			spec.EnvPath(spec.DefaultFile, app.Env)).Suggest(entry.Value, names)
}

func (a *App) name() string { return a.Spec.Name.Value }

// fullName is NAMESPACE/NAME, or "" for an app that names no namespace.
func (a *App) fullName() string {
	if a.Spec.Namespace.Value == "" {
		return ""
	}
	return a.Spec.Namespace.Value + "/" + a.name()
}

// Ordered lists each app after those that it needs, and otherwise keeps their order.
func (apps Apps) Ordered() Apps {
	ordered, _ := apps.sorted() // Link has reported the cycles
	return ordered
}

func (apps Apps) sorted() (ordered Apps, cycles diag.List) {
	placed := map[*App]bool{}
	var place func(app *App, path Apps)
	place = func(app *App, path Apps) {
		if placed[app] {
			return
		}
		path = append(path, app)
		for _, n := range app.needs {
			if start := slices.Index(path, n.app); start >= 0 {
				cycles = append(cycles, app.own(cycle(n.entry, path[start:]))...)
			} else {
				place(n.app, path)
			}
		}
		placed[app] = true
		ordered = append(ordered, app)
	}
	for _, app := range apps {
		place(app, nil)
	}
	return ordered, cycles
}

// cycle is the error at the entry by which the last of some apps needs the first.
func cycle(entry spec.Text, apps Apps) error {
	names := append([]string{apps[len(apps)-1].name()}, lists.Map(apps, (*App).name)...)
	return entry.Errorf(ruleNeeds, "this makes a cycle: %s", strings.Join(names, " needs ")).
		Fix("remove one of these entries; the app that starts first must do without the others")
}

// haveNeeds reports whether any of the apps needs another.
func (apps Apps) haveNeeds() bool {
	return slices.ContainsFunc(apps, func(app *App) bool { return app.needs != nil })
}

// needing lists the apps that need one.
func (apps Apps) needing(needed *App) Apps {
	return lists.Filter(apps, func(app *App) bool {
		return slices.ContainsFunc(app.needs, func(n need) bool { return n.app == needed })
	})
}

// prerequisites lists the apps that one needs, and those that they need.
func (a *App) prerequisites() Apps {
	all := Apps{a}
	for i := 0; i < len(all); i++ {
		for _, n := range all[i].needs {
			all = lists.AppendNew(all, n.app)
		}
	}
	return all[1:]
}
