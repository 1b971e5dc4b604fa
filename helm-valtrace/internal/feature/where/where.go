// Package where finds the keys that set a field of the manifests, also for a field that is not rendered yet.
//
// It gives a likely key a sample value, renders, and looks for the sample in the field. Names and the text of the
// templates only say which keys to try first, so every answer rests on a render.
package where

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// ErrNoRender says that the chart does not render with the user's own values.
var ErrNoRender = errors.New("the chart does not render")

// Answer is one key that sets the field.
type Answer struct {
	Key string `json:"key" secret:"key"`
	// Objects are all those in which it does so, the chosen ones first. Field is its place in the first of them.
	Objects []string `json:"objects"`
	Field   string   `json:"field"`
	// Example is the YAML that was rendered, with the switches of Needs in it.
	Example string   `json:"example"`
	Needs   []string `json:"needs"`
	// Asks is what the chart demands on top, by fail or required, once those switches are on.
	Asks string `json:"asks,omitempty"`
	// Replaces is the place of the list that the key holds now, whose items the example would discard.
	Replaces *diag.Origin `json:"replaces,omitempty"`

	field manifest.Field
	rank  rank
}

// Unsettable is an object that could have the field, and in which no key sets it.
type Unsettable struct {
	Object   string      `json:"object"`
	Template diag.Origin `json:"template"`
}

// Result is what a search has found.
type Result struct {
	Answers    []Answer
	Unsettable []Unsettable
	// List is set if no key sets the field alone, and the answers are for the list that it lies in.
	List string
	// Objects names all that the user's own values render, and Files holds their text.
	Objects, Files []string
	// Excused is what the chart demands of the user's own values, by fail or required.
	Excused string
}

// Search looks for keys in one release. It contacts no cluster.
type Search struct {
	Trace   *provenance.Trace
	Options engine.RenderOptions
	// Schemas, if set, rule out the examples that Helm would refuse.
	Schemas *schema.Set
	// Chooses reports whether the question is about an object, which is named as Kind/name. Nil chooses all.
	Chooses func(object string) bool
}

// finder is one search at work.
type finder struct {
	Search
	query   Query
	reads   *references.Index
	checker *strict.Checker
	known   map[string][]any
	// base is the render of the user's own values, and chosen are its objects that the question is about.
	base   *engine.Pinned
	chosen []rendered
	// values and keys are all that the chart has, in subcharts that are off too.
	values map[string]any
	keys   []values.Path

	defined      map[string]func() string
	mentions     workers.Memo[string, map[string][]mention]
	probers      workers.Memo[string, *engine.Prober]
	placesByKind map[string][]place
	parsed       workers.Memo[string, []manifest.Object]
	blocks       blocks.Cache
	switched     workers.Memo[string, *engine.Pinned]
}

// Find answers a query.
func (s Search) Find(ctx context.Context, query Query) (Result, error) {
	f, objects, err := s.newFinder(ctx, query)
	if err != nil {
		return Result{}, err
	}
	result := Result{Files: slices.Collect(maps.Values(f.base.Files)), Excused: f.base.Excused}
	for _, one := range objects {
		result.Objects = append(result.Objects, one.ID().String())
		if s.Chooses == nil || s.Chooses(one.ID().String()) {
			f.chosen = append(f.chosen, one)
		}
	}
	result.Answers, result.Unsettable = f.search(ctx, query)
	places := f.allPlaces()
	if list := listAround(places[0]); len(result.Answers) == 0 && list != nil {
		if answers, unsettable := f.search(ctx, list); len(answers) > 0 {
			result.Answers, result.Unsettable, result.List = answers, unsettable, list.String()
		}
	}
	if ctx.Err() == nil && len(result.Answers)+len(result.Unsettable) == 0 && len(f.chosen) > 0 {
		f.query = query
		return result, f.unknownField()
	}
	return result, ctx.Err()
}

// newFinder also returns the objects of the user's own render.
func (s Search) newFinder(ctx context.Context, query Query) (f *finder, objects []rendered, err error) {
	s.Options.Lenient = true // a chart that lacks a required value can still say which key sets a field
	f = &finder{Search: s, checker: strict.New(), known: parseKnownSamples(), values: allValues(s.Trace)}
	cancelled := workers.All(ctx,
		f.prober().Learn,
		func() {
			if f.base, err = f.prober().Own(); err == nil {
				objects = f.baseObjects()
			}
		},
		func() {
			f.reads = references.Scan(ctx, s.Trace)
			f.keys = allKeys(s.Trace, f.reads, f.values)
		},
		func() {
			f.defined = definitionsOf(s.Trace.Chart.All())
			f.mentionsOf(ctx, query.last())
		})
	if cancelled != nil {
		return nil, nil, cancelled
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrNoRender, err)
	}
	return f, objects, nil
}

// search tries the likely keys. Before it says that no key sets the field of an object, it tries the unlikely ones.
func (f *finder) search(ctx context.Context, query Query) ([]Answer, []Unsettable) {
	f.query, f.placesByKind = query, map[string][]place{}
	places := f.allPlaces()
	proofs := f.proveAll(ctx, nil, places, func(p place) []candidate { return f.likelyCandidates(ctx, p) })
	if left := f.unanswered(proofs); len(left) > 0 {
		proofs = f.proveAll(ctx, proofs, places, func(p place) []candidate {
			return f.unlikelyCandidates(ctx, p, f.havingPlace(left, p))
		})
	}
	unsettable := []Unsettable{}
	for _, one := range f.unanswered(proofs) {
		template := f.Trace.Template(one.file).Origin()
		unsettable = append(unsettable, Unsettable{Object: one.ID().String(), Template: template})
	}
	return f.answers(proofs), unsettable
}

// proveAll adds a proof for each further key that has one.
func (f *finder) proveAll(
	ctx context.Context, proofs []*proof, places []place, candidatesAt func(place) []candidate,
) []*proof {
	isProved := lists.Set(proofs, func(p *proof) string { return p.key.String() })
	isTried := map[string]bool{}
	for _, p := range places {
		samples := asYAML(f.samplesFor(p))
		candidates := slices.DeleteFunc(candidatesAt(p), func(c candidate) bool {
			key := c.key.String()
			isOld := isProved[key] || isTried[key+samples]
			isTried[key+samples] = true
			return isOld
		})
		found := make([]*proof, len(candidates))
		_ = workers.Each(ctx, candidates, func(i int, c candidate) { // Find reports a cancelled context
			found[i] = f.prove(c)
		})
		for _, one := range found {
			if one != nil {
				proofs, isProved[one.key.String()] = append(proofs, one), true
			}
		}
	}
	return proofs
}

func (f *finder) havingPlace(objects []rendered, p place) []rendered {
	return slices.DeleteFunc(slices.Clone(objects), func(one rendered) bool {
		return !slices.ContainsFunc(f.placesIn(one.Object), p.isLike)
	})
}

// unanswered returns the chosen objects that have or could have the field, and that no proof has reached.
func (f *finder) unanswered(proofs []*proof) []rendered {
	isReached := map[manifest.ID]bool{}
	for _, p := range proofs {
		for _, h := range p.hits {
			isReached[h.ID()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(f.chosen), func(one rendered) bool {
		return isReached[one.ID()] || len(f.placesIn(one.Object)) == 0
	})
}
