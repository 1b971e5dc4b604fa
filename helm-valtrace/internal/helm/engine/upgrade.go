package engine

import (
	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// Upgrade is Only for an upgrade to the Prober's own values, in which lookup searches the installed objects.
func (p *Prober) Upgrade(templates []string, installed []manifest.Object, seed Seed) (*Pinned, error) {
	base, err := p.base()
	if err != nil {
		return &Pinned{}, err
	}
	r := p.renderer
	r.options.Revision = max(2, r.options.Revision)
	r.options.installed = &installedCluster{Installed{Objects: installed, Namespace: r.options.Namespace}}
	program, dot, err := r.mount(base.result)
	if err != nil {
		return &Pinned{}, err
	}
	needed := base.recording.Needed(templates)
	return r.finish(program.RunOnly(needed, replay.Copy(dot), r.options.mode(seed)), p.user, seed)
}

type installedCluster struct{ objects Installed }

func (c *installedCluster) Lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	return values.Clone(c.objects.Lookup(apiVersion, kind, namespace, name)), nil
}

// Installed holds objects, and the namespace of those that name none.
type Installed struct {
	Objects   []manifest.Object
	Namespace string
}

// Lookup is the template function of that name.
func (c Installed) Lookup(apiVersion, kind, namespace, name string) map[string]any {
	var items []any
	for _, object := range c.Objects {
		id := object.ID()
		isInNamespace := namespace == "" || id.Namespace == namespace || id.Namespace == "" && namespace == c.Namespace
		switch {
		case object["apiVersion"] != apiVersion || id.Kind != kind || !isInNamespace:
		case name == "":
			items = append(items, map[string]any(object))
		case name == id.Name:
			return object
		}
	}
	if len(items) > 0 {
		return map[string]any{"items": items}
	}
	return map[string]any{}
}

// WithLookup returns options under which a pinned render puts each call of lookup to a cluster of the caller's.
func (o RenderOptions) WithLookup(cluster replay.Cluster) RenderOptions {
	o.installed = cluster
	return o
}
