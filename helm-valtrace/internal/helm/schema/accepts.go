package schema

import "kustz-valtrace/helm-valtrace/internal/helm/engine"

// Accepts reports whether a chart's schema takes these values. A chart without a usable schema takes any.
func (s *Set) Accepts(chart *engine.Chart, tree any) bool {
	schema, _ := s.of(chart) // Check reports a broken one
	return schema == nil || schema.Validate(tree) == nil
}
