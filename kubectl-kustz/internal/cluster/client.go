// Package cluster compares an app with a cluster and applies it, by server-side apply.
package cluster

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubectl takes such kubeconfigs
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/manifest"
)

// Client talks to one cluster.
type Client struct {
	// Namespace is that of -n or of the context.
	Namespace string
	// namespaceChosen says that it came from -n, which the app may not contradict.
	namespaceChosen bool

	host      string
	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient

	mu       sync.Mutex
	versions map[string]func() (*metav1.APIResourceList, error)
	warnings diag.List
}

// Connect follows kubectl's flags and rules. It sends no request yet.
func Connect(flags *genericclioptions.ConfigFlags) (*Client, error) {
	c := &Client{versions: map[string]func() (*metav1.APIResourceList, error){}}
	config, err := flags.ToRESTConfig()
	if err == nil {
		c.Namespace, c.namespaceChosen, err = flags.ToRawKubeConfigLoader().Namespace()
	}
	if err == nil {
		err = c.dial(config)
	}
	if clientcmd.IsEmptyConfig(err) {
		return nil, diag.Errorf(diag.Origin{}, "no cluster is configured").Under("cluster", "").Fix("set KUBECONFIG, or pass --kubeconfig")
	} else if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot use the kubeconfig: %v", err).Under("cluster", "").Fix("kubectl config get-contexts lists the contexts")
	}
	return c, nil
}

func (c *Client) dial(config *rest.Config) error {
	// The server has its own fairness, and parallel bounds our requests.
	config.QPS, config.WarningHandler, c.host = -1, c, config.Host
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, client); err != nil {
		return err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, client)
	return err
}

// HandleWarningHeader keeps a warning of the server's, so that it is printed once and masked.
func (c *Client) HandleWarningHeader(_ int, _, text string) {
	c.warn(diag.Warnf(diag.Origin{}, "%s", text).Under("server", ""))
}

func (c *Client) warn(finding *diag.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.warnings.Add(finding)
}

// Warnings returns all the warnings so far.
func (c *Client) Warnings() diag.List {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.warnings.Sorted()
}

// kind is where the objects of one kind are served.
type kind struct {
	resource   schema.GroupVersionResource
	namespaced bool
}

// lookUp returns nil for a kind that the server lacks. It asks for that one API version only:
// full discovery is slow, and fails over any broken extension.
func (c *Client) lookUp(ctx context.Context, apiVersion, name string) (*kind, error) {
	c.mu.Lock()
	if c.versions[apiVersion] == nil {
		c.versions[apiVersion] = sync.OnceValues(func() (*metav1.APIResourceList, error) {
			return c.discovery.ServerResourcesForGroupVersionWithContext(ctx, apiVersion)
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

func (c *Client) in(k *kind, namespace string) dynamic.ResourceInterface {
	if !k.namespaced {
		return c.dynamic.Resource(k.resource)
	}
	return c.dynamic.Resource(k.resource).Namespace(namespace)
}

// builtIn is a namespaced kind that every cluster has.
func builtIn(group, version, resource string) *kind {
	return &kind{schema.GroupVersionResource{Group: group, Version: version, Resource: resource}, true}
}

// get returns nil for an object that does not exist.
func (c *Client) get(ctx context.Context, k *kind, namespace, name string) (manifest.Object, error) {
	object, err := plain(c.in(k, namespace).Get(ctx, name, metav1.GetOptions{}))
	return object, ignoreNotFound(err)
}

func (c *Client) list(ctx context.Context, k *kind, namespace, selector string) ([]manifest.Object, error) {
	list, err := c.in(k, namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	objects := make([]manifest.Object, len(list.Items))
	for i, item := range list.Items {
		objects[i] = item.Object
	}
	return objects, nil
}

func plain(object *unstructured.Unstructured, err error) (manifest.Object, error) {
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}

func wrapped(object manifest.Object) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: object}
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// parallel runs work on every item, a few at a time, and returns all the errors.
func parallel[T any](items []T, work func(T) error) error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(16)
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	var findings diag.List
	for _, err := range errs {
		findings.Add(err)
	}
	return findings.Sorted().Err()
}
