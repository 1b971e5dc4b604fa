package engine

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Ahead holds values files that are being read for their positions while Helm loads the chart. It may be nil.
type Ahead map[diag.Origin]func() reading

type reading struct {
	data     []byte
	placed   *values.Node
	findings diag.List
}

// ReadAhead prepares to read a chart's folder, and the folders in its charts/.
// For any other reference it finds nothing.
func ReadAhead(e Engine, w *workspace.Workspace, dir string) Ahead {
	ahead := Ahead{}
	for _, file := range append(w.Glob(dir, "charts/*/values.yaml"), filepath.Join(dir, "values.yaml")) {
		origin := diag.Origin{Kind: diag.Chart, Source: filepath.ToSlash(file)}
		ahead[origin] = sync.OnceValue(func() reading {
			read, err := w.ReadRaw(file)
			if err != nil {
				return reading{}
			}
			return readDefaults(e, source.Span{Data: read.Data, Origin: origin})
		})
	}
	return ahead
}

// Read does the reading. Call it beside the loading of the chart.
func (a Ahead) Read(ctx context.Context) {
	// What a cancelled context leaves out is read when it is needed.
	_ = workers.Each(ctx, slices.Collect(maps.Values(a)), func(_ int, read func() reading) { read() })
}

func readDefaults(e Engine, file source.Span) reading {
	placed, findings, _ := positions(e, file) // Helm reads it too, so at worst there are no line numbers
	return reading{file.Data, placed, findings}
}

// Defaults returns a chart's values with their positions, and the keys that are given twice.
func (a Ahead) Defaults(e Engine, chart *Chart) (*values.Node, diag.List) {
	file := source.Span{Data: chart.File("values.yaml"), Origin: chart.Origin("values.yaml")}
	var read reading
	if early := a[file.Origin]; early != nil && file.Data != nil {
		read = early()
	}
	if !bytes.Equal(read.data, file.Data) {
		read = readDefaults(e, file)
	}
	return values.Bind(chart.Values, read.placed, file.Origin), read.findings
}
