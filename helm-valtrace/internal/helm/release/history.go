package release

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workers"
)

// History is the stored revisions of one release, which it reads when they are asked for.
type History struct {
	// Refs are in order, and never empty.
	Refs []Ref

	store *Store
	read  map[int]*Release
}

// History finds a release.
func (s *Store) History(ctx context.Context, name string) (*History, error) {
	if len(validation.IsValidLabelValue(name)) > 0 || name == "" {
		return nil, diag.Errorf(diag.Origin{}, "%s is not a release's name", name).
			Fix("the release comes first; helm list shows them")
	}
	refs, err := s.list(ctx, s.Namespace, labels.Set{"owner": "helm", "name": name})
	if err != nil {
		return nil, err
	}
	if len(refs) == 0 {
		return nil, s.unknownRelease(ctx, name)
	}
	return &History{Refs: refs, store: s, read: map[int]*Release{}}, nil
}

// Last is the latest revision.
func (h *History) Last() Ref { return h.Refs[len(h.Refs)-1] }

func (h *History) index(revision int) int {
	return slices.IndexFunc(h.Refs, func(ref Ref) bool { return ref.Revision == revision })
}

// Get reads a revision, or the latest for 0.
func (h *History) Get(ctx context.Context, revision int) (*Release, error) {
	if revision == 0 {
		revision = h.Last().Revision
	}
	if h.index(revision) < 0 {
		return nil, h.unknownRevision(revision)
	}
	release, err := h.load(ctx, revision)
	if err != nil {
		return nil, err
	}
	return release, h.settleRollback(ctx, release)
}

func (h *History) load(ctx context.Context, revision int) (*Release, error) {
	if h.read[revision] == nil {
		release, err := h.store.Get(ctx, h.Refs[h.index(revision)])
		if err != nil {
			return nil, err
		}
		h.read[revision] = release
	}
	return h.read[revision], nil
}

// readAll reads every revision in parallel. A corrupt one is nil, and has an error in the second list.
// Any other fault stops the work.
func (h *History) readAll(ctx context.Context) ([]*Release, []error, error) {
	releases, faults := make([]*Release, len(h.Refs)), make([]error, len(h.Refs))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cancelled := workers.Each(ctx, h.Refs, func(i int, ref Ref) {
		releases[i], faults[i] = h.store.Get(ctx, ref)
		if faults[i] != nil && !IsCorrupt(faults[i]) {
			stop(faults[i])
		}
	})
	if cancelled != nil {
		return nil, nil, context.Cause(ctx)
	}
	return releases, faults, nil
}

func (r Ref) pending() bool { return strings.HasPrefix(r.Status, "pending-") }

// tookEffect reports whether the revision was ever the deployed one.
func (r Ref) tookEffect() bool { return r.Status != "failed" && !r.pending() }

// baseOf returns the revision that an upgrade to this one started from, or 0 if it is not stored:
// the last that took effect, or else the one before.
func (h *History) baseOf(revision int) int {
	earlier := h.Refs[:h.index(revision)]
	for _, ref := range slices.Backward(earlier) {
		if ref.tookEffect() {
			return ref.Revision
		}
	}
	if len(earlier) == 0 {
		return 0
	}
	return earlier[len(earlier)-1].Revision
}

// IsUninstalled reports whether only the history of the release was kept.
func (h *History) IsUninstalled() bool { return h.Last().Status == "uninstalled" }

// UpgradeBase returns the revision that helm upgrade would start from.
func (h *History) UpgradeBase(ctx context.Context) (*Release, error) {
	const refusal = "Helm would refuse this upgrade: "
	last := h.Last()
	where := h.store.where(h.store.Namespace)
	if last.pending() {
		return nil, diag.Errorf(diag.Origin{}, refusal+"revision %d of %s is %s %s",
			last.Revision, last.Name, last.Status, where).
			Fix("wait for that operation; if it is stuck, helm rollback ends it")
	}
	for _, ref := range slices.Backward(h.Refs) {
		if ref.Status == "deployed" {
			return h.Get(ctx, ref.Revision)
		}
	}
	if last.Status != "failed" && last.Status != "superseded" {
		return nil, diag.Errorf(diag.Origin{}, refusal+"%s is %s %s", last.Name, last.Status, where).
			Fix("add --install, or roll it back")
	}
	return h.Get(ctx, last.Revision)
}

// Names lists the releases in the store's namespace.
func (s *Store) Names(ctx context.Context) (names []string, err error) {
	refs, err := s.Latest(ctx, s.Namespace)
	return lists.Map(refs, func(ref Ref) string { return ref.Name }), err
}
