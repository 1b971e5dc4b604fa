package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

// builtIn is a namespaced kind that every cluster has.
func builtIn(group, version, resource string) *client.Kind {
	served := schema.GroupVersionResource{Group: group, Version: version, Resource: resource}
	return &client.Kind{Resource: served, Namespaced: true}
}

// clusterWide is builtIn for a kind without namespaces, in its version v1.
func clusterWide(group, resource string) *client.Kind {
	return &client.Kind{Resource: builtIn(group, "v1", resource).Resource}
}

// isDefined reports whether a CustomResourceDefinition has an object's kind, served or not.
func (c *Client) isDefined(ctx context.Context, id manifest.ID) (bool, error) {
	if scheme.Scheme.IsGroupRegistered(id.Group) {
		return false, nil
	}
	definitions, err := c.listEvery(ctx, clusterWide("apiextensions.k8s.io", "customresourcedefinitions"), "")
	return slices.ContainsFunc(definitions, func(definition manifest.Object) bool {
		return defines(definition, id)
	}), err
}

func defines(definition manifest.Object, id manifest.ID) bool {
	return definition.Text("kind") == "CustomResourceDefinition" &&
		definition.Text("spec", "group") == id.Group && definition.Text("spec", "names", "kind") == id.Kind
}

// customKind is a kind that an extension has added.
type customKind struct {
	*client.Kind
	name string
}

// customKinds lists them all. broken names the API versions that do not say what they have.
func (c *Client) customKinds(ctx context.Context) (kinds []customKind, broken []string, err error) {
	lists, err := c.Preferred(ctx)
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		err = nil
		for version := range partial.Groups {
			if storesCustomObjects(version.Group) {
				broken = append(broken, version.String())
			}
		}
	}
	for _, list := range lists {
		version := schema.FromAPIVersionAndKind(list.GroupVersion, "").GroupVersion()
		for _, r := range list.APIResources {
			// What cannot be created is a computed view, such as a catalogue of packages.
			if storesCustomObjects(version.Group) && slices.Contains(r.Verbs, "list") &&
				slices.Contains(r.Verbs, "create") {
				kinds = append(kinds, customKind{client.KindOf(list.GroupVersion, r), r.Kind})
			}
		}
	}
	slices.Sort(broken)
	slices.SortFunc(kinds, func(a, b customKind) int { return strings.Compare(a.String(), b.String()) })
	return kinds, broken, err
}

// storesCustomObjects leaves out the metrics APIs, which store nothing and are often down, and the definitions of APIs.
func storesCustomObjects(group string) bool {
	return !scheme.Scheme.IsGroupRegistered(group) && !strings.HasSuffix(group, "metrics.k8s.io") &&
		group != "apiextensions.k8s.io" && group != "apiregistration.k8s.io"
}

// schemaOf returns the OpenAPI schema of a kind, which every user may read, or nil if it cannot be had.
func (c *Client) schemaOf(ctx context.Context, k customKind) []byte {
	var document struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if client.GetJSON(ctx, c.Client, "/openapi/v3/apis/"+k.Resource.GroupVersion().String(), &document) != nil {
		return nil
	}
	for name, found := range document.Components.Schemas {
		if strings.HasSuffix(name, "."+k.Resource.Version+"."+k.name) &&
			!strings.HasPrefix(name, "io.k8s.apimachinery.") {
			return found
		}
	}
	return nil
}
