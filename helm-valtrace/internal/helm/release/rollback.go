package release

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	"kustz-valtrace/shared/values"
)

// operation is what a revision's own record says about how it was made. Recent Helm 4 stores the target of a rollback
// in a field. Other versions have only the description, which a failure, an uninstall or --description replaces,
// and Helm 3 drops the field when it supersedes such a revision.
type operation int

const (
	installOrUpgrade operation = iota
	recordedRollback
	// describedRollback names its target in words that an upgrade could have too.
	describedRollback
	// untargetedRollback has failed or is still running, and does not name its target.
	untargetedRollback
	unknownOperation
)

var (
	rollbackDescription = regexp.MustCompile(`^Rollback to (\d+)$`)
	rollbackFailure     = regexp.MustCompile(`^Rollback ".*" failed`)
	upgradeDescription  = regexp.MustCompile(
		`^((Install|Upgrade) complete$|(Release|Upgrade) ".*" failed|Preparing upgrade$)`,
	)
)

func operationOf(info *releasev1.Info) (made operation, rollbackTo int) {
	switch match := rollbackDescription.FindStringSubmatch(info.Description); {
	case info.RollbackRevision > 0:
		return recordedRollback, info.RollbackRevision
	case match != nil:
		rollbackTo, _ = strconv.Atoi(match[1]) // too large a number is no revision
		return describedRollback, rollbackTo
	case info.Status == common.StatusPendingRollback || rollbackFailure.MatchString(info.Description):
		return untargetedRollback, 0
	case upgradeDescription.MatchString(info.Description):
		return installOrUpgrade, 0
	}
	return unknownOperation, 0
}

// repeats reports whether r holds what a rollback to the earlier revision would have copied.
func (r *Release) repeats(earlier *Release) bool {
	return r.Manifest == earlier.Manifest && r.Chart.Label() == earlier.Chart.Label() &&
		values.Equal(r.User, earlier.User) && values.Equal(r.Chart.Values, earlier.Chart.Values)
}

// settleRollback checks or finds the target of a rollback by its content, where the record leaves it open.
func (h *History) settleRollback(ctx context.Context, r *Release) (err error) {
	switch {
	case r.made == untargetedRollback:
		r.RollbackTo, err = h.original(ctx, r)
	case r.made == describedRollback && r.RollbackTo >= r.Revision:
		r.made, r.RollbackTo = unknownOperation, 0
	case r.made == describedRollback && h.index(r.RollbackTo) >= 0:
		var target *Release
		if target, err = h.readable(ctx, r.RollbackTo); target != nil && !r.repeats(target) {
			r.made, r.RollbackTo = unknownOperation, 0
		}
	}
	return err
}

// copiedFrom returns the revision that r is a copy of, or 0. A revision that does not say how it was made may be a
// rollback or an upgrade to the same content. It is not called a rollback, but its defaults have the same past.
func (h *History) copiedFrom(ctx context.Context, r *Release) (int, error) {
	if r.made == unknownOperation {
		return h.original(ctx, r)
	}
	if r.RollbackTo >= r.Revision {
		return 0, nil
	}
	return r.RollbackTo, nil
}

// original returns the last earlier revision that r repeats, or 0.
func (h *History) original(ctx context.Context, r *Release) (int, error) {
	for _, ref := range slices.Backward(h.Refs[:h.index(r.Revision)]) {
		earlier, err := h.readable(ctx, ref.Revision)
		if err != nil {
			return 0, err
		}
		if earlier != nil && r.repeats(earlier) {
			return ref.Revision, nil
		}
	}
	return 0, nil
}

// readable returns nil for a revision that is corrupt.
func (h *History) readable(ctx context.Context, revision int) (*Release, error) {
	release, err := h.load(ctx, revision)
	if IsCorrupt(err) {
		return nil, nil
	}
	return release, err
}
