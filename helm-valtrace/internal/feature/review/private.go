package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
)

// A template can turn a private value into any text, and no mask finds it there. So errors and names are shown only
// if they are the same in a render that has stand-ins for those values.

// withStandIns returns the new side without the values that no commit has, or false if it has none.
func (in Input) withStandIns() (inputs, bool) {
	if in.IsPrivate == nil || in.To.Trace == nil || in.Secrets.Show {
		return inputs{}, false
	}
	fetched := map[string]bool{}
	for _, layer := range in.To.Trace.User.Layers {
		fetched[layer.Root.Origin.Source] = layer.Getter != ""
	}
	probed, known, found := in.To.inputs(), in.Secrets.Freeze(), false
	for _, key := range in.To.Trace.User.Root.Keys() {
		file := in.Secrets.Files.Lookup(key.Origin.Source)
		mayBePrivate := key.Origin.Kind == diag.SetFile || fetched[key.Origin.Source]
		if file != nil && file.IsSecret() && in.IsPrivate(file.Name) || mayBePrivate && isSecret(known, key.Path, key.Value) {
			probed, found = probed.with(key.Path, standIn(key.Value)), true
		}
	}
	return probed, found
}

// mayLintRender is false where lint would quote what the change's templates make of a private value.
func (in Input) mayLintRender(isSameChart bool) bool {
	_, hasPrivate := in.withStandIns()
	return !hasPrivate || isSameChart && !strings.Contains(fmt.Sprint(in.To.Trace.User.Values), "{{")
}

// standIn keeps the shape of a value, and nothing of its text.
func standIn(value any) any {
	return values.MapScalars(value, func(scalar any) any {
		switch scalar.(type) {
		case nil, bool:
			return scalar
		case string:
			return "standin0"
		}
		return float64(1)
	})
}

// withoutPrivateText takes the findings about a new side whose pinned render has ended in failure.
func (c *comparison) withoutPrivateText(findings diag.List, failure error) diag.List {
	in, hasPrivate := c.withStandIns()
	if !hasPrivate {
		return findings
	}
	_, other := in.render(engine.FirstSeed, nil)
	for _, finding := range findings {
		if other != nil && other.Error() == failure.Error() {
			finding.Message = "the chart does not render: " + other.Error()
		} else {
			finding.Message = "the chart does not render, and the error may quote a value that no commit has"
			finding.Hint = "--show-secrets prints it"
		}
	}
	return findings
}

// withholdPrivateNames drops both renders if the change has a template make a name of a private value.
func (c *comparison) withholdPrivateNames() {
	isTemplate := func(e *edit) bool {
		value, _ := values.Lookup(c.To.Trace.Values, e.path)
		return len(e.path) > 0 && strings.Contains(fmt.Sprint(value), "{{")
	}
	if c.hasBothSides() && !c.files.differs && !slices.ContainsFunc(c.edits, isTemplate) {
		return
	}
	in, hasPrivate := c.withStandIns()
	if !hasPrivate {
		return
	}
	harmless := c.before.names()
	if other, err := in.render(engine.FirstSeed, c.after); err == nil {
		maps.Copy(harmless, other.names())
	}
	for name := range c.after.names() {
		if !harmless[name] {
			c.before, c.after, c.app.Failed = nil, nil, true
			c.app.Unchecked = append(c.app.Unchecked, report.Unchecked{
				Reason: "a template may make a name of a value that no commit has, so the objects are not shown",
				Fix:    "look at them with --show-secrets, and publish nothing of that",
			})
			return
		}
	}
}

// names returns what a report never masks: the identities of the objects, and the paths of their fields.
func (r *rendering) names() map[string]bool {
	names := map[string]bool{}
	for _, object := range r.all() {
		id := object.ID()
		eachField(strings.Join([]string{id.Group, id.Kind, id.Namespace, id.Name}, "/"), map[string]any(object.Object),
			func(path string, _ any) { names[path] = true })
	}
	return names
}
