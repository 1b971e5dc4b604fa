// Package find tells which apps run an image or set a key, and which line to edit for each.
package find

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
)

// Question asks for an Image, or for Keys. All three are globs.
type Question struct {
	Image string
	Keys  []string
	// Value is nil for any value.
	Value *string
}

// found is the answer of one app. Its matches are masked already.
type found struct {
	Matches []Match
	// Uncompared counts the masked values that Value was not tried on.
	Uncompared int
	Failures   diag.List
	Notes      []string
}

// AskAll searches the chosen apps in parallel. An app that fails stops no other.
func (q Question) AskAll(ctx context.Context, s *session.Session, apps repository.Apps) (Report, error) {
	answers, err := session.AskAll(ctx, s, apps.Chosen, "Searching the apps", q.ask)
	if err != nil {
		return Report{}, err
	}
	r := Report{Matches: []Match{}, Searched: len(apps.Chosen)}
	var failures []lint.AppResult
	var notes session.AppNotes
	for i, answer := range answers {
		one, id := answer.Report.Report(), apps.Chosen[i].ID
		for _, match := range one.Matches {
			match.App = id
			r.Matches = append(r.Matches, match)
		}
		if r.Uncompared += one.Uncompared; len(one.Matches) > 0 {
			notes.Add(id, one.Notes)
		}
		if failed := append(lint.Failures(answer.Err), one.Failures...); len(failed) > 0 {
			failures = append(failures, lint.AppResult{ID: id, Findings: failed})
		}
	}
	r.Incomplete, r.Notes = len(failures), notes.Sentences()
	r.Findings = slices.Concat(lint.Merge(failures), apps.Problems).Sorted()
	return r, nil
}

func (q Question) ask(ctx context.Context, job *session.Job) (f found, err error) {
	switch isRelease := job.Target.IsRelease(); {
	case q.Image != "" && isRelease:
		f.Matches, err = imagesOfRelease(ctx, job, newImageGlob(q.Image))
	case q.Image != "":
		f.Matches, err = imagesOfBuild(ctx, job, newImageGlob(q.Image))
	case isRelease:
		f.Matches, err = keysOfRelease(ctx, job, q.Keys)
	default:
		f.Matches, err = fieldsOfBuild(ctx, job, q.Keys)
	}
	if q.Value != nil {
		f.Matches, f.Uncompared = withValue(f.Matches, *q.Value)
	}
	f.Failures, f.Notes = lint.Failures(err), job.Notes()
	return f, context.Cause(ctx)
}
