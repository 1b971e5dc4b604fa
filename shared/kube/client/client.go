// Package client is the connection to an API server for both plugins: where it serves a kind, and reading objects.
// A request is repeated while the server is in passing trouble.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that kubectl and Helm have, OIDC among them
	"k8s.io/client-go/rest"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/workers"
)

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	// Config and HTTP make a typed client on the same connection.
	Config *rest.Config
	HTTP   *http.Client

	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient
	versions  workers.Results[string, *metav1.APIResourceList]
}

// New sends no request yet.
func New(config *rest.Config) (c *Client, err error) {
	// client-go's 5 requests a second would take minutes. The workers bound the load, and the server has its fairness.
	config.QPS = cmp.Or(config.QPS, -1)
	c = &Client{Config: config}
	if c.HTTP, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, c.HTTP); err != nil {
		return nil, err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, c.HTTP)
	return c, err
}

// In is for any request about a kind. The namespace counts only for a kind that has one.
func (c *Client) In(k *Kind, namespace string) dynamic.ResourceInterface {
	if !k.Namespaced {
		namespace = ""
	}
	return c.dynamic.Resource(k.Resource).Namespace(namespace)
}

// Get returns nil for an object that does not exist.
func (c *Client) Get(ctx context.Context, k *Kind, namespace, name string) (manifest.Object, error) {
	object, err := c.Read(ctx, k, namespace, name)
	return object, IgnoreNotFound(err)
}

// Read is Get with an error for an object that does not exist.
func (c *Client) Read(ctx context.Context, k *Kind, namespace, name string) (manifest.Object, error) {
	return Retried(ctx, func() (manifest.Object, error) {
		return Plain(c.In(k, namespace).Get(ctx, name, metav1.GetOptions{}))
	})
}

// ReadList returns the server's own list, as one object with items.
func (c *Client) ReadList(
	ctx context.Context, k *Kind, namespace string, options metav1.ListOptions,
) (manifest.Object, error) {
	return Retried(ctx, func() (manifest.Object, error) {
		list, err := c.In(k, namespace).List(ctx, options)
		if err != nil {
			return nil, err
		}
		return list.UnstructuredContent(), nil
	})
}

// GetJSON decodes what the server has at a path.
func GetJSON[T any](ctx context.Context, c *Client, path string, into *T) error {
	body, err := Retried(ctx, func() ([]byte, error) { return c.REST().Get().AbsPath(path).DoRaw(ctx) })
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// Plain unwraps the answer to a request.
func Plain(object *unstructured.Unstructured, err error) (manifest.Object, error) {
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}

// REST is for a request that is about no object, such as for a log.
func (c *Client) REST() rest.Interface { return c.discovery.RESTClient() }
