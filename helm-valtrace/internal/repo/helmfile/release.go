package helmfile

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// release gathers one target.
type release struct {
	*project
	state *state
	spec  *values.Node
	// written is its item in the helmfile, and then the templates that it inherits.
	written []*values.Node
	target  target.Target
}

func (p *project) targets(ctx context.Context, s *state) (targets []target.Target) {
	for _, spec := range s.ItemsAt("releases") {
		if !s.holds(spec.TextAt("condition")) || spec.TextAt("installed") == "false" {
			continue
		}
		r := &release{project: p, state: s, spec: spec, written: s.template.declarations(spec)}
		namespace := cmp.Or(s.TextAt("namespace"), spec.TextAt("namespace"))
		r.target = target.Target{
			ID:          path.Join(label(s.file), spec.TextAt("kubeContext"), namespace, spec.TextAt("name")),
			Origin:      r.written[0].Origin,
			Name:        spec.TextAt("name"),
			Namespace:   namespace,
			Chart:       r.chart(),
			KubeVersion: cmp.Or(spec.TextAt("kubeVersion"), s.TextAt("kubeVersion")),
			APIVersions: spec.TextsAt("apiVersions"),
			Secrets:     p.secrets,
			SkipSchema: spec.TextAt("skipSchemaValidation") == "true" ||
				s.TextAt("helmDefaults", "skipSchemaValidation") == "true",
		}
		r.addValues(ctx)
		r.addSecrets()
		r.addAssignments()
		r.addPatches()
		r.leavePrograms()
		if r.isFolderOfManifests() {
			r.becomeManifests()
		}
		r.target.Notes = lists.Unique(r.target.Notes)
		targets = append(targets, r.target)
	}
	return targets
}

// holds reports whether a release's condition is met. It is a key of the environment's values, or true or false.
func (s *state) holds(condition string) bool {
	return condition == "" || condition == "true" ||
		s.Find("renderedvalues").TextAt(strings.Split(condition, ".")...) == "true"
}

// label calls a helmfile by its own name, or by its folder's if that says nothing.
func label(file string) string {
	name := yamlName.ReplaceAllString(path.Base(file), "")
	if name == "helmfile" {
		return path.Base(path.Dir(file))
	}
	return name
}

func (r *release) chart() target.Chart {
	name := cmp.Or(r.spec.TextAt("chart"), r.spec.TextAt("directory"))
	chart := target.Chart{Reference: name, Version: r.spec.TextAt("version"), Origin: r.written[0].Origin}
	for _, written := range slices.Backward(r.written) {
		if field := written.Find("chart"); field != nil {
			chart.Origin = field.Origin
		}
		chart.VersionField = cmp.Or(written.Find("version"), chart.VersionField)
	}
	if local := r.state.resolve(name); r.Workspace.Exists(local) || strings.HasPrefix(name, ".") || path.IsAbs(name) {
		return target.Chart{Reference: local, Local: true, Origin: chart.Origin}
	}
	alias, inRepository, _ := strings.Cut(name, "/")
	for _, s := range slices.Concat([]*state{r.state}, r.states) {
		for _, repository := range s.ItemsAt("repositories") {
			url := repository.TextAt("url")
			switch {
			case repository.TextAt("name") != alias:
				continue
			case repository.TextAt("oci") == "true":
				chart.Reference = "oci://" + path.Join(strings.TrimPrefix(url, "oci://"), inRepository)
			default:
				chart.Reference, chart.RepoURL = inRepository, url
			}
			return chart
		}
	}
	return chart
}

// writtenItem finds what an item of one of the release's lists was made from.
// That may be an item of the list's twin, such as valuesTemplate.
func (r *release) writtenItem(field string, item *values.Node) *values.Node {
	candidates := lists.FlatMap(r.written, func(written *values.Node) []*values.Node {
		return append(itemsOf(written.Find(field)), itemsOf(written.Find(field+"Template"))...)
	})
	origin := cmp.Or(r.written[0].Find(field), r.written[0]).Origin
	return cmp.Or(bestMatch(candidates, item), &values.Node{Origin: origin, ValueAt: origin})
}
