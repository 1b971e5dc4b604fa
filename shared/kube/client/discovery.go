package client

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"kustz-valtrace/shared/kube/manifest"
)

// Kind is where the objects of one kind are served.
type Kind struct {
	Resource   schema.GroupVersionResource
	Namespaced bool
}

func (k *Kind) String() string { return k.Resource.GroupResource().String() }

// KindOf is the Kind of an entry in the list of one API version.
func KindOf(apiVersion string, r metav1.APIResource) *Kind {
	return &Kind{schema.FromAPIVersionAndKind(apiVersion, r.Kind).GroupVersion().WithResource(r.Name), r.Namespaced}
}

// LookUp returns nil for a kind that the server lacks. It asks for that one API version only:
// full discovery is slow, and fails over any broken extension.
func (c *Client) LookUp(ctx context.Context, apiVersion, name string) (*Kind, error) {
	list, err := c.versions.Get(apiVersion, func() (*metav1.APIResourceList, error) {
		return Retried(ctx, func() (*metav1.APIResourceList, error) {
			return c.discovery.ServerResourcesForGroupVersionWithContext(ctx, apiVersion)
		})
	})
	if err != nil {
		return nil, IgnoreNotFound(err)
	}
	// Subresources, such as deployments/status, come after their resource.
	i := slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == name })
	if i < 0 {
		return nil, nil
	}
	return KindOf(apiVersion, list.APIResources[i]), nil
}

// Forget has LookUp ask for an API version again, after a definition has added to it.
func (c *Client) Forget(apiVersion string) { c.versions.Forget(apiVersion) }

// LookUpAnyVersion finds an object's kind under whichever version of its group serves it.
func (c *Client) LookUpAnyVersion(ctx context.Context, id manifest.ID) (*Kind, error) {
	if id.Group == "" {
		return nil, nil // the core group has one version
	}
	var group metav1.APIGroup
	if err := GetJSON(ctx, c, "/apis/"+id.Group, &group); err != nil {
		return nil, IgnoreNotFound(err)
	}
	for _, version := range group.Versions {
		if k, err := c.LookUp(ctx, version.GroupVersion, id.Kind); k != nil || err != nil {
			return k, err
		}
	}
	return nil, nil
}

// Preferred lists each resource in its preferred version. With a discovery.ErrGroupDiscoveryFailed, it has the rest.
func (c *Client) Preferred(ctx context.Context) ([]*metav1.APIResourceList, error) {
	return Retried(ctx, func() ([]*metav1.APIResourceList, error) {
		return c.discovery.ServerPreferredResourcesWithContext(ctx)
	})
}

// Served is all that a server offers.
type Served struct {
	Version string
	// APIVersions holds each group version, alone and with each of its kinds, as Helm gives them to templates.
	APIVersions []string
	Kinds       map[schema.GroupVersionKind]*Kind
}

// Discover asks the server for its version and its APIs. As in Helm, a group that does not answer is no error.
func (c *Client) Discover(ctx context.Context) (Served, error) {
	version, err := c.discovery.ServerVersionWithContext(ctx)
	if err != nil {
		return Served{}, err
	}
	groups, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return Served{}, err
	}
	s := Served{Version: version.GitVersion, Kinds: map[schema.GroupVersionKind]*Kind{}}
	for _, group := range groups {
		for _, served := range group.Versions {
			s.APIVersions = append(s.APIVersions, served.GroupVersion)
		}
	}
	for _, list := range lists {
		for _, r := range list.APIResources {
			s.APIVersions = append(s.APIVersions, list.GroupVersion+"/"+r.Kind)
			if !strings.Contains(r.Name, "/") {
				s.Kinds[schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind)] = KindOf(list.GroupVersion, r)
			}
		}
	}
	return s, nil
}
