// Package engine puts Helm 3 and Helm 4 behind one interface. Every value that valtrace shows is computed here:
// by Helm's own code, or by a model of it for a release whose merge differs from that of the linked one.
package engine

import (
	"encoding/json"
	"io"

	"kustz-valtrace/shared/source"
)

// Engine is one release of Helm. It holds only what differs between them, and no method changes its input.
type Engine interface {
	// Major is 3 or 4.
	Major() int
	// Version is such as v3.19.4.
	Version() string
	// Module is the path of the SDK.
	Module() string
	// Parse reads a values file.
	Parse(data []byte) (map[string]any, error)
	// Compute processes a chart's dependencies, and lays the user's values over its defaults.
	Compute(chart *Chart, user map[string]any) (*Result, error)
	// Coalesce is Compute without the dependencies' aliases, conditions and imports, as in helm get values --all.
	Coalesce(chart *Chart, user map[string]any) (map[string]any, error)
	// Reuse lays new values over those of a release, as the reuse flags of helm upgrade do.
	Reuse(newer, older map[string]any) map[string]any
	// Template returns what helm template prints, in its order. It leaves out the schema check.
	Template(chart *Chart, user map[string]any, options RenderOptions) ([]Manifest, error)

	traits() dialect
	// load makes a chart of a folder's files. With an error it returns what was read so far, or nil.
	load(files []*File) (*Chart, error)
	// unpack is load for an archive.
	unpack(archive io.Reader) (*Chart, error)
	// documents cuts a values file into the parts that are read. Only the first document of each part counts.
	documents(file source.Span) []source.Span
}

// Result is what templates are given.
type Result struct {
	Values map[string]any
	// Mounts are the subcharts that are switched on.
	Mounts []Mount

	// metadata is the root chart's, after Helm has dropped the dependencies that are off.
	metadata *Metadata
}

// Mount is a subchart under the name that its parent knows it by.
type Mount struct {
	Name   string
	Chart  *Chart
	Mounts []Mount

	metadata *Metadata
	// parentPath starts the names of its templates. Where two aliases share one, Helm 3 renders only the last.
	parentPath string
}

// convert copies a struct into its twin in the other SDK. Both come from the same YAML, so it cannot fail.
func convert[To, From any](from *From) *To {
	var to *To
	if data, err := json.Marshal(from); err == nil {
		_ = json.Unmarshal(data, &to)
	}
	return to
}
