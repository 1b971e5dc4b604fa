package lint

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/values"
)

// Names lists the keys that unknown-key takes for known in the map at a route. references.Item steps into a list.
func (c *Cache) Names(ctx context.Context, t *provenance.Trace, schemas *schema.Set, route values.Path) []string {
	return newVocabulary(t, c.reads.Scan(ctx, t), schemas, c).known(route).names
}

// Reads is the part of the cache that a probe can share.
func (c *Cache) Reads() *references.Cache { return &c.reads }

// Defaults returns what the charts have at a route, the outermost chart first.
func Defaults(t *provenance.Trace, route values.Path) []*values.Node {
	return (&vocabulary{trace: t}).defaults(route)
}
