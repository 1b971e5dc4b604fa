package cluster

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/kubectl-kustz/internal/project"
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
	// What a controller made, such as KEDA's autoscaler, stays that controller's.
	objects := Related(deployment, slices.DeleteFunc(others, func(other manifest.Object) bool { return other.Items("metadata", "ownerReferences") != nil }))
	if objects, err = c.withRecorded(ctx, objects); err != nil {
		return nil, err
	}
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
		if id.Kind == "Secret" && !withSecrets || id.Name == "kube-root-ca.crt" || id.Name == "" || holds(objects, id) {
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

func holds(objects []manifest.Object, id manifest.ID) bool {
	return slices.ContainsFunc(objects, func(object manifest.Object) bool { return object.ID().String() == id.String() })
}

// withRecorded adds the rest of an app that kustz has applied, or its next apply --prune would delete that.
// Generated config is left to the objects that use it, because the inventory also lists its older versions.
func (c *Client) withRecorded(ctx context.Context, objects []manifest.Object) ([]manifest.Object, error) {
	owner := owner(objects[0].Text("metadata", "annotations", ownerAnnotation))
	if owner == "" {
		return objects, nil
	}
	recorded, err := c.readInventory(ctx, c.Namespace, owner)
	for _, e := range recorded {
		if id := e.id(); holds(objects, id) || project.Stem(id) != id.Name || id.Kind == "Secret" || id.Kind == "PersistentVolumeClaim" {
			continue
		}
		_, object, err := c.getRecorded(ctx, e)
		if err != nil {
			return nil, err
		} else if owner.owns(object) {
			objects = append(objects, object)
		}
	}
	return objects, err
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
