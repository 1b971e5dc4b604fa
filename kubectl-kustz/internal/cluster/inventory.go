package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kustz-valtrace/kubectl-kustz/internal/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
)

const (
	// ownerAnnotation names the app and environment that applied an object last. Only they prune it.
	ownerAnnotation = "kustz/owner"
	// homeAnnotation names the inventory's namespace, on an object outside it: an app can be installed in several.
	homeAnnotation   = "kustz/owner-namespace"
	inventoryVersion = 1
)

// inventory lists what one app in one environment has applied, oldest first. It is kept in a ConfigMap.
type inventory []entry

type entry struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func entryOf(object manifest.Object) entry {
	id := object.ID()
	return entry{object.Text("apiVersion"), id.Kind, id.Namespace, id.Name}
}

func (e entry) id() manifest.ID {
	return manifest.ID{Group: schema.FromAPIVersionAndKind(e.APIVersion, e.Kind).Group, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
}

func configMaps() *kind { return builtIn("", "v1", "configmaps") }

// owner is APP or APP/ENV.
type owner string

func ownerOf(app *project.Project) owner {
	return owner(strings.TrimSuffix(app.Spec.Name.Value+"/"+app.Env, "/"))
}

// inventoryName is kustz.APP or kustz-ENV.APP. An app's name may hold dots, and an environment's may not.
func (o owner) inventoryName() string {
	if app, env, ok := strings.Cut(string(o), "/"); ok {
		return "kustz-" + env + "." + app
	}
	return "kustz." + string(o)
}

// owns reports whether an object exists, is not on its way out, and has not passed to another owner.
func (o owner) owns(live manifest.Object) bool {
	return live.Text("metadata", "annotations", ownerAnnotation) == string(o) && live.Text("metadata", "deletionTimestamp") == ""
}

func (p *Plan) sign(s *Step) error {
	err := unstructured.SetNestedField(s.Desired, string(p.owner), "metadata", "annotations", ownerAnnotation)
	if err == nil && s.ID.Namespace != p.Namespace {
		s.Desired.Map("metadata", "annotations")[homeAnnotation] = p.Namespace
	}
	return p.client.explain(err, "annotate "+s.ID.String())
}

// signed reports whether this installation of the app was the last to apply an object.
func (p *Plan) signed(live manifest.Object) bool {
	annotations := live.Map("metadata", "annotations")
	return annotations.Text(ownerAnnotation) == string(p.owner) && cmp.Or(annotations.Text(homeAnnotation), p.Namespace) == p.Namespace
}

func signatureOf(object manifest.Object) string {
	annotations := object.Map("metadata", "annotations")
	return strings.TrimSuffix(annotations.Text(ownerAnnotation)+" in "+annotations.Text(homeAnnotation), " in ")
}

// IsInventory reports whether an object is one of our own records.
func IsInventory(object manifest.Object) bool {
	return object.Text("kind") == "ConfigMap" && object.ID().Name == owner(object.Text("data", "owner")).inventoryName()
}

func (c *Client) readInventory(ctx context.Context, namespace string, o owner) (recorded inventory, err error) {
	name := "the inventory ConfigMap/" + o.inventoryName()
	object, err := c.get(ctx, configMaps(), namespace, o.inventoryName())
	if object == nil {
		return nil, c.explain(err, "read "+name)
	}
	switch version, _ := strconv.Atoi(object.Text("data", "version")); {
	case version > inventoryVersion:
		return nil, diag.Errorf(diag.Origin{}, "a newer release wrote %s: it has version %d, and this release reads %d", name, version, inventoryVersion).
			Under("version", "").Fix("upgrade kubectl kustz")
	case version < 1 || json.Unmarshal([]byte(object.Text("data", "objects")), &recorded) != nil:
		return nil, diag.Errorf(diag.Origin{}, "%s is damaged", name).Under("inventory", "").
			Fix("delete it and apply again; what only it listed is then never pruned")
	}
	return recorded, nil
}

// getRecorded returns nil for an object that is gone, or whose kind is.
func (c *Client) getRecorded(ctx context.Context, e entry) (k *kind, live manifest.Object, err error) {
	if k, err = c.lookUp(ctx, e.APIVersion, e.Kind); k != nil {
		live, err = c.get(ctx, k, e.Namespace, e.Name)
	}
	return k, live, c.explain(err, "read "+e.id().String())
}

// inventoryWith lists the app's objects, after those of the stale ones that still exist.
func (p *Plan) inventoryWith(stale []*Stale) inventory {
	var entries inventory
	for _, s := range stale {
		entries = append(entries, entryOf(s.Live))
	}
	for _, s := range p.Steps {
		if !s.implied {
			entries = append(entries, entryOf(s.Desired))
		}
	}
	return entries
}

func (p *Plan) writeInventory(ctx context.Context, entries inventory, dryRun bool) error {
	if slices.Equal(entries, p.recorded) {
		return nil
	}
	objects, _ := json.MarshalIndent(entries, "", "  ") // strings only
	options := applyOptions(true, dryRun)
	_, err := apply(ctx, p.client.in(configMaps(), p.Namespace), manifest.Object{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata":   map[string]any{"name": p.owner.inventoryName(), "labels": map[string]any{"app.kubernetes.io/managed-by": "kustz"}},
		"data":       map[string]any{"version": strconv.Itoa(inventoryVersion), "owner": p.owner, "objects": string(objects) + "\n"},
	}, options)
	if dryRun {
		err = ignoreNotFound(err) // its namespace is yet to be made
	} else if err == nil {
		p.recorded = entries
	}
	return p.client.explain(err, "write the inventory ConfigMap/"+p.owner.inventoryName())
}
