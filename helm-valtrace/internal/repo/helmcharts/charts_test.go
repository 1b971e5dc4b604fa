package helmcharts_test

import (
	"testing"

	"kustz-valtrace/helm-valtrace/internal/repo/helmcharts"
	"kustz-valtrace/helm-valtrace/internal/repo/provider/providertest"
)

func TestHelmCharts(t *testing.T) { providertest.Run(t, helmcharts.Provider()) }
