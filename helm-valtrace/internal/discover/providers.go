package discover

import (
	"kustz-valtrace/helm-valtrace/internal/provider"
	"kustz-valtrace/helm-valtrace/internal/provider/argocd"
	"kustz-valtrace/helm-valtrace/internal/provider/flux"
	"kustz-valtrace/helm-valtrace/internal/provider/helmcharts"
	"kustz-valtrace/helm-valtrace/internal/provider/helmfile"
	"kustz-valtrace/helm-valtrace/internal/provider/plain"
)

// Providers lists every kind of input. A new one needs a line here, and nothing else outside its package.
func Providers() []provider.Provider {
	return []provider.Provider{
		argocd.Provider(),
		flux.Provider(),
		helmfile.Provider(),
		helmcharts.Provider(),
		plain.Provider(),
	}
}
