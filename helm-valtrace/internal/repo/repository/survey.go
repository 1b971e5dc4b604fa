package repository

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/discover"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// Survey is one side of a review.
type Survey struct {
	Apps     []target.Target
	Gaps     []target.Gap
	Problems diag.List
	// Reads is what finding the apps has looked at.
	Reads workspace.ReadSet
}

// Side is a repository as one revision has it, with the session that reads it.
type Side struct {
	*Repository
	Run *session.Session
}

// Survey is Find before --app has chosen. With a base, each app that can do so gets a build for that side too.
func (s Side) Survey(ctx context.Context, base *Side) (found *Survey, err error) {
	found = &Survey{}
	in := s.input(s.Run, s.Workspace, s.surveyed(), s.Run.Stdin)
	in.Workspace, in.Gaps = s.Workspace.Recording(&found.Reads), &provider.Gaps{}
	if base != nil {
		in.Base = base.input(base.Run, base.Workspace, base.surveyed(), nil)
	}
	const many = 200       // below that, more memory costs as much time as it saves
	files, _ := in.Files() // package discover reports a path that cannot be read
	if len(lists.Filter(files, kustomize.IsFile)) >= many {
		defer s.Run.ExpectRenders()()
	}
	found.Apps, found.Problems, err = discover.Targets(ctx, in)
	found.Gaps = in.Gaps.All
	return found, err
}

// surveyed leaves out a path that only the base's settings name, and that is gone.
func (r *Repository) surveyed() []string {
	return slices.DeleteFunc(slices.Clone(r.from), func(path string) bool {
		return len(r.flags.From) == 0 && !slices.Contains(r.named, path) && !r.Workspace.Exists(path)
	})
}

// ForBase returns the survey as a base has it that declares the same apps. An app without a build for the base keeps
// its own, which holds as long as it reads no changed file.
func (s *Survey) ForBase() *Survey {
	base := &Survey{Apps: slices.Clone(s.Apps), Gaps: s.Gaps, Problems: s.Problems}
	for i, app := range base.Apps {
		base.Apps[i].Findings = app.Findings.Copy()
		if !app.IsRelease() && app.Manifests.BuildBase != nil {
			manifests := *app.Manifests
			manifests.Build = manifests.BuildBase
			base.Apps[i].Manifests = &manifests
		}
	}
	return base
}
