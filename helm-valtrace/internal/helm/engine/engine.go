// Package engine puts Helm 3 and Helm 4 behind one type. Every value that valtrace shows is computed here:
// by Helm's own code, or by a model of it for a release whose merge differs from that of the linked one.
package engine

import (
	"encoding/json"
	"io"

	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Engine is one release of Helm. No method changes its input.
type Engine struct {
	sdk
	dialect
}

// sdk is the linked code of one major version.
type sdk interface {
	// Major is 3 or 4.
	Major() int
	// Module is the path of the SDK.
	Module() string
	// Parse reads a values file.
	Parse(data []byte) (map[string]any, error)

	// load makes a chart of a folder's files. With an error it returns what was read so far, or nil.
	load(files []*File) (*Chart, error)
	// unpack is load for an archive.
	unpack(archive io.Reader) (*Chart, error)
	// documents cuts a values file into the parts that are read. Only the first document of each part counts.
	documents(file source.Span) []source.Span

	computeValues(chart *Chart, user table) (*Result, error)
	coalesceValues(chart *Chart, user table) (table, error)
	coalesceTables(strong, weak table) table
}

// Compute processes a chart's dependencies, and lays the user's values over its defaults.
func (e Engine) Compute(chart *Chart, user map[string]any) (*Result, error) {
	if e.isLinked {
		return e.computeValues(chart, user)
	}
	return e.compute(chart, user)
}

// Predict is Compute by the model alone, which takes a fraction of the time. It is for experiments, whose values
// nobody is shown.
func (e Engine) Predict(chart *Chart, user map[string]any) (*Result, error) {
	return e.compute(chart, user)
}

// Coalesce is Compute without the dependencies' aliases, conditions and imports, as in helm get values --all.
func (e Engine) Coalesce(chart *Chart, user map[string]any) (map[string]any, error) {
	if e.isLinked {
		return e.coalesceValues(chart, user)
	}
	return e.coalesce(helm4{}.build(chart, map[*File]*Chart{}), user, applyNulls)
}

// Reuse lays new values over those of a release, as the reuse flags of helm upgrade do.
func (e Engine) Reuse(newer, older map[string]any) map[string]any {
	newer, older = values.Clone(newer), values.Clone(older)
	if e.isLinked {
		return e.coalesceTables(newer, older)
	}
	return e.overlay(newer, older, applyNulls)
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
