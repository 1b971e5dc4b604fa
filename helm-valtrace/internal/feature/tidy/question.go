package tidy

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// Question asks which lines of the values files can go.
type Question struct {
	// Targets are the uses of the files, or the apps whose files are to be tidied.
	Targets []target.Target
	// Complete says that the files are used in no other way.
	Complete bool
	// Repository is set for apps, whose files other apps may read too.
	Repository       *repository.Repository
	Write, DropNulls bool
	// WithEdits adds the diff, which JSON leaves out.
	WithEdits bool
	// Finish runs the writing, which an interruption must not cut short.
	Finish func(work func())
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	prepare := q.typedInput
	if q.Repository != nil {
		prepare = q.repositoryInput
	}
	in, err := prepare(ctx, job)
	if err != nil {
		return Report{}, err
	}
	in.Workspace, in.Complete, in.DropNulls = job.Workspace, q.Complete, q.DropNulls
	defer job.Busy("Proving that the values stay the same")()
	result, err := Run(ctx, in)
	if err != nil {
		return Report{}, err
	}
	r := Report{
		Helm: engine.InfoOf(job.Engine(ctx, q.Targets[0])), Removable: result.Removable, Kept: result.Kept,
		Written: []string{}, Notes: append(job.Notes(), result.Notes...), DropNulls: q.DropNulls,
	}
	for _, edit := range result.Edits {
		if q.WithEdits {
			r.Edits = append(r.Edits, output.NewDeletions(edit.File, edit.Gone))
		}
	}
	if q.Write {
		q.Finish(func() { r.Written, err = Write(job.Workspace, result.Edits) })
	}
	return r, err
}

func (q Question) typedInput(ctx context.Context, job *session.Job) (Input, error) {
	chart, _, err := job.Load(ctx)
	if err != nil {
		return Input{}, err
	}
	in := Input{Pinned: func(at diag.Origin, reason Reason) bool { return isIgnored(job, at, reason) }}
	for _, t := range q.Targets {
		in.Uses = append(in.Uses, Use{Chart: chart, Target: t, Render: job.RenderOptions()})
	}
	in.Open = func(edited map[string][]byte) Read {
		if edited == nil {
			return func(use Use) (*layer.Stack, error) { return job.For(use.Target).Read(ctx, use.Chart) }
		}
		w := job.Workspace.With(edited)
		return func(use Use) (*layer.Stack, error) { return reread(job, w, use) }
	}
	return in, nil
}

func isIgnored(job *session.Job, at diag.Origin, reason Reason) bool {
	return lint.Ignored(job.Workspace.Files, at, string(reason))
}

// reread reads a use from edited files, in which there is no new secret to learn.
func reread(job *session.Job, w *workspace.Workspace, use Use) (*layer.Stack, error) {
	reader := job.Reader(use.Chart.Engine, use.Chart)
	reader.Workspace, reader.Secrets = w, &secret.Collector{Show: true}
	return reader.Read(use.Chart.Engine, use.Target.Layers)
}
