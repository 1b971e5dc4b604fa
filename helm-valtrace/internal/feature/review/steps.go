package review

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// alignSteps gives a side without steps an empty one if the other has any. kustomize respells some fields, such as
// empty annotations, and a first patch must not seem to have changed those.
func (c *comparison) alignSteps() {
	for _, sides := range [][2]*Side{{&c.From, &c.To}, {&c.To, &c.From}} {
		if own, other := &sides[0].After, sides[1].After; len(own.Steps) == 0 && len(other.Steps) > 0 {
			own.Steps = []target.Step{provider.NewStep(other.Steps[0].Builder, ".", sides[0].Origin, nil)}
		}
	}
}

// stepEdits has one edit for all that follows Helm. placeInSteps finds its line for each field.
func (c *comparison) stepEdits() []*edit {
	if c.Steps == nil {
		return nil
	}
	undo := func(in inputs) inputs {
		in.after = c.From.After
		return in
	}
	c.stepEdit = &edit{cause: manifest.Cause{Kind: manifest.ByManifest, Origin: c.To.Origin}, undo: undo}
	return []*edit{c.stepEdit}
}

// postRender returns a render as the release's tool leaves it.
func (in inputs) postRender(helms *rendering) (_ *rendering, err error) {
	if !postrender.IsNeeded(in.after) {
		return helms, nil
	}
	r := &rendering{texts: map[string]string{}, objects: map[string][]manifest.Object{}, random: helms.random}
	input := maps.Clone(helms.texts)
	for file, text := range input {
		if postrender.IsCRDFile(file) && !in.after.CRDs.ArePatched { // too large to read again for nothing
			r.texts[file], r.objects[file] = text, helms.objects[file]
			delete(input, file)
		}
	}
	r.helms, r.documents = helms, engine.Documents(input)
	// Like a template, it runs to its end.
	if r.steps, err = postrender.Run(context.Background(), in.after, in.engine.Major(), r.documents); err != nil {
		return nil, err
	}
	for _, object := range r.steps.Objects {
		data, _ := json.Marshal(object.Object) // it has come from JSON
		r.texts[object.File] += string(data)
		r.objects[object.File] = append(r.objects[object.File], object.Object)
	}
	return r, nil
}

// byHelm returns the render before its steps. It may be called on nil.
func (r *rendering) byHelm() *rendering {
	if r == nil {
		return nil
	}
	return cmp.Or(r.helms, r)
}

// traced returns an object with the lines of the steps that wrote it. It has no Node for one that does not exist.
func (r *rendering) traced(object located) kustomize.Object {
	if object.Object == nil {
		return kustomize.Object{}
	}
	if r.steps != nil {
		isElsewhere := func(o postrender.Object) bool { return o.File != object.file }
		inFile := slices.DeleteFunc(slices.Clone(r.steps.Objects), isElsewhere)
		if len(inFile) > 0 && inFile[object.index].Traced.Node != nil {
			return inFile[object.index].Traced
		}
	}
	// A hook may have no name.
	named := values.Put(object.Object, values.Path{"metadata", "name"}, object.ID().Name)
	return kustomize.Object{Node: values.FromPlain(named, postrender.OutputOf(object.file))}
}

// placeInSteps returns the edited line after Helm that is behind an effect.
func (c *comparison) placeInSteps(o *objectChange, field manifest.FieldChange) manifest.Cause {
	cause := c.stepEdit.cause
	if o.isWhole() {
		if _, at := c.after.fateOf(o.either()); c.Steps.Sides.IsWritten(at) {
			return manifest.Cause{Kind: cause.Kind, Origin: at}
		}
	}
	found := c.Steps.Causes(c.before.traced(o.from), c.after.traced(o.to), field)[0]
	if found.Origin.Line == 0 || strings.HasSuffix(found.Origin.Source, postrender.OutputOf(o.either().file).Source) {
		return cause // no line that the steps read is edited
	}
	return found
}

