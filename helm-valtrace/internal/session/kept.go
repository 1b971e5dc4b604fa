package session

import (
	"context"
	"crypto/sha256"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/workspace"
)

// RootCharts keeps the charts that generate releases from one revision to the next, as long as their files stay the
// same. The zero value is ready.
type RootCharts struct{ last sync.Map }

type keptChart struct {
	*loadedChart
	reads  *workspace.ReadSet
	digest [sha256.Size]byte
}

func (r *RootCharts) load(
	ctx context.Context, s *Session, key string, e engine.Engine, t target.Target,
) (*loadedChart, error) {
	last, _ := r.last.Load(key)
	if kept, isKept := last.(keptChart); isKept && kept.reads.Digest(s.Workspace) == kept.digest {
		return kept.loadedChart, nil
	}
	reads := &workspace.ReadSet{}
	loaded, err := s.In(s.Workspace.Recording(reads)).loadChart(ctx, e, t)
	if err == nil {
		r.last.Store(key, keptChart{loaded, reads, reads.Digest(s.Workspace)})
	}
	return loaded, err
}
