// Package live reads the objects that run in a cluster. It tells how they differ from a release's manifests, who
// changed them, and what an upgrade will do about that. It never writes.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

// Cluster is an API server, and what it serves.
type Cluster struct {
	client.Served
	client *client.Client
}

// Discover asks the server what it serves.
func Discover(ctx context.Context, server *client.Client) (*Cluster, error) {
	served, err := server.Discover(ctx)
	return &Cluster{Served: served, client: server}, err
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
	served := c.Kinds[kind]
	switch {
	case served == nil:
		return nil, fmt.Errorf("%w %s in %s", errNotServed, kind.Kind, kind.GroupVersion())
	case name == "":
		return c.client.ReadList(ctx, served, namespace, metav1.ListOptions{})
	}
	return c.client.Read(ctx, served, namespace, name)
}
