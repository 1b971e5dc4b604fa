package tidy

import (
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// repositoryInput takes as a use every app of the whole repository that reads one of the chosen apps' files.
// The proof finds the apps again in the edited files, so it covers patches and generators too.
func (q Question) repositoryInput(ctx context.Context, job *session.Job) (Input, error) {
	var in Input
	editable := map[string]bool{}
	for _, app := range q.Targets {
		if app.Err != nil {
			return in, app.Err
		}
		for file := range app.Footprint() {
			editable[file] = workspace.MountOf(file) == ""
		}
	}
	all, problems, err := q.Repository.FindEverywhere(ctx, job.Session, job.Workspace)
	if err == nil {
		err = unknownReaders(all, problems)
	}
	if err != nil {
		return in, err
	}
	held := map[string]bool{}
	for _, app := range all {
		for _, pinned := range app.Footprint().Files() {
			if file := workspace.Unpinned(pinned); file != pinned && editable[file] {
				held[file] = true
				job.Note(fmt.Sprintf("%s is left as it is: %s will read it once its pin moves.", file, app.ID))
			}
		}
		files := slices.DeleteFunc(app.Footprint().Files(), func(file string) bool { return !editable[file] })
		if len(files) == 0 {
			continue
		}
		chart, user, err := job.For(app).Load(ctx)
		if err == nil && len(user.Unread) == 0 {
			in.Uses = append(in.Uses, Use{Chart: chart, Target: app, Render: job.For(app).RenderOptions()})
			notePatched(job, user)
			// Every line of it would seem to repeat itself.
			if own := chart.Origin("values.yaml").Source; editable[own] {
				held[own] = true
				job.Note(own + " is left as it is: it holds its chart's defaults.")
			}
			continue
		}
		for _, file := range files {
			held[file] = true
			job.Note(fmt.Sprintf("%s is left as it is: %s reads it, and cannot be computed in full.", file, app.ID))
		}
	}
	in.Pinned = func(at diag.Origin, reason Reason) bool {
		return !editable[at.Source] || held[at.Source] || isIgnored(job, at, reason)
	}
	in.Open = func(edited map[string][]byte) Read { return q.openApps(ctx, job, edited, len(all)) }
	return in, nil
}

// notePatched keeps the report from seeming to say that values are tidy which were not looked at.
func notePatched(job *session.Job, user *layer.Stack) {
	for _, l := range user.Layers {
		if l.File == nil && !l.IsAssignment && len(l.Root.Fields) > 0 {
			job.Note("Values that come from several files, as through a patch, are not tidied; lint lists those that repeat.")
		}
	}
}

// unknownReaders refuses a repository with a broken part, which may read any file.
func unknownReaders(all []target.Target, problems diag.List) error {
	broken := problems.Errors()
	for _, app := range all {
		if len(app.Layers) == 0 {
			broken.Add(app.Err)
		}
	}
	if len(broken) == 0 {
		return nil
	}
	return append(broken, diag.Errorf(diag.Origin{}, "tidy cannot tell which files the broken apps read").
		Fix("repair them first, or tidy one chart and its files without --from"))
}

func (q Question) openApps(ctx context.Context, job *session.Job, edited map[string][]byte, apps int) Read {
	if edited == nil {
		return func(use Use) (*layer.Stack, error) { return reread(job, job.Workspace, use) }
	}
	w := job.Workspace.With(edited)
	found, _, err := q.Repository.FindEverywhere(ctx, job.Session, w)
	return func(use Use) (*layer.Stack, error) {
		i := slices.IndexFunc(found, func(app target.Target) bool { return app.ID == use.Target.ID })
		if err != nil || len(found) != apps || i < 0 || found[i].Err != nil {
			return nil, fmt.Errorf("the edit changes the app %s", use.Target.ID)
		}
		use.Target = found[i]
		return reread(job, w, use)
	}
}
