package cluster

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

// Stale is an object that the app applied earlier and has no more.
type Stale struct {
	ID manifest.ID
	// Live is nil for an object that cannot be read.
	Live manifest.Object
	// Keep says why it is not to be pruned, or is "".
	Keep string

	entry entry
	kind  *client.Kind
	// released marks an object that leaves the inventory: it is gone, or another inventory has it now.
	released bool
	// discarded marks an object that the user has named for deletion.
	discarded bool
}

func (s *Stale) uid() string { return uidOf(s.Live) }

// isToBePruned reports whether pruning would delete an object.
func (p *Plan) isToBePruned(id manifest.ID) bool {
	return slices.ContainsFunc(p.Stale, func(s *Stale) bool { return s.ID == id && s.Keep == "" })
}

// findStale goes by the inventory, and forgets only what is known to be gone.
func (p *Plan) findStale(ctx context.Context) error {
	for _, e := range p.recorded {
		if p.step(e.id()) == nil {
			p.Stale = append(p.Stale, &Stale{ID: e.id(), entry: e})
		}
	}
	err := parallel(ctx, p.Stale, func(s *Stale) error { return p.inspect(ctx, s) })
	p.Stale = slices.DeleteFunc(p.Stale, func(s *Stale) bool { return s.Live == nil && s.Keep == "" })
	return err
}

// inspect reads a stale object, and keeps it for any reason that lies in the object itself.
func (p *Plan) inspect(ctx context.Context, s *Stale) (err error) {
	s.kind, s.Live, err = p.client.getRecorded(ctx, s.entry)
	switch {
	case errors.Is(err, errUnserved):
		s.Keep = err.Error()
	case err != nil && client.StatusOf(err).Code == 0:
		return p.client.explain(err, "read "+s.ID.String())
	case err != nil:
		s.Keep = whyNot("find out whether it exists", err)
	case s.Live == nil:
	case signatureOf(s.Live) == "":
		s.Keep = "it has no " + ownerAnnotation + " annotation, so someone else may have made it"
	case !p.signed(s.Live):
		s.Keep = "it is now part of " + signatureOf(s.Live)
		s.released = true
	case isEnding(s.Live):
		s.Keep = "it is already being deleted"
	default:
		p.keepPrecious(s)
	}
	return nil
}

var errUnserved = errors.New("the cluster does not serve its kind now, so it may still exist")

// getRecorded returns nil for an object that is gone, or whose kind is.
func (c *Client) getRecorded(ctx context.Context, e entry) (*client.Kind, manifest.Object, error) {
	k, err := c.LookUp(ctx, e.APIVersion, e.Kind)
	if k == nil && err == nil {
		k, err = c.LookUpAnyVersion(ctx, e.id())
	}
	if err != nil {
		return nil, nil, err
	}
	if k == nil {
		defined, err := c.isDefined(ctx, e.id())
		if defined {
			err = errUnserved
		}
		return nil, nil, err
	}
	live, err := c.Read(ctx, k, e.Namespace, e.Name)
	// Discovery lags. This 404 is about the path, and says nothing of the object.
	if apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) {
		return k, nil, errUnserved
	}
	return k, live, client.IgnoreNotFound(err)
}

// isGenerated reports whether a generator makes an object. Without the app's files, the hash in its name must tell.
func (p *Plan) isGenerated(id manifest.ID) bool {
	if p.project == nil {
		return id.Stem() != id.Name
	}
	return p.project.Inputs.Generator(id.Kind, id.Stem()) != nil
}

// findPrevious looks for the step's object under another hash: the one that the app's live objects use,
// or else the last one in the inventory.
func (p *Plan) findPrevious(ctx context.Context, s *Step) (err error) {
	stem := s.ID.Stem()
	if !p.isGenerated(s.ID) {
		return nil
	}
	name := ""
	for _, old := range p.Stale {
		if s.Live == nil && old.Live != nil && old.ID.Kind == s.ID.Kind && old.ID.Stem() == stem {
			name = old.ID.Name
		}
	}
	for _, user := range p.Steps {
		for _, used := range ConfigUsedBy(user.Live) {
			if used.Kind == s.ID.Kind && used.Name != s.ID.Name && used.Stem() == stem {
				name = used.Name
			}
		}
	}
	if name != "" {
		s.Previous, err = p.client.Get(ctx, s.kind, s.ID.Namespace, name)
	}
	return p.client.explain(err, "read "+s.ID.Kind+"/"+name)
}
