package cluster

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
)

func deployments() *kind { return builtIn("apps", "v1", "deployments") }

// Fetch returns a Deployment, what selects, scales and routes to it, and the config that those use.
func (c *Client) Fetch(ctx context.Context, name string, withSecrets bool) ([]manifest.Object, error) {
	deployment, err := c.get(ctx, deployments(), c.Namespace, name)
	if err != nil {
		return nil, c.explain(err, "read Deployment/"+name)
	} else if deployment == nil {
		return nil, c.noDeployment(ctx, name)
	}
	var others []manifest.Object
	for _, k := range []*kind{
		builtIn("", "v1", "services"), builtIn("networking.k8s.io", "v1", "ingresses"), builtIn("gateway.networking.k8s.io", "v1", "httproutes"),
		autoscalers(), builtIn("policy", "v1", "poddisruptionbudgets"),
	} {
		found, err := c.list(ctx, k, c.Namespace, "")
		if err := c.optional(err, "list "+k.resource.Resource); err != nil {
			return nil, err
		}
		others = append(others, found...)
	}
	objects := Related(deployment, others)
	var used []manifest.ID
	for _, object := range objects {
		used = append(used, ConfigUsedBy(object)...)
	}
	slices.SortFunc(used, manifest.ID.Compare)
	for _, id := range slices.Compact(used) {
		k := configMaps()
		if id.Kind == "Secret" {
			k = builtIn("", "v1", "secrets")
		}
		// The cluster puts its own certificate into every namespace.
		if id.Kind == "Secret" && !withSecrets || id.Name == "kube-root-ca.crt" || id.Name == "" {
			continue
		}
		config, err := c.get(ctx, k, c.Namespace, id.Name)
		if err != nil {
			return nil, c.explain(err, "read "+id.String())
		} else if config != nil {
			objects = append(objects, config)
		}
	}
	return objects, nil
}

// optional turns a denied request into a warning.
func (c *Client) optional(err error, doing string) error {
	if apierrors.IsForbidden(err) {
		c.warn(diag.Warnf(diag.Origin{}, "you may not %s, so none is imported", doing).Under("forbidden", ""))
		return nil
	}
	return c.explain(err, doing)
}

func (c *Client) noDeployment(ctx context.Context, name string) error {
	finding := diag.Errorf(diag.Origin{}, "there is no Deployment %s in the namespace %s", name, c.Namespace).Under("cluster", "").
		Fix("check the name, and choose the namespace with -n")
	if near, ok := diag.Nearest(name, c.Deployments(ctx)); ok {
		finding.Hint = "did you mean " + near + "?"
	}
	return finding
}

// Deployments names those of the namespace, for suggestions. It is empty if they cannot be listed.
func (c *Client) Deployments(ctx context.Context) []string {
	found, _ := c.list(ctx, deployments(), c.Namespace, "")
	names := make([]string, len(found))
	for i, deployment := range found {
		names[i] = deployment.ID().Name
	}
	return names
}
