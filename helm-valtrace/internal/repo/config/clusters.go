package config

import (
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Cluster is one of Argo CD's clusters, whose Secret is not in git.
type Cluster struct {
	// Server is "" if it is not known.
	Name, Server        string
	Labels, Annotations map[string]string
	Origin              diag.Origin
	// IsProposed says that only the change under review lists it, so that it may be made up.
	IsProposed bool
}

func (d *decoder) clusters(node *values.Node) []Cluster {
	var all []Cluster
	for _, item := range items(node) {
		c := Cluster{Origin: item.Origin}
		before := len(d.problems)
		d.object(item, fields{
			"name":        func(n *values.Node) { c.Name = d.text(n) },
			"server":      func(n *values.Node) { c.Server = d.url(n, "https", "http") },
			"labels":      func(n *values.Node) { c.Labels = d.texts(n) },
			"annotations": func(n *values.Node) { c.Annotations = d.texts(n) },
		})
		switch earlier := slices.IndexFunc(all, c.hasSameName); {
		case len(d.problems) > before:
		case c.Name == "":
			d.fail(item, "this cluster has no name").Fix("add the field name, as argocd cluster list shows it")
		case earlier >= 0:
			d.fail(item, "two clusters have this name").See(all[earlier].Origin, "first listed here").Fix("remove one")
		}
		all = append(all, c)
	}
	return all
}

func (c Cluster) hasSameName(other Cluster) bool { return c.Name == other.Name }

func (c Cluster) isSame(other Cluster) bool {
	return c.hasSameName(other) && c.Server == other.Server &&
		maps.Equal(c.Labels, other.Labels) && maps.Equal(c.Annotations, other.Annotations)
}

// clustersForReview returns the base's clusters as they are, and after them the change's new ones.
// lost names those that the change alters or takes away.
func clustersForReview(base, change []Cluster) (all []Cluster, lost []string) {
	all = slices.Clone(base)
	for _, c := range base {
		if !slices.ContainsFunc(change, c.isSame) {
			lost = append(lost, c.Name)
		}
	}
	for _, c := range change {
		if c.IsProposed = true; !slices.ContainsFunc(base, c.hasSameName) {
			all = append(all, c)
		}
	}
	return all, lost
}
