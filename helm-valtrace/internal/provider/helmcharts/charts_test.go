package helmcharts_test

import (
	"testing"

	"kustz-valtrace/helm-valtrace/internal/provider/helmcharts"
	"kustz-valtrace/helm-valtrace/internal/provider/providertest"
)

func TestHelmCharts(t *testing.T) { providertest.Run(t, helmcharts.Provider()) }
