// Package postrender does to a release's rendered objects what its tool does after Helm, and keeps the line behind
// each field that it writes.
package postrender

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Object is one object as its tool applies it.
type Object struct {
	manifest.Object
	// File is the template that it comes from, and Document the index of its text among those that Run was given.
	File     string
	Document int
	// Traced has no Node if the object went through no step. What is still as Helm made it has a chart's origin.
	Traced kustomize.Object
}

// Output is what comes of one render.
type Output struct {
	// Objects are in the order of their documents.
	Objects []Object
	// Patches are those of all steps.
	Patches []Patch
	// Declared holds all that the steps say, as they have read it.
	Declared []*values.Node
	// Deleted holds, by the index of a document, the line of the patch that takes its object out.
	Deleted map[int]diag.Origin
	Notes   []string
}

// Patch is one patch of a step.
type Patch struct {
	kustomize.Patch
	Step target.Step
}

// IsNeeded reports whether Run can make other objects than Helm has.
func IsNeeded(after target.After) bool {
	return len(after.Steps) > 0 || after.SkipTests || after.Hooks == target.HooksSkipped
}

// PatchesHooks reports whether hooks go through the steps under a major version of Helm.
func PatchesHooks(after target.After, major int) bool {
	return after.Hooks != target.HooksUnpatched && (after.Hooks != target.HooksPatchedByHelm4 || major >= 4)
}

// run is one call of Run.
type run struct {
	Output
	documents []engine.Manifest
}

// Run takes the documents that a major version of Helm has rendered, with those of crds/ if the caller wants them.
func Run(ctx context.Context, after target.After, major int, documents []engine.Manifest) (*Output, error) {
	return new(Runner).Run(ctx, after, major, documents)
}

// Runner parses the crds/ of a chart once for all its releases, which share those objects. The zero value is ready.
type Runner struct {
	crds workers.Results[string, []manifest.Object]
}

func (n *Runner) parse(document engine.Manifest) ([]manifest.Object, error) {
	parse := func() ([]manifest.Object, error) { return manifest.Parse([]byte(document.Text + "\n")) }
	if IsCRDFile(document.File) {
		return n.crds.Get(document.Text, parse)
	}
	return parse()
}

// Run is the function of that name.
func (n *Runner) Run(ctx context.Context, after target.After, major int, documents []engine.Manifest) (*Output, error) {
	r := &run{documents: documents, Output: Output{Deleted: map[int]diag.Origin{}}}
	var plain, hooks []Object
	for i, document := range documents {
		parsed, err := n.parse(document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", document.File, err)
		}
		if len(parsed) == 0 {
			continue
		}
		object := Object{Object: parsed[0], File: document.File, Document: i}
		hook := object.Text("metadata", "annotations", "helm.sh/hook")
		switch {
		case IsCRDFile(document.File) && !after.CRDs.ArePatched:
			r.Objects = append(r.Objects, object)
		case hook == "" || IsCRDFile(document.File):
			plain = append(plain, object)
		case after.Hooks == target.HooksSkipped, after.SkipTests && isTest(hook):
		case PatchesHooks(after, major):
			hooks = append(hooks, object)
		default:
			r.Objects = append(r.Objects, object)
		}
	}
	batches := [][]Object{slices.Concat(plain, hooks)} // each goes through the steps together
	if after.Hooks == target.HooksApart {
		batches = [][]Object{plain, hooks}
	}
	for _, objects := range batches {
		if err := r.through(ctx, after.Steps, objects); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(r.Objects, func(a, b Object) int { return a.Document - b.Document })
	return &r.Output, nil
}

func isTest(hook string) bool {
	return slices.ContainsFunc(strings.Split(hook, ","), func(event string) bool {
		return slices.Contains([]string{"test", "test-success"}, strings.ToLower(strings.TrimSpace(event)))
	})
}

func (r *run) through(ctx context.Context, steps []target.Step, objects []Object) (err error) {
	for _, step := range steps {
		if len(objects) == 0 {
			break
		}
		if objects, err = r.step(ctx, step, objects); err != nil {
			return err
		}
	}
	r.Objects = append(r.Objects, objects...)
	return nil
}

func (r *run) step(ctx context.Context, step target.Step, objects []Object) (made []Object, err error) {
	input, sources := make([]*kustomize.Rendered, len(objects)), map[*kustomize.Rendered]Object{}
	for i, object := range objects {
		input[i] = r.rendered(object)
		sources[input[i]] = object
	}
	request := step.Request
	if step.Inflates {
		request.Charts = map[int][]*kustomize.Rendered{step.Chart: input}
	} else {
		request.Input = input
	}
	result, err := step.Builder.Build(ctx, request)
	if err = errors.Join(err, result.Problems.Err()); err != nil {
		return nil, err
	}
	r.record(step, result, sources)
	for _, built := range result.Objects {
		object, isOwn := sources[built.From]
		if !isOwn && step.Inflates {
			continue // it is one of the kustomization's other objects
		}
		if !isOwn {
			object = objects[0] // the trace has lost it, and it is applied all the same
		}
		object.Object, object.Traced = built.Tree(), built
		made = append(made, object)
	}
	return made, nil
}

// rendered prefers Helm's own text, because kustomize keeps the quotes of a value that it replaces.
func (r *run) rendered(object Object) *kustomize.Rendered {
	if object.Traced.Node != nil {
		return object.Traced.AsInput()
	}
	return &kustomize.Rendered{Text: r.documents[object.Document].Text + "\n", Origin: OutputOf(object.File)}
}

// OutputOf is the origin of what a template has rendered. Its lines are not those of any file.
func OutputOf(file string) diag.Origin {
	return diag.Origin{Kind: diag.Chart, Source: "the output of " + file}
}

func (r *run) record(step target.Step, result kustomize.Result, sources map[*kustomize.Rendered]Object) {
	r.Declared = append(r.Declared, result.Steps...)
	for _, patch := range result.Patches {
		r.Patches, r.Declared = append(r.Patches, Patch{patch, step}), append(r.Declared, patch.Document)
		for _, document := range patch.Deleted {
			r.Deleted[sources[document].Document] = patch.Document.Find("$patch").Origin
		}
	}
	for _, at := range result.Skipped {
		r.Notes = append(r.Notes, fmt.Sprintf("The replacement at %s reads another chart's object, and is left out.", at))
	}
}
