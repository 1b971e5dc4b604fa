package session

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/kustomize"
)

// Build returns the objects of an app that has no chart. The job learns their secrets and the notes.
func (j *Job) Build(ctx context.Context) target.Built {
	if j.Target.Err != nil {
		return target.Built{Err: j.Target.Err}
	}
	defer j.Busy("Building " + j.Target.ID)()
	built := j.Target.Manifests.Build(ctx)
	j.Note(built.Notes...)
	j.LearnBuilt(built)
	for _, object := range built.Objects {
		j.Secrets.LearnObject(object.Manifest())
	}
	for _, app := range j.MadeFrom(built.Objects) {
		j.suspectValues(ctx, app)
	}
	return built
}

// LearnBuilt takes over the secrets that a build has met on its way.
func (j *Job) LearnBuilt(built target.Built) {
	j.Secrets.AddFilled(built.Secrets...)
	for _, known := range built.Learned {
		j.Secrets.Include(known)
	}
}

// MadeFrom returns the releases that some objects declare, or give values to. An object that no release names with
// its namespace counts for all of its name, since it may be a copy.
func (s *Session) MadeFrom(objects []kustomize.Object) (made []target.Target) {
	var releases []*target.Target // a target is large, and each of thousands of apps asks
	for i := range s.Apps {
		if s.Apps[i].IsRelease() {
			releases = append(releases, &s.Apps[i])
		}
	}
	type place struct{ object, namespace string }
	isNamed := map[place]bool{}
	for _, release := range releases {
		for _, d := range release.DeclaredBy {
			isNamed[place{d.Object, d.Namespace}] = true
		}
	}
	isAmong, isCopy := map[place]bool{}, map[string]bool{}
	for _, object := range objects {
		own := place{object.ID().String(), object.ID().Namespace}
		isAmong[own], isAmong[place{object: own.object}] = true, true
		isCopy[own.object] = isCopy[own.object] || own.namespace == "" || !isNamed[own]
	}
	isMade := func(d target.Declaration) bool { return isAmong[place{d.Object, d.Namespace}] || isCopy[d.Object] }
	for _, release := range releases {
		if slices.ContainsFunc(release.DeclaredBy, isMade) {
			made = append(made, *release)
		}
	}
	return made
}

// suspectValues learns the values that stand in a release's declaration. Without its chart, their use is not known.
func (j *Job) suspectValues(ctx context.Context, release target.Target) {
	if j.ShowSecrets {
		return
	}
	j.Secrets.Add(release.Secrets...)
	inline := slices.DeleteFunc(slices.Clone(release.Layers), func(l target.Layer) bool {
		return l.File != "" || l.ChartFile != "" || len(l.Paths())+len(l.URLs()) > 0
	})
	e := j.Engine(ctx, release)
	stack, _ := j.Reader(e, nil).Read(e, inline) // the release reports its own errors
	for _, one := range stack.Layers {
		j.Secrets.Suspect(one.Root.Tree())
	}
}
