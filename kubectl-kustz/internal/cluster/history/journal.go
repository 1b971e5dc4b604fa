package history

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

// fieldManager is not that of the app's objects, whose apply of the inventory would take the annotation away.
const fieldManager = "kustz-history"

// ErrOvertaken says that another run has the lock, or has written the index since this one read it.
var ErrOvertaken = errors.New("another run has overtaken this one")

// Journal is one run's access to the history of one installation.
type Journal struct {
	client          *client.Client
	namespace, name string

	// mu guards the rest against the renewal of the lock.
	mu sync.Mutex
	// inventory is as it was last read or written. It is nil while there is none.
	inventory manifest.Object
	// abandoned is the text of an index whose lock has no living holder.
	abandoned string
	held      *holding
}

// Open sends no request. name is the inventory's.
func Open(c *client.Client, namespace, name string) *Journal {
	return &Journal{client: c, namespace: namespace, name: name}
}

func coreKind(resource string) *client.Kind {
	return &client.Kind{Resource: corev1.SchemeGroupVersion.WithResource(resource), Namespaced: true}
}

// See sets the state on which the run's decisions rest. A write succeeds only while the index is still that one.
func (j *Journal) See(inventory manifest.Object) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.inventory = inventory
}

// Index returns the index as the run knows it.
func (j *Journal) Index() (Index, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return IndexOf(j.inventory)
}

func (j *Journal) read(ctx context.Context) (manifest.Object, error) {
	return j.client.Get(ctx, coreKind("configmaps"), j.namespace, j.name)
}

// write edits the index. Its caller holds mu.
func (j *Journal) write(ctx context.Context, edit func(*Index)) error {
	index, err := IndexOf(j.inventory)
	if err != nil {
		return err
	}
	edit(&index)
	index.Version, index.Serial = version, index.Serial+1
	text, _ := json.Marshal(index) // strings and numbers
	return client.RetryOnConflict(func() error {
		if j.inventory != nil {
			if err = j.patch(ctx, string(text)); !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
				return err
			}
		}
		current, err := j.read(ctx)
		known := []string{indexText(j.inventory), string(text)} // the second, if an answer was lost
		switch {
		case err != nil:
			return err
		case current == nil || !slices.Contains(known, indexText(current)):
			return ErrOvertaken
		}
		if j.inventory = current; indexText(current) == string(text) {
			return nil
		}
		return j.patch(ctx, string(text)) // only the rest of the inventory has changed
	})
}

func (j *Journal) patch(ctx context.Context, text string) error {
	body, _ := json.Marshal(map[string]metav1.ObjectMeta{"metadata": { // strings only
		ResourceVersion: j.inventory.Text("metadata", "resourceVersion"),
		Annotations:     map[string]string{annotation: text},
	}})
	written, err := client.Retried(ctx, func() (manifest.Object, error) {
		return client.Plain(j.client.In(coreKind("configmaps"), j.namespace).
			Patch(ctx, j.name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: fieldManager}))
	})
	if err == nil {
		j.inventory = written
	}
	return err
}
