// Package lint finds what Helm accepts without a word and the user did not mean. rules.go lists the rules.
package lint

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Input is what the rules look at.
type Input struct {
	Chart *provenance.Chart
	User  *layer.Stack
	// Workspace holds the sources of the chart's dependencies. If it is nil, they are read from disk.
	Workspace *workspace.Workspace
	// Trace is nil if Helm would not get as far as the values.
	Trace   *provenance.Trace
	Schemas *schema.Set
	// Cache may be nil.
	Cache *Cache
	// Verdicts say what each of the user's keys decides, if the chart was rendered.
	Verdicts []probe.Verdict
	// Render is what the templates see. If it is nil, the rules that need a render are left out.
	Render *engine.RenderOptions
	// IsOld, if set, knows the keys that no render need be spent on, because a review would not report them.
	IsOld func(values.Path) bool
	// Note records what the rules could not check. It may be nil.
	Note func(notes ...string)
	// Deploys, if set, is given the objects of a render that is whole.
	Deploys func(objects []*values.Node)
	// Reread reads the user's layers as another Helm would. It is nil where only one major is in use.
	Reread func(engine.Engine) (*layer.Stack, error)
	// Show spells a value for a message, masked.
	Show func(values.Path, any) string
	// DenySources are globs of files that no winning value may come from.
	DenySources []string
	// Deployed says that a GitOps tool fetches the chart and its dependencies, and SkipSchema that it checks no schema.
	Deployed, SkipSchema bool
	// Templated says that the tool runs helm template, so that the chart sees no cluster.
	Templated bool
	// After is what the tool does with the rendered objects, and Secrets learns those of its patches. It may be nil.
	After   target.After
	Secrets *secret.Collector
}

// Cache holds what the rules read from a chart's files, for all the apps that share the chart.
// The zero value is ready.
type Cache struct {
	reads    references.Cache
	outlines workers.Memo[*engine.Chart, *outline]
	crds     workers.Memo[*engine.File, []crdDocument]
	outputs  sync.Map
	blocks   blocks.Cache
	shapes   strict.Shapes
}

// linter is one run of one check.
type linter struct {
	Input
	ctx   context.Context
	reads *references.Index
	words *vocabulary
	// rendered is nil if there is no render.
	rendered *rendering
	findings diag.List
}

// Run applies the rules. Its error is that of a cancelled context.
func Run(ctx context.Context, in Input) (diag.List, error) {
	in.Cache = cmp.Or(in.Cache, &Cache{})
	var index *references.Index
	var output *rendering
	if in.Trace != nil {
		scan := func() { index = in.Cache.reads.Scan(ctx, in.Trace) }
		if cancelled := workers.All(ctx, func() { output = render(ctx, in) }, scan); cancelled != nil {
			return nil, cancelled
		}
	}
	all := checks()
	found := make([]diag.List, len(all))
	err := workers.Each(ctx, all, func(i int, c check) {
		if in.Trace != nil || c.beforeValues {
			l := &linter{Input: in, ctx: ctx, reads: index, rendered: output}
			l.words = newVocabulary(in.Trace, index, in.Schemas, in.Cache)
			c.run(l)
			found[i] = l.findings
		}
	})
	findings := withoutRepeats(slices.Concat(found...), in.User.Splits)
	referToSOPS(findings, in.User)
	return findings, err
}

func (l *linter) report(
	severity diag.Severity, rule string, key values.Path, at diag.Origin, format string, args ...any,
) *diag.Finding {
	at.Via = ""
	finding := diag.Errorf(at, format, args...).Under(rule, key.String())
	finding.Severity = severity
	l.findings.Add(finding)
	return finding
}

// warnIf is for a finding that is true either way, and a likely mistake only if the condition holds.
func warnIf(likely bool) diag.Severity {
	if likely {
		return diag.Warning
	}
	return diag.Info
}
