package session

import (
	"cmp"
	"context"

	"kustz-valtrace/shared/workspace"
)

// Edited returns a session for a view that differs from this one's by unsaved text outside any chart.
// It shares what is slow to work out: the charts, their schemas, and the APIs that the Apps of this one install.
func (s *Session) Edited(ctx context.Context, w *workspace.Workspace) *Session {
	edited := s.In(w)
	edited.Charts, edited.saved = cmp.Or(s.Charts, s), s
	edited.setUp.Do(func() { edited.schemas = s.Schemas() })
	edited.launcher.Get("", func() string { return s.launcher.Get("", func() string { return s.Helm.Version(ctx) }) })
	return edited
}
