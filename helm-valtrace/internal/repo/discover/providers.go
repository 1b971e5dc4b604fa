package discover

import (
	"kustz-valtrace/helm-valtrace/internal/repo/argocd"
	"kustz-valtrace/helm-valtrace/internal/repo/bare"
	"kustz-valtrace/helm-valtrace/internal/repo/flux"
	"kustz-valtrace/helm-valtrace/internal/repo/helmcharts"
	"kustz-valtrace/helm-valtrace/internal/repo/helmfile"
	"kustz-valtrace/helm-valtrace/internal/repo/kustz"
	"kustz-valtrace/helm-valtrace/internal/repo/plain"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
)

// Providers lists every kind of input. A new one needs a line here, and nothing else outside its package.
func Providers() []provider.Provider {
	return []provider.Provider{
		argocd.Provider(),
		flux.Provider(),
		helmfile.Provider(),
		helmcharts.Provider(),
		plain.Provider(),
		bare.Provider(),
		kustz.Provider(),
	}
}