// fateOf returns what the steps have made of one of Helm's objects, or else the line that has deleted it.
func (r *rendering) fateOf(object located) (postrender.Object, diag.Origin) {
	for i, document := range r.documents {
		if document.File != object.file {
			continue
		}
		if parsed, _ := manifest.Parse([]byte(document.Text)); len(parsed) == 0 || parsed[0].ID() != object.ID() {
			continue
		}
		if j := slices.IndexFunc(r.steps.Objects, func(o postrender.Object) bool { return o.Document == i }); j >= 0 {
			return r.steps.Objects[j], diag.Origin{}
		}
		return postrender.Object{}, r.steps.Deleted[i]
	}
	return postrender.Object{}, diag.Origin{}
}

// overriddenByStep returns the line after Helm that hides what some edits do to Helm's output. It is zero if none does.
func (c *comparison) overriddenByStep(edits []*edit) diag.Origin {
	if c.after == nil || c.after.steps == nil {
		return diag.Origin{}
	}
	in := c.To.inputs()
	for _, e := range edits {
		in = e.undo(in)
	}
	in.after = target.After{}
	undone, err := in.render(engine.FirstSeed, c.after)
	if err != nil {
		return diag.Origin{}
	}
	now, old := c.after.helms.all(), undone.all()
	for i, j := range match(now, old) {
		if j != manifest.NoMatch && sameObject(now[i].Object, old[j].Object) {
			continue
		}
		final, deletedAt := c.after.fateOf(now[i])
		if deletedAt.Source != "" {
			return deletedAt
		}
		if j == manifest.NoMatch {
			continue
		}
		for _, field := range manifest.DiffFields(old[j].Object, now[i].Object) {
			if at := final.Writer(field.Path()); at.Source != "" {
				return at
			}
		}
	}
	return diag.Origin{}
}

// idleSteps lists the edited lines of the steps that a later one overrides, or else the first if none has an effect.
func (c *comparison) idleSteps() []report.Ineffective {
	if c.stepEdit == nil || c.before == nil || c.after == nil || c.after.steps == nil {
		return nil
	}
	traced := func(r *rendering) (objects []kustomize.Object) {
		for _, object := range r.all() {
			if !postrender.IsCRDFile(object.file) {
				objects = append(objects, r.traced(object))
			}
		}
		return objects
	}
	list := c.Steps.Overridden(traced(c.before), traced(c.after), c.app.Objects)
	// A kustomization has other objects, for which its edit may be meant.
	isForOthers := slices.ContainsFunc(c.To.After.Steps, func(step target.Step) bool { return step.Inflates })
	if c.stepEdit.matters || isForOthers || len(c.app.Notes) > 0 {
		return list
	}
	for _, declared := range c.after.steps.Declared {
		postrender.Leaves(declared, func(field manifest.Field, leaf *values.Node) {
			if len(list) == 0 && len(field) > 0 && leaf.Origin.Line > 0 && c.Steps.Sides.IsWritten(leaf.Origin) {
				list = append(list, report.Ineffective{Key: field.String(), Origin: leaf.Origin, Reason: "changes no object"})
			}
		})
	}
	return list
}

// stepsOf returns what tells the edited lines of the steps after Helm. It is nil if the change leaves those alone.
func stepsOf(c *change.Change, pair change.Pair) *report.Builds {
	if !pair.StepsDiffer || c.Sides() == nil {
		return nil
	}
	builds := &report.Builds{Sides: c.Sides(), InBase: c.InBase}
	side := func(t *target.Target) *report.Build {
		settings := &values.Node{Kind: values.Map, Fields: map[string]*values.Node{}}
		for i, step := range t.After.Steps {
			settings = settings.WithField(strconv.Itoa(i), step.Options)
			isOther := func(name string) bool { return !slices.Contains(step.Files, name) }
			builds.Files = append(builds.Files, slices.DeleteFunc(slices.Clone(pair.Files), isOther)...)
		}
		return &report.Build{Origin: t.Origin, Settings: settings.WithField("options", t.After.Options)}
	}
	builds.From, builds.To = side(pair.From), side(pair.To)
	return builds
}
