// Package cluster compares an app with a cluster and applies it, by server-side apply.
package cluster

import (
	"cmp"
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/tools/clientcmd"

	"kustz-valtrace/internal/followup"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

// DefaultTimeout limits each request unless --request-timeout is given.
const DefaultTimeout = 30 * time.Second

// Client talks to one cluster.
type Client struct {
	*client.Client
	// Namespace is that of -n or of the context.
	Namespace string
	// namespaceChosen says that it came from -n, which the app may not contradict.
	namespaceChosen bool

	// target holds the user's flags that choose the cluster, for a command that we suggest.
	target string

	mu       sync.Mutex
	warnings diag.List
	// failures holds the plans whose revisions have stopped or failed.
	failures []*Plan

	surroundings surroundings
	login        login
}

// Connect follows kubectl's flags and rules. It sends no request yet.
// An empty Timeout among the flags stands for DefaultTimeout.
func Connect(flags *genericclioptions.ConfigFlags) (*Client, error) {
	c := &Client{}
	for _, flag := range []followup.Flag{
		{Name: "kubeconfig", Value: *flags.KubeConfig}, {Name: "context", Value: *flags.Context},
		{Name: "cluster", Value: *flags.ClusterName}, {Name: "server", Value: *flags.APIServer},
	} {
		if flag.Value != "" {
			c.target += " --" + flag.Name + " " + followup.Quote(flag.Value)
		}
	}
	config, err := flags.ToRESTConfig()
	if err == nil {
		c.Namespace, c.namespaceChosen, err = flags.ToRawKubeConfigLoader().Namespace()
	}
	if err == nil {
		if *flags.Timeout == "" {
			config.Timeout = DefaultTimeout
		}
		config.WarningHandler = c
		c.Client, err = client.New(config)
	}
	if clientcmd.IsEmptyConfig(err) {
		return nil, failure("cluster", "no cluster is configured").
			Fix("set KUBECONFIG, or pass --kubeconfig")
	} else if err != nil {
		return nil, unusableConfig(err)
	}
	return c, nil
}

func unusableConfig(err error) error {
	return failure("cluster", "cannot use the kubeconfig: %v", err).
		Fix("kubectl config get-contexts lists the contexts")
}

// NamespaceOf returns the namespace that an app goes to.
func (c *Client) NamespaceOf(app *spec.Spec) (string, error) {
	namespace := cmp.Or(app.Namespace.Value, c.Namespace)
	if c.namespaceChosen && namespace != c.Namespace {
		return "", app.Namespace.Errorf("namespace", "the file says namespace %s, and -n says %s", namespace, c.Namespace).
			Fix("leave out -n, or override the file with --set namespace=%s", c.Namespace)
	}
	return namespace, nil
}

// HandleWarningHeader keeps a warning of the server's, so that it is printed once and masked.
func (c *Client) HandleWarningHeader(_ int, _, text string) {
	c.warn(warning("server", "%s", text))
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

func (c *Client) list(
	ctx context.Context, k *client.Kind, namespace string, options metav1.ListOptions,
) ([]manifest.Object, error) {
	list, err := c.ReadList(ctx, k, namespace, options)
	return list.Items("items"), client.IgnoreNotFound(err)
}

func (c *Client) listEvery(ctx context.Context, k *client.Kind, namespace string) ([]manifest.Object, error) {
	return c.list(ctx, k, namespace, metav1.ListOptions{})
}

func wrapped(object manifest.Object) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: object}
}
