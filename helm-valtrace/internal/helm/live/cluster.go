// Package live reads the objects that run in a cluster. It tells how they differ from a release's manifests, who
// changed them, and what an upgrade will do about that. It never writes.
package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"kustz-valtrace/shared/kube/manifest"
)

// Cluster is an API server, and what it serves.
type Cluster struct {
	Version string
	// APIVersions holds each group version, alone and with each of its kinds, as Helm gives them to templates.
	APIVersions []string

	resources map[schema.GroupVersionKind]metav1.APIResource
	client    dynamic.Interface
}

// Discover asks the server for its version and its APIs. As in Helm, a group that does not answer is no error.
func Discover(ctx context.Context, config *rest.Config, client *http.Client) (*Cluster, error) {
	finder, err := discovery.NewDiscoveryClientForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	version, err := finder.ServerVersionWithContext(ctx)
	if err != nil {
		return nil, err
	}
	groups, lists, err := finder.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	c := &Cluster{Version: version.GitVersion, resources: map[schema.GroupVersionKind]metav1.APIResource{}}
	for _, group := range groups {
		for _, served := range group.Versions {
			c.APIVersions = append(c.APIVersions, served.GroupVersion)
		}
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			c.APIVersions = append(c.APIVersions, list.GroupVersion+"/"+resource.Kind)
			if !strings.Contains(resource.Name, "/") {
				c.resources[schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)] = resource
			}
		}
	}
	c.client, err = dynamic.NewForConfigAndClient(config, client)
	return c, err
}

// Define adds the APIs of custom resource definitions that Helm is about to install.
func (c *Cluster) Define(definitions []manifest.Object) {
	for _, definition := range definitions {
		for _, version := range definition.Items("spec", "versions") {
			if version["served"] == true {
				api := definition.Text("spec", "group") + "/" + version.Text("name")
				c.APIVersions = append(c.APIVersions, api, api+"/"+definition.Text("spec", "names", "kind"))
			}
		}
	}
}

// Serves reports whether the cluster knows an object's type.
func (c *Cluster) Serves(object manifest.Object) bool {
	return slices.Contains(c.APIVersions, object.Text("apiVersion")+"/"+object.Text("kind"))
}

var errNotServed = errors.New("the cluster does not serve")

// get reads an object or, without a name, a list. The namespace counts only for a kind that has one.
func (c *Cluster) get(
	ctx context.Context, kind schema.GroupVersionKind, namespace, name string,
) (manifest.Object, error) {
	resource, isServed := c.resources[kind]
	if !isServed {
		return nil, fmt.Errorf("%w %s in %s", errNotServed, kind.Kind, kind.GroupVersion())
	}
	if !resource.Namespaced {
		namespace = ""
	}
	client := c.client.Resource(kind.GroupVersion().WithResource(resource.Name)).Namespace(namespace)
	if name == "" {
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		return list.UnstructuredContent(), nil
	}
	object, err := client.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}
