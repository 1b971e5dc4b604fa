// Package fields answers trace, explain and blame for an app that has no chart: which line wrote each field of its
// objects, and what that overrode.
package fields

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Question asks for the lines of some fields.
type Question struct {
	// Keys and Objects are globs. A key may also be a field as reports spell it, with its items in brackets.
	Keys, Objects []string
	// MustMatch makes it an error that no field matches.
	MustMatch bool
	// Annotate prepares the YAML.
	Annotate bool
	// NeedsChart says that a flag was given which is for releases.
	NeedsChart bool
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	if q.NeedsChart {
		const message = "--check-helm and --show-only need a chart, and %s has none"
		return Report{}, diag.Errorf(diag.Origin{}, message, job.Target.ID)
	}
	built := job.Build(ctx)
	if built.Err != nil {
		return Report{}, built.Err
	}
	r, filter := Report{Objects: []objecttrace.Object{}, Notes: job.Notes()}, probe.Filter{Objects: q.Objects}
	var names []string
	for _, object := range built.Objects {
		names = append(names, object.ID().String())
		for _, traced := range q.List(object.Node, job.Secrets) {
			if !filter.Shows(traced.Object, nil) {
				continue
			}
			if r.Objects = append(r.Objects, traced); q.Annotate {
				r.Documents = append(r.Documents, newDocument(object.Manifest()))
			}
		}
	}
	if q.MustMatch && len(r.Objects) == 0 {
		return r, diag.Errorf(diag.Origin{}, "no object of %s has the field %s", job.Target.ID, q.Keys[0]).
			Fix("trace lists the fields of an app that has no chart")
	}
	return r, filter.UnmatchedObjects(names).Err()
}

// List returns the object with the fields that are asked for, or nothing.
func (q Question) List(object *values.Node, secrets *secret.Collector) []objecttrace.Object {
	nodes := []*values.Node{object}
	var globs []string
	for _, key := range q.Keys {
		globs = append(globs, strings.NewReplacer("[", ".", "]", "").Replace(key))
	}
	listed := objecttrace.List(nodes, globs, secrets)
	if !strings.Contains(strings.Join(q.Keys, ""), "[") {
		return listed
	}
	// A glob knows an item that has a name only by that, and JSON spells it by its index.
	isMatched := map[string]bool{}
	for _, one := range listed {
		for _, field := range one.Fields {
			isMatched[field.Field] = true
		}
	}
	listed = objecttrace.List(nodes, nil, secrets)
	for i, one := range listed {
		listed[i].Fields = slices.DeleteFunc(one.Fields, func(field objecttrace.Field) bool {
			return !isMatched[field.Field] && !slices.ContainsFunc(q.Keys, func(key string) bool {
				return strings.HasPrefix(field.Field+".", key+".") || strings.HasPrefix(field.Field, key+"[")
			})
		})
	}
	return slices.DeleteFunc(listed, func(one objecttrace.Object) bool { return len(one.Fields) == 0 })
}
