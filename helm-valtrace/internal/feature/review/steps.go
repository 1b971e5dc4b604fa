package review

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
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
			request := kustomize.Request{Dir: ".", Overlay: values.FromPlain(map[string]any{}, sides[0].Origin)}
			own.Steps = []target.Step{{Builder: other.Steps[0].Builder, Request: request}}
		}
	}
}

// stepEdits has one edit for all that follows Helm. placeInSteps finds its line for each field.
func (c *comparison) stepEdits() []*edit {
	if !c.StepsDiffer {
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
	r.helms, r.documents = helms, postrender.Documents(input)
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

// traced returns an object with the lines of the steps that wrote it.
func (r *rendering) traced(object located) postrender.Object {
	if r.steps == nil || object.Object == nil {
		return postrender.Object{}
	}
	inFile := slices.DeleteFunc(slices.Clone(r.steps.Objects), func(o postrender.Object) bool {
		return o.File != object.file
	})
	if len(inFile) == 0 {
		return postrender.Object{}
	}
	return inFile[object.index]
}

// statement is one value that a step declares.
type statement struct {
	// place spells the field in a way that no other edit changes.
	place, text string
	field       manifest.Field
	at          diag.Origin
}

func statementsOf(side Side, output *rendering) (all []statement) {
	declared := []*values.Node{side.After.Options}
	if output.steps != nil {
		declared = append(declared, output.steps.Declared...)
	}
	for _, root := range declared {
		postrender.Leaves(root, func(field manifest.Field, leaf *values.Node) {
			if leaf.Origin.Line > 0 && len(field) > 0 && !isInline(field, leaf) {
				all = append(all, statement{spell(root, field), leaf.Text, field, leaf.Origin})
			}
		})
	}
	return all
}

// isInline reports whether a text is a patch or a plugin, which is declared by itself.
func isInline(field manifest.Field, leaf *values.Node) bool {
	holders := []string{"patches", "patchesStrategicMerge", "patchesJson6902", "transformers", "patch", "jsonOp"}
	return leaf.Items != nil || slices.Contains(holders, field[0].Name) && strings.ContainsAny(leaf.Text, "\n{")
}

// spell names the items on the way to a field by what they are about, so that a new item shifts no other.
func spell(node *values.Node, field manifest.Field) (text string) {
	for _, step := range field {
		node = nodeAt(node, manifest.Field{step})
		text += "/" + cmp.Or(step.Name, node.TextAt("name"), node.TextAt("path"))
	}
	return text
}

// editedStatements returns the statements that only the new side has, and those that only the old one has.
func (c *comparison) editedStatements() (written, deleted []statement) {
	before, after := statementsOf(c.From, c.before), statementsOf(c.To, c.after)
	byPlace := func(s statement) string { return s.at.Source + s.place + "=" + s.text }
	written, deleted = without(after, before, byPlace), without(before, after, byPlace)
	// Where an item gets another name, the rest of it has not been edited.
	byKey := func(s statement) string { return s.at.Source + " " + s.field[len(s.field)-1].Name + "=" + s.text }
	if now, old := without(written, deleted, byKey), without(deleted, written, byKey); len(now)+len(old) > 0 {
		return now, old
	}
	return written, deleted
}

func without(statements, others []statement, key func(statement) string) []statement {
	count := map[string]int{}
	for _, s := range others {
		count[key(s)]++
	}
	return slices.DeleteFunc(slices.Clone(statements), func(s statement) bool {
		count[key(s)]--
		return count[key(s)] >= 0
	})
}

// placeInSteps returns the edited line that writes a field, or that used to. Where only its target or its place in a
// list is edited, it is the nearest edited line.
func (c *comparison) placeInSteps(o *objectChange, field manifest.FieldChange) manifest.Cause {
	written, deleted := c.statements()
	oldField := field.FromField
	if oldField == nil {
		oldField = field.ToField
	}
	now := writersOf(c.after.traced(o.to), field.Path(), o.isWhole())
	old := writersOf(c.before.traced(o.from), oldField, o.isWhole())
	cause := c.stepEdit.cause
	if at, distance := nearest(written, now); distance == 0 {
		cause.Origin = at
	} else if gone, distance := nearest(deleted, old); distance == 0 && !isRewritten(written, gone) {
		cause.Origin = c.InBase(gone)
	} else if at, _ := nearest(written, slices.Concat(now, old, c.deleters(o))); len(written) > 0 {
		cause.Origin = at
	} else if len(deleted) > 0 {
		cause.Origin = c.InBase(gone)
	} else if len(now) > 0 {
		cause.Origin = now[0]
	}
	return cause
}

// isRewritten reports whether a line that is gone has another text now.
func isRewritten(written []statement, gone diag.Origin) bool {
	_, distance := nearest(written, []diag.Origin{gone})
	return distance == 0
}

// writersOf lists the lines of the steps that have a part in a field.
func writersOf(object postrender.Object, field manifest.Field, isWhole bool) (lines []diag.Origin) {
	if isWhole {
		field = manifest.Field{}.Key("metadata").Key("name")
	}
	if at := object.Writer(field); at.Source != "" {
		lines = append(lines, at)
	}
	if node, exists := object.Traced.At(field); exists {
		postrender.Leaves(node, func(_ manifest.Field, leaf *values.Node) {
			for _, write := range append([]*values.Node{leaf}, leaf.Replaced...) {
				if postrender.IsWritten(write) {
					lines = append(lines, write.Origin)
				}
			}
		})
	}
	return lines
}

// deleters lists the patches of either side that take an object of this kind and name out.
func (c *comparison) deleters(o *objectChange) (lines []diag.Origin) {
	for _, output := range []*rendering{c.after, c.before} {
		if _, at := output.fateOf(o.either()); at.Source != "" {
			lines = append(lines, at)
		}
	}
	return lines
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

// nearest returns the statement that is closest to any of some lines, or else the first, and how many lines it is away.
func nearest(statements []statement, lines []diag.Origin) (at diag.Origin, distance int) {
	distance = -1
	for _, line := range lines {
		for _, s := range statements {
			away := max(s.at.Line-line.Line, line.Line-s.at.Line)
			if s.at.Source == line.Source && (distance < 0 || away < distance) {
				at, distance = s.at, away
			}
		}
	}
	if distance < 0 && len(statements) > 0 {
		at = statements[0].at
	}
	return at, distance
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
		for _, change := range manifest.DiffFields(old[j].Object, now[i].Object) {
			if at := final.Writer(change.Path()); at.Source != "" {
				return at
			}
		}
	}
	return diag.Origin{}
}

// idleSteps lists the edited lines of the steps that a later one overrides wherever they write.
func (c *comparison) idleSteps() (list []report.Ineffective) {
	if c.stepEdit == nil || c.before == nil || c.after == nil || c.after.steps == nil {
		return nil
	}
	wins, losses := map[string]bool{}, map[string]report.Ineffective{}
	for _, object := range c.after.steps.Objects {
		postrender.Leaves(object.Traced.Node, func(field manifest.Field, leaf *values.Node) {
			wins[leaf.Origin.String()] = true
			for _, loser := range leaf.Replaced {
				if postrender.IsWritten(loser) {
					reason := "is overridden at " + leaf.Origin.String()
					losses[loser.Origin.String()] = report.Ineffective{Key: field.String(), Origin: loser.Origin, Reason: reason}
				}
			}
		})
	}
	written, _ := c.statements()
	for _, s := range written {
		line := s.at.String()
		if loss, isLost := losses[line]; isLost && !wins[line] && !c.isCause(s.at) {
			list, wins[line] = append(list, loss), true
		}
	}
	// A kustomization has other objects, for which its edit may be meant.
	if len(list) == 0 && len(written) > 0 && !c.stepEdit.matters && !c.To.After.Steps[0].Inflates && len(c.app.Notes) == 0 {
		list = append(list, report.Ineffective{
			Key: written[0].field.String(), Origin: written[0].at, Reason: "changes no object that Helm renders",
		})
	}
	return list
}

// isCause reports whether a line has an effect all the same, as a tag has on an image that a later step renames.
func (c *comparison) isCause(at diag.Origin) bool {
	isIt := func(cause manifest.Cause) bool { return cause.Origin.String() == at.String() }
	for _, object := range c.app.Objects {
		for _, field := range object.Fields {
			if slices.ContainsFunc(field.Causes, isIt) {
				return true
			}
		}
	}
	return false
}
