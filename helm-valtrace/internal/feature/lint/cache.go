package lint

import (
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/workers"
)

// Cache holds what the rules read from a chart's files, for all the apps that share the chart.
// The zero value is ready.
type Cache struct {
	reads    references.Cache
	outlines workers.Memo[*engine.Chart, *outline]
	crds     workers.Memo[*engine.File, []crdDocument]
}
