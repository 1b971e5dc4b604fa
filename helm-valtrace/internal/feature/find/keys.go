package find

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// keysOfRelease searches the computed values. Without the chart it searches those of the repository, and still fails.
func keysOfRelease(ctx context.Context, job *session.Job, globs []string) (matches []Match, err error) {
	computed, err := job.Values(ctx)
	if computed.Root == nil {
		return nil, err
	}
	glob, redactor := values.NewGlob(globs...), job.Secrets.Freeze()
	computed.Root.Walk(func(path values.Path, node *values.Node) bool {
		if node.IsLeaf() && glob.Match(path) {
			value, _ := redactor.Value(path, node.Plain())
			matches = append(matches, Match{
				Value: value, Origin: node.Origin, Key: path.String(), Definitions: node.Definitions(),
			})
		}
		return true
	})
	return matches, err
}

// fieldsOfBuild searches an app that has no chart, where a key is a field.
func fieldsOfBuild(ctx context.Context, job *session.Job, globs []string) (matches []Match, err error) {
	built := job.Build(ctx)
	var listed []objecttrace.Object
	for _, object := range built.Objects {
		listed = append(listed, fields.Question{Keys: globs}.List(object.Node, job.Secrets)...)
	}
	for _, object := range secret.Redact(job.Secrets.Freeze(), listed).Report() {
		for _, field := range object.Fields {
			matches = append(matches, Match{
				Value: field.Value, Origin: field.Origin, Object: object.Object, Field: field.Field, Name: field.Name,
				Definitions: field.Definitions,
			})
		}
	}
	return matches, built.Err
}

// withValue keeps the matches that are, or hold, a value that fits a glob. It sees them only after they are masked,
// or a series of globs would spell out a secret.
func withValue(matches []Match, glob string) (kept []Match, uncompared int) {
	pattern := values.TextGlob(glob)
	kept = slices.DeleteFunc(matches, func(match Match) bool {
		fits := false
		values.Visit("", match.Value, func(_ string, value any) {
			if text, isText := value.(string); isText {
				fits = fits || pattern.MatchString(text)
			} else if !secret.Hidden(value) {
				fits = fits || pattern.MatchString(output.Whole(value))
			}
		})
		if !fits && secret.Hidden(match.Value) {
			uncompared++
		}
		return !fits
	})
	return kept, uncompared
}
