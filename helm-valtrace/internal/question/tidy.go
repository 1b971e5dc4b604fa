package question

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/tidy"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/workspace"
)

// Tidy asks which lines of the values files can go.
type Tidy struct {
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
func (q Tidy) Ask(ctx context.Context, job *session.Job) (report.Tidy, error) {
	prepare := q.typedInput
	if q.Repository != nil {
		prepare = q.repositoryInput
	}
	in, err := prepare(ctx, job)
	if err != nil {
		return report.Tidy{}, err
	}
	in.Workspace, in.Complete, in.DropNulls = job.Workspace, q.Complete, q.DropNulls
	defer job.Busy("Proving that the values stay the same")()
	result, err := tidy.Run(ctx, in)
	if err != nil {
		return report.Tidy{}, err
	}
	r := report.Tidy{
		Helm: describeHelm(job.Engine(ctx, q.Targets[0])), Removable: result.Removable, Kept: result.Kept,
		Written: []string{}, Notes: append(job.Notes(), result.Notes...), DropNulls: q.DropNulls,
	}
	for _, edit := range result.Edits {
		if q.WithEdits {
			r.Edits = append(r.Edits, output.NewDeletions(edit.File, edit.Gone))
		}
	}
	if q.Write {
		q.Finish(func() { r.Written, err = tidy.Write(job.Workspace, result.Edits) })
	}
	return r, err
}

func (q Tidy) typedInput(ctx context.Context, job *session.Job) (tidy.Input, error) {
	chart, _, err := job.Load(ctx)
	if err != nil {
		return tidy.Input{}, err
	}
	in := tidy.Input{Pinned: func(at diag.Origin, reason tidy.Reason) bool { return isIgnored(job, at, reason) }}
	for _, t := range q.Targets {
		in.Uses = append(in.Uses, tidy.Use{Chart: chart, Target: t, Render: job.RenderOptions()})
	}
	in.Open = func(edited map[string][]byte) tidy.Read {
		if edited == nil {
			return func(use tidy.Use) (*layer.Stack, error) { return job.For(use.Target).Read(use.Chart) }
		}
		w := job.Workspace.With(edited)
		return func(use tidy.Use) (*layer.Stack, error) { return reread(job, w, use) }
	}
	return in, nil
}

func isIgnored(job *session.Job, at diag.Origin, reason tidy.Reason) bool {
	return lint.Ignored(job.Workspace.Files, at, string(reason))
}

// reread reads a use from edited files, in which there is no new secret to learn.
func reread(job *session.Job, w *workspace.Workspace, use tidy.Use) (*layer.Stack, error) {
	reader := job.Reader(use.Chart.Engine, use.Chart)
	reader.Workspace, reader.Secrets = w, &secret.Collector{Show: true}
	return reader.Read(use.Chart.Engine, use.Target.Layers)
}
