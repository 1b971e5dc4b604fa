package flux_test

import (
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/flux"
	"kustz-valtrace/helm-valtrace/internal/repo/provider/providertest"
)

func TestRepositories(t *testing.T) { providertest.Run(t, flux.Provider()) }
