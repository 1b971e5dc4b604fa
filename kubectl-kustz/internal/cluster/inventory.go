package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

const (
	inventoryVersion  = 1
	managedByLabel    = "app.kubernetes.io/managed-by"
	inventorySelector = managedByLabel + "=" + fieldManager
)

// inventory lists what one app in one environment has applied, oldest first. It is kept in a ConfigMap.
type inventory []entry

func (i inventory) has(id manifest.ID) bool {
	return slices.ContainsFunc(i, func(e entry) bool { return e.id() == id })
}

func (i inventory) namespaces() (names []string) {
	for _, e := range i {
		if e.Namespace != "" {
			names = lists.AppendNew(names, e.Namespace)
		}
	}
	return names
}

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
	return manifest.ID{
		Group:     schema.FromAPIVersionAndKind(e.APIVersion, e.Kind).Group,
		Kind:      e.Kind,
		Namespace: e.Namespace,
		Name:      e.Name,
	}
}

func configMaps() *client.Kind { return builtIn("", "v1", "configmaps") }

// IsInventory reports whether an object is one of our own records.
func IsInventory(object manifest.Object) bool {
	return object.Text("kind") == "ConfigMap" && object.ID().Name == owner(object.Text("data", "owner")).inventoryName()
}

func (c *Client) readInventory(ctx context.Context, namespace string, o owner) (inventory, error) {
	object, err := c.Get(ctx, configMaps(), namespace, o.inventoryName())
	if object == nil {
		return nil, c.explain(err, "read the inventory ConfigMap/"+o.inventoryName())
	}
	return parseInventory(object)
}

func (p *Plan) readInventory(ctx context.Context) (err error) {
	p.installed, err = p.client.Get(ctx, configMaps(), p.Namespace, p.owner.inventoryName())
	if p.journal.See(p.installed); p.installed == nil {
		return p.client.explain(err, "read the inventory ConfigMap/"+p.owner.inventoryName())
	}
	p.recorded, err = parseInventory(p.installed)
	return err
}

func parseInventory(object manifest.Object) (recorded inventory, err error) {
	name := "the inventory " + object.ID().String()
	switch version, _ := strconv.Atoi(object.Text("data", "version")); {
	case version > inventoryVersion:
		return nil, history.NewerRelease(name, version, inventoryVersion)
	case version < 1 || json.Unmarshal([]byte(object.Text("data", "objects")), &recorded) != nil:
		return nil, failure("inventory", "%s is damaged", name).
			Fix("delete it and apply again; what only it listed is then never pruned")
	}
	return recorded, nil
}

// entries lists the app's objects, after the stale ones that it has not released.
func (p *Plan) entries() inventory {
	entries := slices.Clone(p.adopted)
	for _, s := range p.Stale {
		switch {
		case s.released:
		case s.Live == nil:
			entries = append(entries, s.entry)
		default:
			entries = append(entries, entryOf(s.Live))
		}
	}
	for _, s := range p.Steps {
		if !s.implied {
			entries = append(entries, entryOf(s.Desired))
		}
	}
	return entries
}

func (p *Plan) writeInventory(ctx context.Context, dryRun bool) error {
	if slices.Equal(p.entries(), p.recorded) && !p.sourceIsNew {
		return nil
	}
	err := client.RetryOnConflict(func() error {
		current, err := p.client.Get(ctx, configMaps(), p.Namespace, p.owner.inventoryName())
		if err != nil {
			return err
		}
		p.adopt(current)
		return p.replaceInventory(ctx, current, dryRun)
	})
	if dryRun {
		err = client.IgnoreNotFound(err) // its namespace is yet to be made
	} else if err == nil {
		entries := p.entries()
		p.dropped = append(p.dropped, slices.DeleteFunc(p.recorded, func(e entry) bool { return entries.has(e.id()) })...)
		p.recorded, p.sourceIsNew = entries, false
	}
	return p.client.explain(err, "write the inventory ConfigMap/"+p.owner.inventoryName())
}

// replaceInventory fails if someone else has written or made it since current was read.
func (p *Plan) replaceInventory(ctx context.Context, current manifest.Object, dryRun bool) error {
	resource, object := p.client.In(configMaps(), p.Namespace), wrapped(p.inventoryObject())
	if current == nil {
		return client.WithRetries(ctx, func() error {
			options := metav1.CreateOptions{FieldManager: fieldManager, DryRun: dryRunOption(dryRun)}
			_, err := resource.Create(ctx, object, options)
			return err
		})
	}
	object.SetResourceVersion(current.Text("metadata", "resourceVersion"))
	_, err := apply(ctx, resource, object.Object, applyOptions(true, dryRun))
	return err
}

// confirmInventory ends a run. One run may drop an entry just as another makes its object. Each looks again after
// its own writes, so whichever is later sees that and puts the entry back.
func (p *Plan) confirmInventory(ctx context.Context) error {
	for _, e := range p.dropped {
		_, live, err := p.client.getRecorded(ctx, e)
		if (err != nil || p.signed(live)) && !p.entries().has(e.id()) {
			p.adopted = append(p.adopted, e)
		}
	}
	current, err := p.client.readInventory(ctx, p.Namespace, p.owner)
	isLost := func(e entry) bool { return !current.has(e.id()) }
	if err != nil || !slices.ContainsFunc(p.entries(), isLost) {
		return err
	}
	p.recorded = nil
	return p.writeInventory(ctx, false)
}

// adopt keeps what another apply of the same app has recorded meanwhile.
func (p *Plan) adopt(current manifest.Object) {
	theirs, _ := parseInventory(current) // one that is missing adds nothing
	known := slices.Concat(p.recorded, p.entries())
	p.adopted = append(p.adopted, lists.Filter(theirs, func(e entry) bool { return !known.has(e.id()) })...)
}

func (p *Plan) inventoryObject() manifest.Object {
	objects, _ := json.MarshalIndent(p.entries(), "", "  ") // strings only
	return manifest.Object{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata": map[string]any{
			"name":        p.owner.inventoryName(),
			"labels":      map[string]any{managedByLabel: fieldManager},
			"annotations": map[string]any{sourceAnnotation: p.source},
		},
		"data": map[string]any{
			"version": strconv.Itoa(inventoryVersion),
			"owner":   p.owner,
			"objects": string(objects) + "\n",
		},
	}
}
