package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/shared/kube/manifest"
)

// kind is where the objects of one kind are served.
type kind struct {
	resource   schema.GroupVersionResource
	namespaced bool
}

// builtIn is a namespaced kind that every cluster has.
func builtIn(group, version, resource string) *kind {
	return &kind{schema.GroupVersionResource{Group: group, Version: version, Resource: resource}, true}
}

// clusterWide is builtIn for a kind without namespaces, in its version v1.
func clusterWide(group, resource string) *kind {
	return &kind{resource: builtIn(group, "v1", resource).resource}
}

func (k *kind) String() string { return k.resource.GroupResource().String() }

// lookUp returns nil for a kind that the server lacks. It asks for that one API version only:
// full discovery is slow, and fails over any broken extension.
func (c *Client) lookUp(ctx context.Context, apiVersion, name string) (*kind, error) {
	c.mu.Lock()
	if c.versions[apiVersion] == nil {
		c.versions[apiVersion] = sync.OnceValues(func() (*metav1.APIResourceList, error) {
			return retried(ctx, func() (*metav1.APIResourceList, error) {
				return c.discovery.ServerResourcesForGroupVersionWithContext(ctx, apiVersion)
			})
		})
	}
	fetch := c.versions[apiVersion]
	c.mu.Unlock()
	list, err := fetch()
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	// Subresources, such as deployments/status, come after their resource.
	i := slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == name })
	if i < 0 {
		return nil, nil
	}
	version := schema.FromAPIVersionAndKind(apiVersion, name).GroupVersion()
	return &kind{version.WithResource(list.APIResources[i].Name), list.APIResources[i].Namespaced}, nil
}

// lookUpAnyVersion finds an object's kind under whichever version of its group serves it.
func (c *Client) lookUpAnyVersion(ctx context.Context, id manifest.ID) (*kind, error) {
	if id.Group == "" {
		return nil, nil // the core group has one version
	}
	var group metav1.APIGroup
	if err := getJSON(ctx, c, "/apis/"+id.Group, &group); err != nil {
		return nil, ignoreNotFound(err)
	}
	for _, version := range group.Versions {
		if k, err := c.lookUp(ctx, version.GroupVersion, id.Kind); k != nil || err != nil {
			return k, err
		}
	}
	return nil, nil
}

func getJSON[T any](ctx context.Context, c *Client, path string, into *T) error {
	body, err := retried(ctx, func() ([]byte, error) { return c.discovery.RESTClient().Get().AbsPath(path).DoRaw(ctx) })
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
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
	*kind
	name string
}

// customKinds lists them all. broken names the API versions that do not say what they have.
func (c *Client) customKinds(ctx context.Context) (kinds []customKind, broken []string, err error) {
	lists, err := retried(ctx, func() ([]*metav1.APIResourceList, error) {
		return c.discovery.ServerPreferredResourcesWithContext(ctx)
	})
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
				kinds = append(kinds, customKind{&kind{version.WithResource(r.Name), r.Namespaced}, r.Kind})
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
	if getJSON(ctx, c, "/openapi/v3/apis/"+k.resource.GroupVersion().String(), &document) != nil {
		return nil
	}
	for name, found := range document.Components.Schemas {
		if strings.HasSuffix(name, "."+k.resource.Version+"."+k.name) &&
			!strings.HasPrefix(name, "io.k8s.apimachinery.") {
			return found
		}
	}
	return nil
}
