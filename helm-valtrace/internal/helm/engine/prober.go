package engine

import (
	"cmp"
	"maps"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/workers"
)

// Prober renders variants of one set of values. It learns what each template reads with those values, and for a
// variant runs only the templates that read something which differs. Any number of goroutines may share one.
type Prober struct {
	renderer
	user map[string]any
	base func() (*baseRender, error)
}

// baseRender is the render of a Prober's own values.
type baseRender struct {
	result    *Result
	program   *replay.Program
	recording *replay.Recording
	wiring    *wiring
	reseeded  workers.Results[Seed, *Pinned]
}

// NewProber prepares to render variants of the user's values, which must not change afterwards.
// It does no work until the first render.
func NewProber(e Engine, chart *Chart, user map[string]any, options RenderOptions) *Prober {
	return ProberOf(nil, e, chart, user, options)
}

// ProberOf is NewProber for a caller that has computed the values already, unless result is nil.
func ProberOf(result *Result, e Engine, chart *Chart, user map[string]any, options RenderOptions) *Prober {
	r := newRenderer(e, chart, options)
	return &Prober{renderer: r, user: user, base: sync.OnceValues(func() (_ *baseRender, err error) {
		if result == nil {
			if result, err = e.Compute(chart, user); err != nil {
				return nil, err
			}
		}
		program, dot, err := r.mount(result)
		if err != nil {
			return nil, err
		}
		recording := program.Record(dot, options.mode(FirstSeed))
		return &baseRender{result: result, program: program, recording: recording, wiring: wiringOf(chart)}, nil
	})}
}

// Strict returns a Prober that stops at fail and required. It shares this one's work, unless that has gone past one.
func (p *Prober) Strict() *Prober {
	strict := &Prober{renderer: p.renderer, user: p.user}
	strict.options.Lenient = false
	strict.base = sync.OnceValues(func() (*baseRender, error) {
		base, err := p.base()
		if err != nil || base.recording.Fits(strict.options.mode(FirstSeed)) {
			return base, err
		}
		return ProberOf(base.result, p.engine, p.chart, p.user, strict.options).base()
	})
	return strict
}

// Render returns what RenderPinned does. It is quickest for values made with values.Put from the Prober's own.
func (p *Prober) Render(user map[string]any, seed Seed) (*Pinned, error) {
	base, err := p.base()
	if err != nil {
		return RenderPinned(p.engine, p.chart, user, p.options, seed)
	}
	edits, reach := base.wiring.edits(p.user, user, base.recording.Values())
	if reach == exact || reach == local && seed == FirstSeed && !base.recording.Reads(edits) {
		return p.finish(base.recording.Edit(edits, p.options.mode(seed)), user, seed)
	}
	program, dot, err := p.prepare(p.engine.Predict(p.chart, user))
	switch {
	case err != nil:
		return &Pinned{}, err
	case program != base.program:
		return p.finish(program.Run(dot, p.options.mode(seed)), user, seed)
	}
	return p.finish(base.recording.Rerun(dot, p.options.mode(seed)), user, seed)
}

// Once is Render for a caller that may need no other variant. It does not learn what each template reads.
func (p *Prober) Once(user map[string]any, seed Seed) (*Pinned, error) {
	program, dot, err := p.prepare(p.engine.Predict(p.chart, user))
	if err != nil {
		return &Pinned{}, err
	}
	return p.finish(program.Run(dot, p.options.mode(seed)), user, seed)
}

// Own is the render of the Prober's own values, under the first seed.
func (p *Prober) Own() (*Pinned, error) { return p.Render(p.user, FirstSeed) }

// OwnUnder is Own for either seed.
func (p *Prober) OwnUnder(seed Seed) (*Pinned, error) {
	own, err := p.Own()
	if err != nil || seed == FirstSeed || !own.Random {
		return own, err
	}
	second, err := p.Reseeded()
	if err != nil {
		return second, err
	}
	maps.Copy(own.Files, second.Files)
	own.Excused = cmp.Or(own.Excused, second.Excused)
	return own, nil
}

// Template returns what helm template prints for the Prober's own values, in its order. It leaves out the schema check.
func (p *Prober) Template() ([]Manifest, error) {
	result, err := p.engine.Compute(p.chart, p.user) // Helm's engine lets the templates change it
	if err != nil {
		return nil, err
	}
	r := p.renderer
	r.own = func() error {
		base, err := p.base()
		if err != nil {
			return err
		}
		return base.recording.Edit(nil, p.options.mode(FirstSeed)).Err
	}
	if r.engine.Major() == 3 && r.options.Cluster == nil {
		return r.templateByHelm3(result)
	}
	return r.templateByHelm4(result)
}

// Learn finds out now what each template reads, which the first variant would otherwise wait for.
func (p *Prober) Learn() {
	if base, err := p.base(); err == nil {
		base.recording.Reads(nil)
	}
}

// User returns the values that the Prober was made for.
func (p *Prober) User() map[string]any { return p.user }

// Only is Render for a caller that looks at a few templates, and at no failure of the others.
// It suits a handful of variants, for which it does not pay to learn what each template reads.
func (p *Prober) Only(templates []string, user map[string]any, seed Seed) (*Pinned, error) {
	base, err := p.base()
	if err != nil {
		return RenderPinned(p.engine, p.chart, user, p.options, seed)
	}
	needed, mode := base.recording.Needed(templates), p.options.mode(seed)
	if edits, reach := base.wiring.edits(p.user, user, base.recording.Values()); reach == exact {
		return p.finish(base.recording.EditOnly(needed, edits, mode), user, seed)
	}
	program, dot, err := p.prepare(p.engine.Predict(p.chart, user))
	if err != nil {
		return &Pinned{}, err
	}
	return p.finish(program.RunOnly(needed, dot, mode), user, seed)
}

// Reseeded renders the Prober's own values under the second seed. It may leave out the files that cannot differ.
func (p *Prober) Reseeded() (*Pinned, error) {
	base, err := p.base()
	if err != nil {
		return &Pinned{}, err
	}
	render := func() (*Pinned, error) { return p.Only(base.recording.Random(), p.user, SecondSeed) }
	pinned, err := base.reseeded.Get(SecondSeed, render)
	if err != nil || pinned.Excused != "" { // it may be that of a Prober with another leniency
		return render()
	}
	return pinned, nil
}
