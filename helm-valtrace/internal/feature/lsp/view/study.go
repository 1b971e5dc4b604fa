package view

import (
	"context"
	"slices"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// study is one app, computed as far as it goes. Nothing in it is masked.
type study struct {
	job *session.Job
	// user is nil for an app that has no chart, and trace also for one whose chart is not at hand.
	user     *layer.Stack
	trace    *provenance.Trace
	analysis func() *probe.Analysis
	objects  []*values.Node
	// isPart says that the build has failed, or that a layer is broken.
	isPart bool
	// lacksChart says that the chart, or one of its dependencies, is not at hand.
	lacksChart bool
}

func (v *View) traced(job *session.Job, t *provenance.Trace) *study {
	reads := v.survey().rules.Reads()
	analysis := sync.OnceValue(func() *probe.Analysis {
		a := probe.New(t, job.RenderOptions())
		a.Reads = reads
		return a
	})
	return &study{job: job, user: t.User, trace: t, analysis: analysis}
}

// redact is the way out of a study.
func redact[T any](s *study, part T) T { return secret.Redact(s.job.Secrets.Freeze(), part).Report() }

// maxStudies bounds the memory for a file that hundreds of apps share.
const maxStudies = 8

// studies holds the ones that were made last.
type studies struct {
	mu   sync.Mutex
	kept []*study
}

func (all *studies) find(app target.Target) *study {
	all.mu.Lock()
	defer all.mu.Unlock()
	return lists.Find(all.kept, func(s *study) bool { return s.job.Target.ID == app.ID })
}

func (all *studies) keep(s *study) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.kept = append(all.kept, s); len(all.kept) > maxStudies {
		all.kept = slices.Delete(all.kept, 0, 1)
	}
}

// studyOf returns nil if the view has ended, or the job has failed with a fault.
func (v *View) studyOf(app target.Target) *study {
	if known := v.studies.find(app); known != nil {
		return known
	}
	session.Ask(v.ctx, v.survey().session, app, func(ctx context.Context, job *session.Job) (struct{}, error) {
		if s := v.compute(ctx, job); ctx.Err() == nil {
			v.studies.keep(s)
		}
		return struct{}{}, nil
	})
	return v.studies.find(app)
}

// compute leaves the errors to lint, which reports them.
func (v *View) compute(ctx context.Context, job *session.Job) *study {
	if !job.Target.IsRelease() {
		built := job.Build(ctx)
		objects := lists.Map(built.Objects, func(object kustomize.Object) *values.Node { return object.Node })
		return &study{job: job, objects: objects, isPart: built.Err != nil}
	}
	chart, user, err := job.Open(ctx)
	isPart := slices.ContainsFunc(diag.From(err), func(f *diag.Finding) bool { return f.Rule != session.RuleNoChart })
	lacksChart := chart == nil || len(chart.Missing()) > 0
	if !lacksChart {
		if t, err := provenance.Run(ctx, chart, user); err == nil {
			s := v.traced(job, t)
			s.isPart = isPart
			return s
		}
	}
	if user != nil {
		job.Secrets.Suspect(user.Values) // only the templates could tell which go into a Secret
	}
	return &study{job: job, user: user, isPart: isPart, lacksChart: lacksChart}
}

// winner returns the value that holds at a key, or that has taken the place of a map above it. It may be nil.
func (s *study) winner(key values.Path) *values.Node {
	for depth := len(key); depth > 0; depth-- {
		node := s.user.Root.Find(key[:depth]...)
		if s.trace != nil {
			if seen := s.trace.Find(key[:depth]); seen != nil && seen.Origin.Source != "" {
				node = seen
			}
		}
		if node != nil && (depth == len(key) || node.Kind != values.Map) {
			return node
		}
	}
	return nil
}
