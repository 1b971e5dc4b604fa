package appset

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

const listHint = "list the clusters under clusters in " + config.FileName + "; helm valtrace init proposes them"

// secretOf returns the Secret that Argo CD would have for a cluster that the settings list.
func secretOf(c config.Cluster) *values.Node {
	server := "https://" + normalize(c.Name) + ".invalid"
	if c.Name == localName {
		server = localServer
	}
	labels, annotations := map[string]any{}, map[string]any{}
	for name, text := range c.Labels {
		labels[name] = text
	}
	for name, text := range c.Annotations {
		annotations[name] = text
	}
	labels[secretTypeLabel] = "cluster"
	return values.FromPlain(map[string]any{
		"metadata":   map[string]any{"labels": labels, "annotations": annotations},
		"stringData": map[string]any{"name": c.Name, "server": cmp.Or(c.Server, server)},
	}, c.Origin)
}

// isListed reports whether the settings stand in for a Secret that cannot be read, which only its own name tells.
func (e *Expander) isListed(secret *values.Node) bool {
	return slices.ContainsFunc(e.in.Clusters, func(c config.Cluster) bool {
		return !c.IsProposed && strings.HasSuffix("-"+secret.TextAt("metadata", "name"), "-"+c.Name)
	})
}

// HasProposedCluster reports whether the change under review adds a cluster to the settings.
func (e *Expander) HasProposedCluster() bool {
	return slices.ContainsFunc(e.in.Clusters, func(c config.Cluster) bool { return c.IsProposed })
}

func lacksClusters(at *values.Node, message string) *diag.Finding {
	return NotExpanded(at, "%s", message).Fix(listHint)
}
