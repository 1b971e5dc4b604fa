package engine

import (
	"bytes"
	"path/filepath"
	"sync"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Ahead holds values files that are being read for their positions while Helm loads the chart. It may be nil.
type Ahead map[diag.Origin]func() reading

type reading struct {
	data     []byte
	placed   *values.Node
	findings diag.List
}

// ReadAhead starts on a chart folder and the folders in its charts/. For any other reference it finds nothing.
func ReadAhead(e Engine, folder string) Ahead {
	ahead := Ahead{}
	below, _ := filepath.Glob(filepath.Join(folder, "charts", "*", "values.yaml")) // what is missed here is read later
	for _, path := range append(below, filepath.Join(folder, "values.yaml")) {
		origin := diag.Origin{Kind: diag.Chart, Source: filepath.ToSlash(path)}
		ahead[origin] = sync.OnceValue(func() reading {
			file, err := new(source.Set).Read(path)
			if err != nil {
				return reading{}
			}
			return readDefaults(e, source.Span{Data: file.Data, Origin: origin})
		})
		go ahead[origin]()
	}
	return ahead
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
