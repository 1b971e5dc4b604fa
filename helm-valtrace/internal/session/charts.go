package session

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// loadedChart is a chart with all that can be worked out once for the targets that share it.
type loadedChart struct {
	*provenance.Chart
	secrets *secret.Collector
	notes   []string
	uses    []chartUse
}

// chart returns the target's chart, which is fetched and parsed once in a run.
func (j *Job) chart(ctx context.Context, e engine.Engine) (*provenance.Chart, error) {
	wanted := j.Target.Chart
	key := fmt.Sprint(e.Version(), wanted.Local, []string{wanted.Reference, wanted.RepoURL, wanted.Version},
		wanted.Tags, wanted.Unreachable, wanted.LeftOut, j.Target.IsCloned())
	owner := cmp.Or(j.Charts, j.Session)
	ctx = context.WithoutCancel(ctx) // the result is kept for jobs that outlive this one
	loaded, err := owner.charts.Get(key, func() (*loadedChart, error) {
		if j.generates && owner.RootCharts != nil {
			return owner.RootCharts.load(ctx, owner, key, e, j.Target)
		}
		return owner.loadChart(ctx, e, j.Target)
	})
	if err != nil {
		return nil, diag.NamedAt(wanted.Origin, err)
	}
	j.Secrets.Include(loaded.secrets)
	j.Note(loaded.notes...)
	j.uses = loaded.uses
	if len(wanted.Defaults) == 0 {
		return loaded.Chart, nil
	}
	return j.withDefaults(loaded.Chart, wanted.Defaults)
}

func (s *Session) loadChart(ctx context.Context, e engine.Engine, t target.Target) (*loadedChart, error) {
	loaded := &loadedChart{secrets: &secret.Collector{Show: s.ShowSecrets}}
	finder := &chartFinder{Session: s, engine: e, leftOut: t.Chart.LeftOut, isCloned: t.IsCloned()}
	find, ahead := finder.declared, engine.Ahead{}
	if !t.IsDeclared() && !t.Chart.Local {
		find, ahead = finder.typed, engine.ReadAhead(e, s.Workspace.Unconfined(), t.Chart.Reference)
	}
	var chart *engine.Chart
	var err error
	if cancelled := workers.All(ctx, func() { chart, err = find(t.Chart) }, func() { ahead.Read(ctx) }); cancelled != nil {
		return nil, cancelled
	}
	if err != nil {
		return nil, err
	}
	loaded.notes, loaded.uses = finder.notes, finder.uses
	place := func() { loaded.Chart, err = provenance.Place(ctx, e, chart, ahead) }
	if cancelled := workers.All(ctx, place, func() { learnChart(loaded.secrets, chart) }); cancelled != nil {
		return nil, cancelled
	}
	return loaded, err
}

func learnChart(secrets *secret.Collector, chart *engine.Chart) {
	for _, part := range chart.All() {
		secrets.Publish(part.Metadata.Name)
		secrets.PublishDefaults(part.Values)
		for _, template := range part.Templates {
			secrets.PublishFile(template.Data)
		}
		secrets.Learn(nil, part.Values)
	}
}

// withDefaults puts the merged files in the place of the chart's values.yaml, as Flux does with valuesFiles.
func (j *Job) withDefaults(chart *provenance.Chart, files []target.Layer) (*provenance.Chart, error) {
	stack, err := j.Reader(chart.Engine, chart).Read(chart.Engine, files)
	if err != nil {
		return nil, err
	}
	j.Note(stack.Unread...)
	if len(stack.Layers) == 0 {
		return chart, nil
	}
	chart = chart.WithDefaults(values.WithOrigins(stack.Root, func(at diag.Origin) diag.Origin {
		at.Kind = diag.Chart
		return at
	}))
	merged, err := yaml.Marshal(chart.Values)
	chart.Raw = append([]*engine.File{{Name: "values.yaml", Data: merged}}, chart.Raw...)
	return chart, err
}

// baseName is a chart's own name, as a copy of it would be called.
func baseName(reference string) string {
	name, _, _ := strings.Cut(path.Base(reference), "@")
	name, _, _ = strings.Cut(name, ":")
	return strings.TrimSuffix(name, ".tgz")
}
