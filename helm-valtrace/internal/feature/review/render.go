package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// inputs are all that a render depends on.
type inputs struct {
	engine  engine.Engine
	chart   *engine.Chart
	user    map[string]any
	options engine.RenderOptions
	after   target.After
	crds    map[string]bool
	// trace is that of the side from which they were made.
	trace  *provenance.Trace
	blocks *blocks.Cache
	// prober, if set, was made for this engine, chart and options.
	prober *engine.Prober
}

func (s Side) inputs() inputs {
	in := s.helmInputs()
	in.after, in.crds, in.blocks = s.After, s.crds, s.blocks
	return in
}

// helmInputs render what the templates make, and no more.
func (s Side) helmInputs() inputs {
	t := s.Trace
	return inputs{engine: t.Chart.Engine, chart: t.Chart.Chart, user: t.User.Values, options: s.Options, trace: t}
}

// areTraced reports whether nothing has been changed that the side's trace depends on.
func (in inputs) areTraced() bool {
	t := in.trace
	return t.Computed != nil && in.engine == t.Chart.Engine && in.chart == t.Chart.Chart &&
		replay.Same(in.user, t.User.Values)
}

// forProbes prepares for many renders that differ only in the user's values.
func (in inputs) forProbes() inputs {
	if in.areTraced() {
		in.prober = in.trace.Prober(in.options)
	} else {
		in.prober = engine.NewProber(in.engine, in.chart, in.user, in.options)
	}
	return in
}

func (in inputs) withChart(chart *engine.Chart) inputs {
	in.chart, in.prober = chart, nil
	return in
}

// with sets one value of the user's.
func (in inputs) with(path values.Path, value any) inputs {
	in.user = values.Put(in.user, path, value)
	return in
}

// rendering is the output of one render. Its objects may be shared with another's, so they are never changed.
type rendering struct {
	// texts and objects are by template.
	texts   map[string]string
	objects map[string][]manifest.Object
	parsed  map[string]documents
	// random says that a template asked for something random, or for the time.
	random bool

	// If steps have followed Helm, helms is the render before them, with its documents, and texts only tell objects apart.
	helms     *rendering
	documents []engine.Manifest
	steps     *postrender.Output
}

// render parses only the files that differ from those of like, which may be nil.
func (in inputs) render(seed engine.Seed, like *rendering) (*rendering, error) {
	r, err := in.renderText(seed)
	if err != nil {
		return nil, err
	}
	return in.finish(r, like)
}

// finish parses a render, and takes it through the steps that follow Helm.
func (in inputs) finish(r, like *rendering) (*rendering, error) {
	if err := r.parse(like.byHelm(), in.blocks); err != nil {
		return nil, err
	}
	return in.postRender(r)
}

func (in inputs) renderText(seed engine.Seed) (*rendering, error) {
	pinned, err := in.renderPinned(seed)
	if err != nil {
		return nil, err
	}
	r := &rendering{texts: map[string]string{}, random: pinned.Random}
	for file, text := range pinned.Files {
		if !engine.IsNotes(file) && strings.TrimSpace(text) != "" {
			r.texts[file] = text
		}
	}
	return r, in.addCRDs(r)
}

func (in inputs) renderPinned(seed engine.Seed) (*engine.Pinned, error) {
	switch {
	case in.prober != nil:
		return in.prober.Render(in.user, seed)
	case in.areTraced():
		return in.trace.Prober(in.options).OwnUnder(seed)
	}
	return engine.RenderPinned(in.engine, in.chart, in.user, in.options, seed)
}

// located is an object, and its place in a rendering.
type located struct {
	manifest.Object
	file  string
	index int
}

// all lists the objects in the order of their templates.
func (r *rendering) all() []located {
	var all []located
	for _, file := range slices.Sorted(maps.Keys(r.objects)) {
		for i, object := range r.objects[file] {
			all = append(all, located{object, file, i})
		}
	}
	return all
}

// sameObjects reports whether two renders differ at most in comments and layout.
func (r *rendering) sameObjects(other *rendering) bool {
	return !slices.ContainsFunc(lists.Keys(r.texts, other.texts), func(file string) bool {
		return r.texts[file] != other.texts[file] && !slices.EqualFunc(r.objects[file], other.objects[file], sameObject)
	})
}

func sameObject(a, b manifest.Object) bool { return values.Equal(map[string]any(a), map[string]any(b)) }

// renderSides leaves a side nil if it does not render, and returns the reason.
func (c *comparison) renderSides(ctx context.Context) diag.List {
	var before, after *rendering
	var beforeErr, afterErr error
	if workers.All(ctx,
		func() { before, beforeErr = c.From.renderText() },
		func() { after, afterErr = c.To.renderText() }) != nil {
		return nil //nolint:nilerr // it was cancelled, which the caller reads from ctx
	}
	if afterErr == nil {
		c.after, afterErr = c.To.finish(after, nil)
	}
	if beforeErr == nil {
		c.before, beforeErr = c.From.finish(before, c.after)
	}
	if c.after != nil && c.after.steps != nil {
		c.app.Notes = append(c.app.Notes, c.after.steps.Notes...)
	}
	switch {
	case afterErr != nil:
		return c.withoutPrivateText(c.To.explain(afterErr), afterErr)
	case beforeErr != nil:
		c.app.BaseFailed = true
		return BaseFailure(c.From.explain(beforeErr), c.InBase)
	}
	return nil
}

func (s Side) renderText() (*rendering, error) {
	switch {
	case s.Trace == nil:
		return &rendering{}, nil
	case s.Deployed:
		return &rendering{texts: map[string]string{"": s.Manifests}}, nil
	}
	return s.inputs().renderText(engine.FirstSeed)
}

func (s Side) finish(r, like *rendering) (*rendering, error) {
	if s.Trace == nil || s.Deployed {
		return inputs{}.finish(r, like)
	}
	return s.inputs().finish(r, like)
}

// explain prefers the words of a real render, which are those that the user would get from Helm.
func (s Side) explain(failure error) diag.List {
	if !s.Deployed {
		if _, err := probe.New(s.Trace, s.Options).Rendered(); err != nil {
			failure = err
		}
	}
	return diag.From(failure).Edited(func(f *diag.Finding) {
		if f.Rule == probe.RuleRender {
			f.Hint = "helm template fails in the same way"
		}
		f.Rule = probe.RuleRender
	})
}

// BaseFailure turns the reasons why the old side cannot be had into notes: the change may be what mends it.
func BaseFailure(reasons diag.List, inBase func(diag.Origin) diag.Origin) diag.List {
	return reasons.Edited(func(note *diag.Finding) {
		note.Severity, note.Origin, note.Related = diag.Info, inBase(note.Origin), nil
		note.Message = "there is nothing to compare with, because in the base " + note.Message
	})
}
