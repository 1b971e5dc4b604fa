package target

import (
	"path"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/deploy"
)

// HasCluster is false where only the command line of the app's tool says where it goes.
func (t Target) HasCluster() bool {
	return t.Cluster != "" || deploy.Tool(t.Tool) == deploy.Flux || t.Source() == FromKustz
}

// ClusterAmong names the app's cluster. Each Argo CD has its own names for clusters, such as "in-cluster", so apps
// that different charts or kustomizations make are kept apart. isLoose says that no such parent tells which it is.
func (t Target) ClusterAmong(all []Target) (name string, isLoose bool) {
	cluster := t.Tool + " " + t.Cluster
	if deploy.Tool(t.Tool) != deploy.ArgoCD || strings.Contains(t.Cluster, "://") {
		return cluster, false
	}
	top := path.Dir(t.ID)
	if t.Declaration().Object == "Application/"+path.Base(top) {
		top = path.Dir(top) // it has several sources
	}
	for range all {
		i := slices.IndexFunc(all, func(parent Target) bool {
			return parent.IsRelease() && parent.ID == t.Declaration().Within
		})
		if i < 0 {
			break
		}
		t, top = all[i], "below "+all[i].ID
	}
	return cluster + " " + top, top == "."
}

// Declaration returns the first of DeclaredBy, or the zero one.
func (t Target) Declaration() Declaration {
	if len(t.DeclaredBy) == 0 {
		return Declaration{}
	}
	return t.DeclaredBy[0]
}
