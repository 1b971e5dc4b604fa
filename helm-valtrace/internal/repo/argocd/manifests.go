package argocd

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// manifests makes one app of the sources that are no charts.
func (a *application) manifests(id string, sources []appSource) target.Target {
	m := &target.Manifests{Source: target.FromOther, Path: sources[0].dir, Settings: &values.Node{Kind: values.List}}
	if len(sources) == 1 {
		m.Source = map[string]target.Source{
			kustomizeTool: target.FromKustomization, directoryTool: target.FromDirectory,
		}[sources[0].tool]
	}
	for _, s := range sources {
		m.Reads = append(m.Reads, provider.Literal(s.dir))
		for _, component := range s.ItemsAt(kustomizeTool, "components") {
			m.Reads = append(m.Reads, provider.Literal(path.Join(s.dir, component.Text)))
		}
		m.Settings.Items = append(m.Settings.Items, withOrigins(s.Node, a.places.Resolve))
	}
	m.Build = func(ctx context.Context) (all target.Built) {
		for _, s := range sources {
			addSource(&all, a.buildSource(ctx, id, s))
		}
		return all
	}
	return target.Target{
		ID: id, Origin: a.object.Origin, Name: a.name, Namespace: a.destination(), Templated: true,
		Manifests: m, Notes: a.notes, Secrets: a.secrets,
	}
}

// addSource lets the later source win, where two have the same object.
func addSource(all *target.Built, one target.Built) {
	if len(all.Objects) > 0 {
		all.Objects = slices.DeleteFunc(all.Objects, func(earlier kustomize.Object) bool {
			return slices.ContainsFunc(one.Objects, func(later kustomize.Object) bool { return later.ID() == earlier.ID() })
		})
	}
	all.Objects, all.Patches = append(all.Objects, one.Objects...), append(all.Patches, one.Patches...)
	all.Gaps, all.Notes = append(all.Gaps, one.Gaps...), append(all.Notes, one.Notes...)
	all.Err = errors.Join(all.Err, one.Err)
}

func (a *application) buildSource(ctx context.Context, id string, s appSource) (built target.Built) {
	if s.tool == directoryTool {
		built.Objects, built.Err = a.in.ObjectsIn(a.manifestsOf(s))
		built.Gaps = append(provider.EncryptedGaps(id, built.Objects), target.Gap{
			App: id, Reason: "Jsonnet is not evaluated", Declared: s.Find("directory", "jsonnet"),
			Paths: []string{path.Join(provider.Literal(s.dir), "**/*sonnet")},
		})
		return built
	}
	options := s.Find(kustomizeTool)
	if options != nil {
		options = withOrigins(options, a.places.Resolve)
	}
	result, err := a.kustomize.Build(ctx, kustomize.Request{
		Dir: s.dir, Origin: a.places.Resolve(s.Origin), Overlay: overlayOf(options), Unrestricted: true,
	})
	built = a.in.BuiltBy(id, s.dir, result, err)
	built.Gaps = append(built.Gaps, target.Gap{
		App: id, Reason: "its kustomize options change, and are not applied",
		Declared: provider.Without(options, "patches", "components", "namespace", "namePrefix", "nameSuffix"),
	})
	return built
}

// declaredBy names the objects from which the Application's apps are made.
func (a *application) declaredBy() []target.Declaration {
	own := target.Declaration{Object: "Application/" + a.name, Fields: []string{"spec.source", "spec.sources"}}
	if a.set != "" {
		fields := []string{"spec.template.spec.source", "spec.template.spec.sources", "spec.templatePatch", "spec.generators"}
		own = target.Declaration{Object: "ApplicationSet/" + a.set, Fields: fields}
	}
	own.Within = a.parent
	return []target.Declaration{own}
}

func (a *application) cluster() string {
	destination := a.object.Find("spec", "destination")
	if server := destination.TextAt("server"); server != "https://kubernetes.default.svc" {
		return cmp.Or(destination.TextAt("name"), server)
	}
	return "in-cluster"
}
