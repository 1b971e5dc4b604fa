package where

import (
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
	"kustz-valtrace/shared/values"
)

// rendered is one object, and the template that made it.
type rendered struct {
	manifest.Object
	file string
	// scope is the path of the template's chart.
	scope values.Path
}

// hit is a field in which a sample has arrived.
type hit struct {
	rendered
	field manifest.Field
}

// proof is a value for a key, with the render that shows it in the field.
type proof struct {
	setting
	needs []setting
	hits  []hit
	// asks is what the chart still demands by fail or required, once the switches are on.
	asks string
}

// objectsIn returns none for output that is not YAML, which proves nothing.
func (f *finder) objectsIn(file, text string) []manifest.Object {
	return f.parsed.Get(text, func() []manifest.Object {
		objects, _ := f.blocks.Objects(file, text)
		return objects
	})
}

// prober returns the prober for the user's values with some subcharts switched on.
// One is quick only while the same subcharts are on.
func (f *finder) prober(subcharts ...setting) *engine.Prober {
	return f.probers.Get(labelOf(subcharts), func() *engine.Prober {
		if len(subcharts) == 0 {
			return f.Trace.Prober(f.Options)
		}
		user := loader.MergeMaps(f.Trace.User.Values, treeOf(subcharts))
		return engine.NewProber(f.Trace.Chart.Engine, f.Trace.Chart.Chart, user, f.Options)
	})
}

// render lays settings over the user's values. It returns nil if the chart does not render.
func (f *finder) render(settings ...setting) *engine.Pinned {
	subcharts := slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return !s.isForSubchart })
	prober := f.prober(subcharts...)
	pinned, err := prober.Render(loader.MergeMaps(prober.User(), treeOf(settings)), engine.FirstSeed)
	if err != nil {
		return nil
	}
	return pinned
}

// trial is one value for a candidate, and the sample that must arrive for it.
type trial struct {
	candidate
	value, sample any
}

// prove tries a key with each sample in each of its forms, and with as few switches as will do.
func (f *finder) prove(c candidate) *proof {
	var trials []trial
	for _, sample := range f.samplesFor(c.place) {
		if sample == sampleText {
			sample = "my-" + strings.ToLower(strings.Join(word.FindAllString(c.key[len(c.key)-1], -1), "-"))
		}
		for _, form := range formsOf(sample, f.valueOf(c.key)) {
			// Only a key that is named for a block takes it as text. Any other, such as a name, would break all.
			if _, isText := form.(string); !isText || c.place.isScalar() || isNamedFor(c.key, c.place.name()) {
				trials = append(trials, trial{candidate: c, value: form, sample: sample})
			}
		}
	}
	if len(trials) == 0 {
		return nil
	}
	for _, needs := range f.switchSets(c) {
		for _, one := range trials {
			if found := f.try(one, needs); found != nil {
				return f.withFewestNeeds(one, found)
			}
		}
	}
	return nil
}

// withFewestNeeds drops each switch that the proof holds without. The key was tried with none already.
func (f *finder) withFewestNeeds(one trial, found *proof) *proof {
	for i := len(found.needs) - 1; i >= 0 && len(found.needs) > 1 && !found.needs[i].isForSubchart; i-- {
		if fewer := f.try(one, slices.Delete(slices.Clone(found.needs), i, i+1)); fewer != nil {
			found = fewer
		}
	}
	return found
}

// try renders once, and returns a proof if the sample arrives in the field of a chosen object.
func (f *finder) try(one trial, needs []setting) *proof {
	s := setting{key: one.key, value: one.value}
	settings := append(slices.Clip(needs), s)
	after := f.render(settings...)
	if after == nil {
		return nil
	}
	var files []string
	sign := longestText(one.sample)
	for file, text := range after.Files {
		if text == f.base.Files[file] || engine.IsNotes(file) {
			continue
		}
		if strings.Contains(text, sign) || one.place.takesText() && strings.Contains(text, "kind: Secret") {
			files = append(files, file)
		}
	}
	if !slices.ContainsFunc(files, f.mayBeChosen) {
		return nil
	}
	before := f.switched.Get(labelOf(needs), func() *engine.Pinned { return f.render(needs...) })
	if before == nil {
		before = f.base // the switches need this very key
	}
	if after.Excused != "" && after.Excused != before.Excused {
		return nil // the chart refuses the value
	}
	found := &proof{setting: s, needs: needs}
	if after.Excused != f.base.Excused {
		found.asks = after.Excused
	}
	for _, file := range slices.Sorted(slices.Values(files)) {
		found.hits = append(found.hits, f.hitsIn(file, before.Files[file], after.Files[file], one)...)
	}
	if !slices.ContainsFunc(found.hits, f.isChosenHit) || !f.keepsSchemas(settings) {
		return nil
	}
	return found
}

