package appset

import (
	"cmp"
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
)

const (
	secretTypeLabel = "argocd.argoproj.io/secret-type"
	localName       = "in-cluster"
	localServer     = "https://kubernetes.default.svc"
)

// clusters gives those whose Secrets lie anywhere in the repository, those that the settings list, and the one that
// Argo CD runs in.
func (x *expansion) clusters(ctx context.Context, generator *values.Node) ([]generated, error) {
	wanted, err := requirements(generator.Find("selector"))
	if err != nil {
		return nil, err
	}
	secrets := x.clusterSecrets(ctx)
	if len(secrets) == 0 {
		// The local cluster has labels and annotations only if a Secret gives it some.
		if len(wanted) > 0 || usesMetadata(x.set.Find("spec")) {
			return nil, lacksClusters(generator,
				"the repository holds no cluster's Secret, so these Applications are left out")
		}
		x.problems.Add(lacksClusters(generator, "the repository holds no cluster's Secret, so only in-cluster is known"))
	}
	if x.HasProposedCluster() {
		x.problems.Add(NotExpanded(generator, "only the change lists some of the clusters, so they may not be Argo CD's").
			Fix("merge the list of clusters by itself"))
	}
	var sets []generated
	withLocal := len(wanted) == 0
	for _, secret := range secrets {
		withLocal = withLocal && secretField(secret, "server") != localServer
		if meets(secret.PairsAt("metadata", "labels"), wanted) {
			sets = append(sets, generated{x.cluster(secret), []*values.Node{secret.Find("metadata")}})
		}
	}
	if withLocal {
		sets = append(sets, generated{parameters: clusterNamed(localName, localServer, "")})
	}
	var flat []parameters
	var inputs []*values.Node
	for i := range sets {
		if err := x.addValues(&sets[i], generator); err != nil {
			return nil, err
		}
		flat, inputs = append(flat, sets[i].parameters), append(inputs, sets[i].inputs...)
	}
	if isTrue(generator.Find("flatList")) {
		return []generated{{parameters{"clusters": flat}, inputs}}, nil
	}
	return sets, nil
}

// clusterSecrets returns one Secret for each cluster's name, in order. A real one wins over the settings, and an
// encrypted one is reported and left out.
func (x *expansion) clusterSecrets(ctx context.Context) []*values.Node {
	secrets := x.secrets.Get(true, func() []*values.Node { return x.findClusterSecrets(ctx) })
	byName := map[string]*values.Node{}
	for i, listed := range x.in.Clusters {
		byName[listed.Name] = x.listed.Get(i, func() *values.Node { return secretOf(listed) })
	}
	for _, secret := range secrets {
		if name := secretField(secret, "name"); name != "" && !sops.IsCiphertext(name) {
			byName[name] = secret
		} else if !x.isListed(secret) {
			x.problems.Add(lacksClusters(secret, "this cluster's name cannot be read, so its Applications are left out"))
		}
	}
	return lists.Map(lists.Keys(byName), func(name string) *values.Node { return byName[name] })
}

func (e *Expander) findClusterSecrets(ctx context.Context) []*values.Node {
	secrets, _ := e.in.SearchDocuments(ctx, slices.Concat(e.in.From, []string{"."}), provider.Kind{Name: "Secret"})
	return slices.DeleteFunc(secrets, func(secret *values.Node) bool {
		return secret.TextAt("metadata", "labels", secretTypeLabel) != "cluster"
	})
}

// ClusterOf names an Application's destination by its address, if that is known. It is "" for Argo CD's own cluster.
func (e *Expander) ClusterOf(ctx context.Context, destination *values.Node) string {
	name, server := destination.TextAt("name"), destination.TextAt("server")
	if server == "" && name != localName && name != "" {
		server = e.servers.Get(name, func() string { return e.serverOf(ctx, name) })
	}
	if server = strings.TrimSuffix(server, "/"); server == localServer {
		return ""
	}
	return server
}

// serverOf makes do with the name of a cluster whose address is not known.
func (e *Expander) serverOf(ctx context.Context, name string) string {
	secrets := e.secrets.Get(true, func() []*values.Node { return e.findClusterSecrets(ctx) })
	secret := lists.Find(secrets, func(secret *values.Node) bool { return secretField(secret, "name") == name })
	listed := lists.Find(e.in.Clusters, func(c config.Cluster) bool { return c.Name == name })
	return cmp.Or(secretField(secret, "server"), listed.Server, name)
}

func clusterNamed(name, server, project string) parameters {
	return parameters{"name": name, "nameNormalized": normalize(name), "server": server, "project": project}
}

func (x *expansion) cluster(secret *values.Node) parameters {
	p := clusterNamed(secretField(secret, "name"), secretField(secret, "server"), secretField(secret, "project"))
	metadata, prefix := p, "metadata."
	if x.renderer.goTemplate {
		metadata, prefix = parameters{}, ""
		p["metadata"] = metadata
	}
	for _, name := range []string{"labels", "annotations"} {
		if texts := secret.PairsAt("metadata", name); len(texts) > 0 {
			x.put(metadata, prefix+name, texts)
		}
	}
	return p
}

func secretField(secret *values.Node, name string) string {
	if text := secret.TextAt("stringData", name); text != "" {
		return text
	}
	decoded, err := base64.StdEncoding.DecodeString(secret.TextAt("data", name))
	if err != nil {
		return ""
	}
	return string(decoded)
}

var metadataTag = regexp.MustCompile(`\{\{[^}]*\bmetadata\b`)

func usesMetadata(node *values.Node) bool {
	return node.Contains(func(n *values.Node) bool { return metadataTag.MatchString(n.Text) })
}
