// Package release reads stored releases, and tells what they run with and how that changed. It never writes.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/cli"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"

	helmrelease "helm.sh/helm/v4/pkg/release"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/secret"
)

const pageSize = 500

// Store is Helm's storage in one cluster.
type Store struct {
	Context, Namespace string
	// Server is for reading other objects than releases.
	Server *client.Client

	engine   engine.Engine
	secrets  *secret.Collector
	token    string
	resource string
	core     core.CoreV1Interface
	metadata metadata.Interface
}

// Ref is one revision, as the labels of its Secret or ConfigMap describe it.
type Ref struct {
	Namespace, Name string
	Revision        int
	Status          string
	Labels          labels.Set
}

// Open connects as Helm would, with the driver in HELM_DRIVER. Read releases through the copy that For returns.
func Open(settings *cli.EnvSettings, e engine.Engine) (*Store, error) {
	s := &Store{Namespace: settings.Namespace(), engine: e}
	switch name := os.Getenv("HELM_DRIVER"); name {
	case "", "secret", "secrets":
		s.resource = "secrets"
	case "configmap", "configmaps":
		s.resource = "configmaps"
	default:
		return nil, diag.Errorf(diag.Origin{}, "valtrace cannot read the %s driver", name).
			Fix("set HELM_DRIVER to secret or configmap")
	}
	getter := settings.RESTClientGetter()
	kubeconfig, _ := getter.ToRawKubeConfigLoader().RawConfig() // ToRESTConfig reports its errors
	s.Context = cmp.Or(settings.KubeContext, kubeconfig.CurrentContext, "(none)")
	config, err := getter.ToRESTConfig()
	if err == nil {
		err = s.connect(config)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Origin{}, "cannot use context %s: %v", s.Context, err).
			Fix("check --kube-context and --kubeconfig")
	}
	return s, nil
}

// For returns the store for one target, in a namespace. secrets learns every release that is read through it.
func (s *Store) For(namespace string, secrets *secret.Collector) *Store {
	scoped := *s
	scoped.Namespace = cmp.Or(namespace, s.Namespace)
	scoped.secrets = secrets
	secrets.Add(s.token)
	return &scoped
}

// list gets labels only, in pages.
// Helm's drivers would download and decode every revision, and skip corrupt ones in silence.
func (s *Store) list(ctx context.Context, namespace string, selector labels.Set) ([]Ref, error) {
	var refs []Ref
	stored := s.metadata.Resource(corev1.SchemeGroupVersion.WithResource(s.resource)).Namespace(namespace)
	options := metav1.ListOptions{LabelSelector: selector.String(), Limit: pageSize}
	for {
		page, err := client.Retried(ctx, func() (*metav1.PartialObjectMetadataList, error) {
			return stored.List(ctx, options)
		})
		if err != nil {
			return nil, s.fault(ctx, namespace, err)
		}
		for _, item := range page.Items {
			if revision, err := strconv.Atoi(item.Labels["version"]); err == nil {
				refs = append(refs, Ref{item.Namespace, item.Labels["name"], revision, item.Labels["status"], item.Labels})
			}
		}
		if page.Continue == "" {
			break
		}
		options.Continue = page.Continue
	}
	slices.SortFunc(refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Revision, b.Revision))
	})
	return refs, nil
}

// Latest lists the last revision of each release in a namespace, or in all of them for "".
func (s *Store) Latest(ctx context.Context, namespace string) ([]Ref, error) {
	refs, err := s.list(ctx, namespace, labels.Set{"owner": "helm"})
	var latest []Ref
	for i, ref := range refs {
		if i+1 == len(refs) || refs[i+1].Name != ref.Name || refs[i+1].Namespace != ref.Namespace {
			latest = append(latest, ref)
		}
	}
	return latest, err
}

// corruptError is a revision that is stored and cannot be decoded.
type corruptError struct{ *diag.Finding }

func (e corruptError) Unwrap() error { return e.Finding }

// IsCorrupt reports whether an error of Get concerns that one revision, and not the connection.
func IsCorrupt(err error) bool {
	_, corrupt := errors.AsType[corruptError](err)
	return corrupt
}

// Get reads one revision through Helm's driver.
func (s *Store) Get(ctx context.Context, ref Ref) (*Release, error) {
	var fetchErr error
	var from driver.Driver = driver.NewSecrets(secrets{s.core.Secrets(ref.Namespace), ctx, &fetchErr})
	if s.resource == "configmaps" {
		from = driver.NewConfigMaps(configMaps{s.core.ConfigMaps(ref.Namespace), ctx, &fetchErr})
	}
	object := fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, ref.Name, ref.Revision)
	var stored helmrelease.Releaser
	var err error
	_ = client.WithRetries(ctx, func() error { // both errors are looked at below
		stored, err = from.Get(object)
		return fetchErr
	})
	if fetchErr != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, s.fault(ctx, ref.Namespace, fetchErr)
	}
	var release *Release
	decoded, ok := stored.(*releasev1.Release)
	if ok && err == nil {
		release, err = adopt(s.engine, ref, decoded)
	}
	if err != nil {
		finding := diag.Errorf(diag.Origin{}, "revision %d of %s cannot be read %s: %v",
			ref.Revision, ref.Name, s.where(ref.Namespace), err)
		return nil, corruptError{finding.Fix("look at %s/%s", s.resource, object)}
	}
	release.learnSecrets(s.secrets)
	return release, nil
}

// Helm's drivers make their requests without a context, and report a failed request like bad data.
// These two clients add the first, and tell the second apart.
type (
	secrets struct {
		core.SecretInterface
		ctx context.Context
		err *error
	}
	configMaps struct {
		core.ConfigMapInterface
		ctx context.Context
		err *error
	}
)

func (c secrets) Get(_ context.Context, name string, options metav1.GetOptions) (object *corev1.Secret, _ error) {
	object, *c.err = c.SecretInterface.Get(c.ctx, name, options)
	return object, *c.err
}

func (c configMaps) Get(_ context.Context, name string, options metav1.GetOptions) (object *corev1.ConfigMap, _ error) {
	object, *c.err = c.ConfigMapInterface.Get(c.ctx, name, options)
	return object, *c.err
}
