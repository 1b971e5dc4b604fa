package review

import (
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// objectChange is one object of either side. It has no effects if both sides have it alike.
type objectChange struct {
	from, to located
	// effects are its changed fields or, for an object that comes or goes, that alone.
	effects []*effect
}

// effect is one change in the manifests, with the edits that probes have linked to it.
type effect struct {
	// field is zero for a whole object.
	field manifest.FieldChange
	// restoredBy are the edits whose undoing brings the old state back, and movedBy those that only change the new one.
	restoredBy, movedBy []*edit
	// byChart says that the chart's templates have a part in it.
	byChart bool
}

func (o *objectChange) isWhole() bool { return o.from.Object == nil || o.to.Object == nil }

// isSameObject pairs two objects although only one of them spells its namespace out.
func isSameObject(a, b manifest.ID) bool {
	return a.Kind == b.Kind && a.Name == b.Name && (a.Namespace == b.Namespace || a.Namespace == "" || b.Namespace == "")
}

// match returns for each object of from the index of its counterpart in to, or manifest.NoMatch.
// A renamed object has none, because Kubernetes deletes the old one.
func match(from, to []located) []int {
	ids := func(objects []located) []manifest.ID {
		all := make([]manifest.ID, len(objects))
		for i, object := range objects {
			all[i] = object.ID()
		}
		return all
	}
	return manifest.Match(ids(from), ids(to), func(a, b manifest.ID) bool { return a == b }, isSameObject)
}

func (c *comparison) compareObjects() {
	before, after := c.before.all(), c.after.all()
	for _, object := range after {
		c.objects = append(c.objects, &objectChange{to: object})
	}
	matches := match(before, after)
	c.matchRandomNames(before, after, matches)
	for i, j := range matches {
		if j == manifest.NoMatch || c.leavesHelm(before[i], after[j]) {
			c.objects = append(c.objects, &objectChange{from: before[i]})
		} else {
			c.objects[j].from = before[i]
		}
	}
	for _, o := range c.objects {
		if o.isWhole() {
			o.effects = []*effect{{}}
			continue
		}
		for _, field := range changedFields(o.from.Object, o.to.Object) {
			o.effects = append(o.effects, &effect{field: field})
		}
	}
	c.objects = slices.DeleteFunc(c.objects, c.isUnappliedCRD)
}

// changedFields cuts a difference into the same fields as the report does.
func changedFields(from, to manifest.Object) []manifest.FieldChange {
	var fields []manifest.FieldChange
	for _, object := range objectdiff.Compare([]manifest.Pair{{From: from, To: to}}, objectdiff.NoCauses) {
		for _, field := range object.Fields {
			fields = append(fields, field.Plain())
		}
	}
	return fields
}

// showObjects fills in the report's objects, and returns their risks.
func (c *comparison) showObjects() diag.List {
	change := risk.Change{
		KubeVersion: c.To.Options.KubeVersion, Fate: c.Fate, ShownAs: map[manifest.ID]manifest.ID{},
		Random: map[manifest.ID][]manifest.Field{}, WasRandom: map[manifest.ID][]manifest.Field{},
	}
	change.Fate.Known = c.leftCRDs()
	change.Fate.New.ServerSide = c.Fate.New.Tool == deploy.Helm && c.To.Trace != nil && c.To.Trace.Chart.Engine.Major() > 3
	before, after := c.secondRender(c.From, c.before), c.secondRender(c.To, c.after)
	for _, o := range c.objects {
		pair := manifest.Pair{From: o.from.Object, To: o.to.Object}
		shown := manifest.Pair{From: markRandom(o.from, before), To: markRandom(o.to, after)}
		if c.From.Deployed && !o.isWhole() {
			shown.To = keepDeployed(shown.From, shown.To)
			pair.To = shown.To
		}
		change.Pairs = append(change.Pairs, pair)
		change.ShownAs[pair.From.ID()], change.ShownAs[pair.To.ID()] = shown.From.ID(), shown.To.ID()
		if o.to.Text("kind") == "Secret" && !o.isWhole() {
			change.Random[o.to.ID()] = randomFields(o.to, after)
			change.WasRandom[o.to.ID()] = randomFields(o.from, before)
		}
		if len(o.effects) > 0 {
			compared := objectdiff.Compare([]manifest.Pair{shown}, objectdiff.NoCauses)
			c.app.Objects = append(c.app.Objects, c.withCauses(o, compared)...)
		}
	}
	change.Objects = c.app.Objects
	c.keepRegenerated(c.To, change.Random)
	c.keepRegenerated(c.From, change.WasRandom)
	waiting, findings := c.findWaiting()
	change.Fate.Waiting = waiting
	judged := c.judge(change)
	c.app.Take(judged)
	return append(judged.Risks, findings...)
}

// secondRender returns a side under another seed, or nil if nothing in it is random.
func (c *comparison) secondRender(side Side, first *rendering) *rendering {
	if !first.random {
		return nil
	}
	second, err := side.inputs().render(engine.SecondSeed, first)
	if err != nil {
		return nil
	}
	return second
}

// keepRegenerated leaves out the random fields whose values the chart keeps on an upgrade.
func (c *comparison) keepRegenerated(side Side, byObject map[manifest.ID][]manifest.Field) {
	count := 0
	for _, fields := range byObject {
		count += len(fields)
	}
	if count == 0 || c.Templated || side.Options.Cluster != nil { // a real lookup has had its chance
		return
	}
	found, _ := random.Search{Trace: side.Trace, Options: side.Options}.Find() // this side has rendered before
	for id, fields := range byObject {
		byObject[id] = slices.DeleteFunc(fields, func(field manifest.Field) bool {
			return slices.ContainsFunc(found, func(f random.Field) bool {
				return f.Object == id.String() && f.Field == field.String() && !f.Changes(false)
			})
		})
	}
}

// withCauses gives each field of an object the causes of its effect. The fields of a new object have the object's.
func (c *comparison) withCauses(o *objectChange, objects []objectdiff.Object) []objectdiff.Object {
	for i := range objects {
		object := &objects[i]
		if o.isWhole() {
			object.Causes = c.causes(o, o.effects[0])
		}
		byField := map[string]*effect{}
		for _, one := range o.effects {
			byField[fmt.Sprint(one.field.Change, one.field.Field)] = one
		}
		for j, field := range object.Fields {
			object.Fields[j].Causes = object.Causes
			if one := byField[fmt.Sprint(field.Change, field.Field)]; one != nil {
				object.Fields[j].Causes = c.causes(o, one)
			}
		}
	}
	return objects
}

// causes prefers the edits that undo an effect by themselves.
func (c *comparison) causes(o *objectChange, e *effect) []manifest.Cause {
	switch c.app.Change {
	case values.Added:
		return []manifest.Cause{{Kind: ByRelease, Origin: c.To.Origin}}
	case values.Removed:
		return []manifest.Cause{{Kind: ByRelease, Origin: c.InBase(c.From.Origin)}}
	}
	edits := e.restoredBy
	if len(edits) == 0 {
		edits = e.movedBy
	}
	var causes []manifest.Cause
	for _, one := range edits {
		switch {
		case one == c.stepEdit:
			causes = append(causes, c.placeInSteps(o, e.field))
		case one.lines != nil:
			causes = append(causes, c.placeInFile(one, e.field))
		default:
			causes = append(causes, c.placeInList(one, e.field))
		}
	}
	if len(causes) == 0 || e.byChart {
		causes = lists.AppendNew(causes, c.placeInTemplate(o, e.field))
	}
	return c.atUpgrades(causes)
}
