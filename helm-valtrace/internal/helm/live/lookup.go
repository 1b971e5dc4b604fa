package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// View is the cluster as the templates of one upgrade see it. It asks each question once, so all renders agree.
type View struct {
	ctx      context.Context // a template's function is given none
	cluster  *Cluster
	fallback engine.Installed
	secrets  *secret.Collector

	mutex   sync.Mutex
	answers map[query]answer
	notes   []string
}

type query struct{ apiVersion, kind, namespace, name string }

type answer struct {
	object manifest.Object
	err    error
}

// View answers from fallback what cannot be read. secrets learns every object that a template is given.
func (c *Cluster) View(ctx context.Context, fallback engine.Installed, secrets *secret.Collector) *View {
	return &View{ctx: ctx, cluster: c, fallback: fallback, secrets: secrets, answers: map[query]answer{}}
}

// APIVersions are those that the cluster serves.
func (v *View) APIVersions() []string { return v.cluster.APIVersions }

// Lookup is the template function of that name. Each caller gets a copy, because a template may change it.
func (v *View) Lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	q := query{apiVersion, kind, namespace, name}
	found, isKnown := v.answers[q]
	if !isKnown {
		found.object, found.err = v.ask(q)
		v.answers[q] = found
		v.secrets.LearnObject(found.object)
	}
	return runtime.DeepCopyJSON(found.object), found.err
}

func (v *View) ask(q query) (manifest.Object, error) {
	object, err := v.cluster.get(v.ctx, schema.FromAPIVersionAndKind(q.apiVersion, q.kind), q.namespace, q.name)
	switch isUnknown := errors.Is(err, errNotServed); {
	case err == nil:
		return object, nil
	case isUnknown && !slices.Contains(v.cluster.APIVersions, q.apiVersion):
		return nil, err // Helm fails for a whole API that is missing, and finds nothing for a kind
	case isUnknown || apierrors.IsNotFound(err):
		return manifest.Object{}, nil
	}
	const note = "The chart looks up a %s that cannot be read, so the release's own manifests stood in for it: %v."
	v.notes = append(v.notes, fmt.Sprintf(note, q.kind, err))
	return v.fallback.Lookup(q.apiVersion, q.kind, q.namespace, q.name), nil
}

// Notes tell of the questions that the cluster did not answer.
func (v *View) Notes() []string {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return lists.Unique(v.notes)
}
