package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

func workloads(kindName string) *client.Kind {
	return builtIn("apps", "v1", strings.ToLower(kindName)+"s")
}

// Fetch returns a workload with its workers and jobs, what selects, scales and routes to them, and their config.
// applied lists what kustz has applied with the workload, whether that was fetched or not.
func (c *Client) Fetch(
	ctx context.Context, kindName, name string, withSecrets bool,
) (objects []manifest.Object, applied []manifest.ID, err error) {
	workload, err := c.Get(ctx, workloads(kindName), c.Namespace, name)
	if err != nil {
		return nil, nil, c.explain(err, "read "+kindName+"/"+name)
	} else if workload == nil {
		return nil, nil, c.noWorkload(ctx, kindName, name)
	}
	var recorded inventory
	if last, home := lastOwner(workload); last != "" {
		if recorded, err = c.readInventory(ctx, home, last); err != nil {
			return nil, nil, err
		}
	}
	applied = lists.Map(recorded, entry.id)
	if objects, err = c.fetchAround(ctx, workload, recorded); err == nil {
		objects, err = c.withConfig(ctx, objects, recorded, withSecrets)
	}
	return objects, applied, err
}

// fetchAround returns a workload and all that comes with it, but for its config.
func (c *Client) fetchAround(
	ctx context.Context, workload manifest.Object, recorded inventory,
) ([]manifest.Object, error) {
	others, err := c.neighbours(ctx)
	if err != nil {
		return nil, err
	}
	objects := Related(workload, others)
	for _, other := range lists.Filter(others, func(o manifest.Object) bool { return belongsTo(o, workload, others) }) {
		for _, object := range Related(other, others) {
			if !holds(objects, object.ID()) {
				objects = append(objects, object)
			}
		}
	}
	owner, _ := lastOwner(workload)
	// The rest of an app that kustz has applied comes along, or the next apply --prune would delete it.
	for _, e := range recorded {
		if id := e.id(); holds(objects, id) || id.IsConfig() || id.Kind == "PersistentVolumeClaim" {
			continue
		}
		_, object, err := c.getRecorded(ctx, e)
		switch {
		case errors.Is(err, errUnserved):
			c.warn(warning("import", "%s is left out: %v", e.id(), err))
		case err != nil:
			return nil, c.explain(err, "read "+e.id().String())
		case owner.owns(object):
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// neighbours lists what may be part of an app. What a controller made, such as KEDA's autoscaler, stays its own.
func (c *Client) neighbours(ctx context.Context) ([]manifest.Object, error) {
	var others []manifest.Object
	for _, k := range []*client.Kind{
		builtIn("", "v1", "services"), builtIn("networking.k8s.io", "v1", "ingresses"),
		builtIn("gateway.networking.k8s.io", "v1", "httproutes"),
		autoscalers(), builtIn("policy", "v1", "poddisruptionbudgets"), builtIn("", "v1", "serviceaccounts"),
		workloads("Deployment"), builtIn("batch", "v1", "jobs"), builtIn("batch", "v1", "cronjobs"),
	} {
		found, err := c.listEvery(ctx, k, c.Namespace)
		if err := c.optional(err, "list "+k.Resource.Resource); err != nil {
			return nil, err
		}
		others = append(others, found...)
	}
	return slices.DeleteFunc(others, func(other manifest.Object) bool {
		return other.Items("metadata", "ownerReferences") != nil
	}), nil
}

// belongsTo reports whether an object is a workload's own account, or a worker or a job of it: named after it,
// with its image, and without traffic of its own. For an app that kustz has applied, only the inventory says so.
func belongsTo(object, workload manifest.Object, others []manifest.Object) bool {
	id, name := object.ID(), workload.ID().Name
	switch {
	case signatureOf(object) != "" || signatureOf(workload) != "":
		return false
	case id.Kind == "ServiceAccount":
		return id.Name == name && TemplateOf(workload).Text("spec", "serviceAccountName") == name
	}
	return strings.HasPrefix(id.Name, name+"-") && imageOf(object) == imageOf(workload) && !IsServed(object, others)
}

// imageOf is the image of a workload's first container, without its tag.
func imageOf(workload manifest.Object) string {
	if containers := TemplateOf(workload).Items("spec", "containers"); len(containers) > 0 {
		return grammar.ParseImage(containers[0].Text("image")).Name
	}
	return ""
}

func configKind(id manifest.ID) *client.Kind { return builtIn("", "v1", strings.ToLower(id.Kind)+"s") }

func holds(objects []manifest.Object, id manifest.ID) bool {
	return slices.ContainsFunc(objects, func(object manifest.Object) bool {
		return object.ID().String() == id.String()
	})
}

// withConfig adds the config that the objects use, and the newest version of any other that the inventory lists.
func (c *Client) withConfig(
	ctx context.Context, objects []manifest.Object, recorded inventory, withSecrets bool,
) ([]manifest.Object, error) {
	wanted := ConfigUsedBy(objects...)
	for _, e := range slices.Backward(recorded) {
		id := e.id()
		sameConfig := func(used manifest.ID) bool {
			return used.Kind == id.Kind && used.Stem() == id.Stem()
		}
		if id.IsConfig() && !slices.ContainsFunc(wanted, sameConfig) {
			wanted = append(wanted, id)
		}
	}
	for _, id := range wanted {
		// The cluster puts its own certificate into every namespace.
		if id.Kind == "Secret" && !withSecrets || id.Name == "kube-root-ca.crt" || id.Name == "" {
			continue
		}
		config, err := c.Get(ctx, configKind(id), cmp.Or(id.Namespace, c.Namespace), id.Name)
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
		c.warn(warning("forbidden", "you may not %s, so none is imported", doing))
		return nil
	}
	return c.explain(err, doing)
}

func (c *Client) noWorkload(ctx context.Context, kindName, name string) error {
	return failure("cluster", "there is no %s %s in the namespace %s", kindName, name, c.Namespace).
		Fix("check the name, and choose the namespace with -n").Suggest(name, c.Workloads(ctx, kindName))
}

// Workloads names those of one kind in the namespace, for suggestions. It is empty if they cannot be listed.
func (c *Client) Workloads(ctx context.Context, kindName string) []string {
	found, _ := c.listEvery(ctx, workloads(kindName), c.Namespace)
	return lists.Map(found, func(workload manifest.Object) string { return workload.ID().Name })
}
