package release

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
)

// where ends every message about the cluster: the wrong context is the likeliest cause.
func (s *Store) where(namespace string) string {
	if namespace == "" {
		return fmt.Sprintf("in all namespaces (context %s)", s.Context)
	}
	return fmt.Sprintf("in namespace %s (context %s)", namespace, s.Context)
}

func (s *Store) fault(ctx context.Context, namespace string, err error) error {
	where := s.where(namespace)
	switch {
	case ctx.Err() != nil:
		return diag.Errorf(diag.Origin{}, "interrupted while reading releases %s", where)
	case apierrors.IsForbidden(err):
		return diag.Errorf(diag.Origin{}, "no permission to read releases %s: %v", where, err).
			Fix("Helm keeps releases in %s; you need to list and get them there", s.resource)
	case apierrors.IsUnauthorized(err):
		return diag.Errorf(diag.Origin{}, "the cluster does not accept your credentials %s", where).
			Fix("log in again, or check --kube-context")
	}
	return diag.Errorf(diag.Origin{}, "cannot reach the cluster to read releases %s: %v", where, err).
		Fix("check the connection, --kube-context and --kubeconfig")
}

func (s *Store) unknownRelease(ctx context.Context, name string) error {
	names, _ := s.Names(ctx) // only for the hint
	return missingError{diag.Errorf(diag.Origin{}, "there is no release %s %s", name, s.where(s.Namespace)).
		Fix("check -n and HELM_DRIVER; helm list -A shows every release").Suggest(name, names)}
}

// missingError is a release of which no revision is stored.
type missingError struct{ *diag.Finding }

func (e missingError) Unwrap() error { return e.Finding }

// IsMissing reports whether an error of History says that the release does not exist.
func IsMissing(err error) bool {
	_, missing := errors.AsType[missingError](err)
	return missing
}

func (h *History) unknownRevision(revision int) error {
	first, last := h.Refs[0], h.Last()
	where := h.store.where(first.Namespace)
	finding := diag.Errorf(diag.Origin{}, "release %s has no revision %d %s", first.Name, revision, where)
	if len(h.Refs) <= 10 {
		stored := lists.Map(h.Refs, func(ref Ref) int { return ref.Revision })
		return finding.Fix("the stored revisions are %v", stored)
	}
	return finding.Fix("the stored revisions run from %d to %d", first.Revision, last.Revision)
}