func (f *finder) isChosenHit(h hit) bool { return f.Chooses == nil || f.Chooses(h.ID().String()) }

// mayBeChosen saves parsing the output of other templates, if the question is about some of the rendered objects.
func (f *finder) mayBeChosen(file string) bool {
	isFromFile := func(one rendered) bool { return one.file == file }
	return f.Chooses == nil || len(f.chosen) == 0 || slices.ContainsFunc(f.chosen, isFromFile)
}

// hitsIn returns the fields of a template's objects that hold the sample now, and did not before.
func (f *finder) hitsIn(file, before, after string, one trial) []hit {
	if before == after {
		return nil
	}
	var hits []hit
	objects := f.objectsIn(file, after)
	for i, object := range objects {
		shape := f.checker.Shape(object)
		for _, field := range f.query.fieldsIn(object, shape) {
			// A key that renames an object makes another one, which may have held the sample all along.
			old := counterpart(f.objectsIn(file, before), objects, i)
			if !holds(field.In(object), one.sample) || holds(field.In(old), one.sample) {
				continue
			}
			isAccepted := shape.At(field) != nil && len(shape.At(field).Check(field.In(object))) == 0
			wasThere := field.In(old) != nil
			if wasThere && (isAccepted || isFaulty(shape.At(field), field.In(old))) ||
				isAccepted && f.isField(shape, field, one) {
				hits = append(hits, hit{rendered: rendered{Object: object, file: file}, field: field})
			}
		}
	}
	return hits
}

// isField tells a new field from a namesake in a map that takes any name, such as a label called hostname.
func (f *finder) isField(shape *strict.Shape, field manifest.Field, one trial) bool {
	first := f.query.startIn(field)
	around := shape.At(field[:first])
	isUndescribed := around.Type == strict.Anything || first == 0 && around.Element != nil
	return around.Fields[field[first].Name] != nil || isUndescribed && !one.isGuess
}

// isFaulty reports whether Kubernetes would refuse a value, which is then no fault of a sample's.
func isFaulty(shape *strict.Shape, value any) bool {
	return shape != nil && len(shape.Check(value)) > 0
}

// counterpart returns the object of an earlier render that has the same identity or, after a renaming, the same place.
func counterpart(before, after []manifest.Object, index int) manifest.Object {
	if i := slices.IndexFunc(before, func(old manifest.Object) bool { return old.ID() == after[index].ID() }); i >= 0 {
		return before[i]
	}
	if len(before) == len(after) {
		return before[index]
	}
	return nil
}

// keepsSchemas reports whether each schema that takes the user's values takes them with the settings too.
func (f *finder) keepsSchemas(settings []setting) bool {
	if f.Schemas == nil {
		return true
	}
	changed := loader.MergeMaps(f.Trace.Values, treeOf(settings))
	for _, view := range f.Trace.Views(settings[len(settings)-1].key) {
		before, _ := values.Lookup(f.Trace.Values, view.Scope)
		after, _ := values.Lookup(changed, view.Scope)
		if !view.Enabled {
			before, _ = values.Lookup(f.values, view.Scope)
			after, _ = values.Lookup(loader.MergeMaps(f.values, treeOf(settings)), view.Scope)
		}
		if !f.Schemas.Accepts(view.Chart, after) && f.Schemas.Accepts(view.Chart, before) {
			return false
		}
	}
	return true
}

// baseObjects returns the objects of the user's own render that may matter. A CRD is large, and has no field to set.
func (f *finder) baseObjects() []rendered {
	var objects []rendered
	for _, file := range slices.Sorted(maps.Keys(f.base.Files)) {
		text := f.base.Files[file]
		if engine.IsNotes(file) || strings.Contains(text, "\nkind: CustomResourceDefinition") {
			continue
		}
		var scope values.Path
		if sub := f.Trace.Template(file).Subchart; sub != nil {
			scope = sub.Path
		}
		for _, object := range f.objectsIn(file, text) {
			objects = append(objects, rendered{Object: object, file: file, scope: scope})
		}
	}
	return objects
}
