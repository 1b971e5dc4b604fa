package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Drift is how the live objects differ from the manifests of a release.
type Drift struct {
	// Objects is the number of those that were looked at.
	Objects int      `json:"objects"`
	Changes []Change `json:"changes"`
	Unread  []Unread `json:"unread"`

	pairs []pair
}

// Unread is an object that could not be read.
type Unread struct {
	Object string `json:"object" secret:"none"`
	Reason string `json:"reason"`
}

// Change is a field that was changed outside Helm or, without a Field, an object that was deleted.
type Change struct {
	Object    string            `json:"object" secret:"none"`
	Namespace string            `json:"namespace" secret:"none"`
	Field     string            `json:"field" secret:"none"`
	Change    values.ChangeKind `json:"change"`
	// Deployed, Live and Display are filled when the change is redacted.
	Deployed any                `json:"deployed" secret:"none"`
	Live     any                `json:"live" secret:"none"`
	Display  objectdiff.Display `json:"-"`
	// Manager is the client that has set the field, and Time is when it last changed the object.
	Manager string    `json:"manager"`
	Time    time.Time `json:"time,omitzero"`
	// ByHand is false for a controller, and for a manager that the user has told us to ignore.
	ByHand bool `json:"byHand"`
	// Upgrade is set by Predict.
	Upgrade Fate `json:"upgrade,omitempty"`

	difference difference
	pair       int
}

// Prepare takes the values from masked copies of the whole object.
func (c *Change) Prepare(r *secret.Redactor) {
	if shown := c.difference.shown; c.Field != "" {
		shown.Prepare(r)
		c.Deployed, c.Live, c.Display = shown.Fields[0].From, shown.Fields[0].To, shown.Fields[0].Display
	}
}

// pair is an object as Helm deployed it and as it is now. actual is nil if it is gone.
type pair struct {
	deployed, actual manifest.Object
	err              error
}

// Search says which objects to read.
type Search struct {
	// Objects come from Deployable. Namespace is the release's.
	Objects   []manifest.Object
	Namespace string
	// Ignored are globs for managers whose changes are expected.
	Ignored []string
	// Secrets learns the live objects.
	Secrets *secret.Collector
}

// Drift reads the objects. Its error is the context's.
func (c *Cluster) Drift(ctx context.Context, s Search) (*Drift, error) {
	objects := s.Objects
	pairs := make([]pair, len(objects))
	err := workers.Each(workers.WithLimit(ctx, workers.NetworkLimit()), objects, func(i int, object manifest.Object) {
		id := object.ID()
		actual, err := c.get(ctx, object.GroupVersionKind(), cmp.Or(id.Namespace, s.Namespace), id.Name)
		if apierrors.IsNotFound(err) || errors.Is(err, errNotServed) && c.lacks(id) {
			err = nil
		}
		pairs[i] = pair{deployed: object, actual: actual, err: err}
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return s.compare(pairs), nil
}

// lacks reports whether a kind is gone in every version, as it is when its definition has been deleted.
func (c *Cluster) lacks(id manifest.ID) bool {
	for kind := range c.Kinds {
		if kind.Kind == id.Kind {
			return false
		}
	}
	isItsGroup := func(version string) bool { return strings.HasPrefix(version, id.Group+"/") }
	return !slices.ContainsFunc(c.APIVersions, isItsGroup)
}

func (s Search) compare(pairs []pair) *Drift {
	d := &Drift{Changes: []Change{}, Unread: []Unread{}, pairs: pairs}
	for i, p := range pairs {
		id := p.deployed.ID()
		change := Change{Object: id.String(), Namespace: cmp.Or(p.actual.ID().Namespace, id.Namespace), pair: i}
		switch {
		case p.err != nil:
			d.Unread = append(d.Unread, Unread{Object: id.String(), Reason: p.err.Error()})
			continue
		case p.actual == nil && !expires(p.deployed):
			change.Change, change.ByHand = values.Removed, true
			d.Changes = append(d.Changes, change)
		case p.actual != nil:
			d.Changes = append(d.Changes, s.changes(change, p)...)
		}
		d.Objects++
	}
	return d
}

// expires reports whether Kubernetes deletes an object by itself.
func expires(object manifest.Object) bool {
	return object.Text("kind") == "Job" && object.Map("spec")["ttlSecondsAfterFinished"] != nil
}

// changes leaves out what controllers add, because that is their job.
func (s Search) changes(change Change, p pair) []Change {
	var changes []Change
	for _, one := range differences(p.deployed, p.actual) {
		isIgnored := len(s.Ignored) > 0 && one.by.name != "" && values.NewGlob(s.Ignored...).Match(values.Path{one.by.name})
		change.ByHand = !one.by.isController && !isIgnored
		change.Field, change.Change, change.difference = one.Field, one.Change, one
		change.Manager, change.Time = one.by.name, one.by.time
		if change.ByHand || one.isSet {
			changes = append(changes, change)
		}
	}
	s.Secrets.LearnObject(asStored(p.actual, p.actual))
	return changes
}

// ByHand counts the changes that no controller has made.
func (d *Drift) ByHand() int {
	return lists.Count(d.Changes, func(change Change) bool { return change.ByHand })
}
