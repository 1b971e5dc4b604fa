package engine

import (
	"cmp"
	"errors"
	"sync"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
)

// Pinned is a render from which chance and time are taken out, so that two of them differ only by their values.
type Pinned struct {
	// Files holds the text by template.
	Files map[string]string
	// Random says that a template asked for something random, or for the time.
	Random bool
	// Refused says that the render ended in fail or required.
	Refused bool
	// Excused is the first message of fail or required that a lenient render went past.
	Excused string
}

// Seed picks one of two fixed outcomes of chance and time. What differs between their renders is random.
type Seed int

// The seeds.
const (
	FirstSeed Seed = iota
	SecondSeed
)

func (o RenderOptions) mode(seed Seed) replay.Mode {
	return replay.Mode{Seed: int(seed), Lenient: o.Lenient, Cluster: cmp.Or[replay.Cluster](o.installed, o.Cluster)}
}

// RenderPinned renders the values that e computes. A loaded chart's templates are parsed once for all calls.
// To render many variants of the same values, use a Prober, which is far quicker.
func RenderPinned(e Engine, chart *Chart, user map[string]any, options RenderOptions, seed Seed) (*Pinned, error) {
	r := newRenderer(e, chart, options)
	program, dot, err := r.prepare(e.Compute(chart, user))
	if err != nil {
		return &Pinned{}, err
	}
	return r.finish(program.Run(dot, options.mode(seed)), user, seed)
}

// Takes reports whether helm template prints a document, which it does unless that is a hook that it does not know.
// It fails where Helm would.
func (e Engine) Takes(document string) (bool, error) {
	// Helm's sorter takes longer to find that there is one document than to read it.
	var head releaseutil.SimpleHead
	if err := yaml.Unmarshal([]byte(document), &head); err != nil {
		return false, err
	}
	if head.Metadata == nil {
		return true, nil
	}
	if _, isHook := head.Metadata.Annotations[release.HookAnnotation]; !isHook {
		return true, nil
	}
	kept, err := e.manifestsOf(map[string]string{"document": document})
	return len(kept) > 0, err
}

// RenderPinnedByHelm is RenderPinned by Helm's own template engine, which parses the chart anew on each call.
// It is the reference for the quick ways, and takes over where they cannot be sure. Only Helm 4's engine lets its
// functions be replaced, so it serves both majors.
func RenderPinnedByHelm(
	e Engine, chart *Chart, user map[string]any, options RenderOptions, seed Seed,
) (*Pinned, error) {
	result, err := e.Compute(chart, user)
	if err != nil {
		return &Pinned{}, err
	}
	pins := &replay.Pins{Mode: options.mode(seed)}
	files, err := newRenderer(e, chart, options).byHelm(result, pins.Funcs())
	return &Pinned{Files: files, Random: pins.Random, Refused: pins.Refused, Excused: pins.Excused}, err
}

// prepare takes what Compute or Predict returns, and adds the dot that the root chart's templates start with.
func (r renderer) prepare(result *Result, err error) (*replay.Program, map[string]any, error) {
	if err != nil {
		return nil, nil, err
	}
	return r.mount(result)
}

func (r renderer) mount(result *Result) (*replay.Program, map[string]any, error) {
	top, err := r.topValues(result)
	if err != nil {
		return nil, nil, err
	}
	root := result.root(r.chart)
	chart := mounted(root)
	if r.secretsOnly {
		r.keepForSecrets(chart)
	}
	dot := replay.Dot(chart, top)
	if r.engine.Major() == 3 {
		useChartStructs(dot, root, true)
	}
	return r.cache.Program(chart), dot, nil
}

// finish turns to Helm's engine for a result that is not sure, and for the words of an error.
func (r renderer) finish(result replay.Result, user map[string]any, seed Seed) (*Pinned, error) {
	if result.Unsure {
		return RenderPinnedByHelm(r.engine, r.chart, user, r.options, seed)
	}
	pinned := &Pinned{Files: result.Files, Random: result.Random, Refused: result.Refused, Excused: result.Excused}
	if result.Err == nil || errors.Is(result.Err, replay.ErrEndless) {
		return pinned, result.Err
	}
	return pinned, &templateError{sync.OnceValue(func() error {
		_, err := RenderPinnedByHelm(r.engine, r.chart, user, r.options, seed)
		return cmp.Or(err, result.Err)
	})}
}

// templateError puts off the render that gives Helm's message, because most failed probes are only counted.
type templateError struct{ byHelm func() error }

func (e *templateError) Error() string { return e.byHelm().Error() }
