package monorepo

import "kustz-valtrace/shared/diag"

// rivals warns of two environments that would overwrite each other, unless their contexts keep them apart.
// An app that names no namespace gets one only when it is applied.
func (apps Apps) rivals() diag.List {
	var found diag.List
	earlier := map[identity]Apps{}
	for _, app := range apps {
		if app.Objects == nil || app.Project.Spec.Namespace.Value == "" {
			continue
		}
		s := app.Project.Spec
		place := identity{name: s.Name.Value, namespace: s.Namespace.Value}
		for _, other := range earlier[place] {
			apart := app.context() != "" && other.context() != "" && app.context() != other.context()
			if other.Env == app.Env || apart {
				continue
			}
			finding := s.Namespace.Warnf("shared-namespace",
				"%s and %s are both %s in the namespace %s, so in one cluster each would overwrite the other",
				other.ID, app.ID, place.name, place.namespace).
				Fix("give each environment a namespace of its own, or name each one's cluster under context")
			finding.Apps = []string{other.ID, app.ID}
			found.Add(finding)
			break
		}
		earlier[place] = append(earlier[place], app)
	}
	return found
}
