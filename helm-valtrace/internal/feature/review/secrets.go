package review

import (
	"context"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// learnSecrets records what either side puts into Secrets, and what its templates make of a secret value.
func (c *comparison) learnSecrets(ctx context.Context) {
	if c.Secrets.Show {
		return
	}
	sides := []Side{c.From, c.To}
	for i, output := range []*rendering{c.before, c.after} {
		if sides[i].Trace == nil || output == nil {
			continue
		}
		if output.steps != nil {
			output.steps.LearnSecrets(c.Secrets)
		}
		// A value may go into a Secret on one side, and only stand in a file on the other.
		for _, side := range sides {
			if side.Trace != nil {
				c.Secrets.LearnManifests(slices.Collect(maps.Values(output.byHelm().texts)), side.Trace.User.Values)
			}
		}
	}
	c.hideCounterparts()
	if c.showsDerivedText() {
		c.learnDerived(ctx, c.From, c.before)
		c.learnDerived(ctx, c.To, c.after)
	}
}

func isSecret(known *secret.Redactor, path values.Path, value any) bool {
	masked, _ := known.Value(path, value)
	return masked == secret.Masked(secret.Mask)
}

// hideCounterparts takes a key that is secret on one side for secret on the other, in the layers in which it loses,
// and in the fields that its edit rewrites.
func (c *comparison) hideCounterparts() {
	known := c.Secrets.Freeze()
	isSecretKey := func(path values.Path) bool {
		return slices.ContainsFunc([]Side{c.From, c.To}, func(side Side) bool {
			value, ok := values.Lookup(side.Trace.User.Values, path)
			_, isText := value.(string)
			return ok && isText && isSecret(known, path, value)
		})
	}
	for _, s := range c.quoted {
		if isSecretKey(s.path) {
			c.Secrets.Hide(s.path, s.node.Plain())
		}
	}
	secretEdits := map[*edit]bool{}
	for _, e := range c.edits {
		if e.from != nil && e.to != nil && isSecretKey(e.path) {
			secretEdits[e] = true
			c.Secrets.Hide(e.path, e.from.Plain())
			c.Secrets.Hide(e.path, e.to.Plain())
		}
	}
	known = c.Secrets.Freeze()
	for _, o := range c.objects {
		for _, one := range o.effects {
			for _, e := range slices.Concat(one.restoredBy, one.movedBy) {
				if secretEdits[e] && one.field.Change == values.Changed {
					c.hideField(known, one.field, e)
				}
			}
		}
	}
}

// hideField leaves a text alone in which the edit's secret can be found, so that the rest of it stays readable.
func (c *comparison) hideField(known *secret.Redactor, field manifest.FieldChange, e *edit) {
	for _, value := range []any{field.From, field.To} {
		text, isText := value.(string)
		if isText && !known.Finds(e.from.Value, text) && !known.Finds(e.to.Value, text) {
			c.Secrets.Hide(field.Path().Keys(), text)
		}
	}
}

// showsDerivedText reports whether a changed field holds text other than the very values that were edited.
func (c *comparison) showsDerivedText() bool {
	isPlain := func(value any) bool {
		_, isText := value.(string)
		return !isText && values.KindOf(value) <= values.Scalar || slices.ContainsFunc(c.edits, func(e *edit) bool {
			return e.from != nil && values.Equal(e.from.Value, value) || e.to != nil && values.Equal(e.to.Value, value)
		})
	}
	return slices.ContainsFunc(c.objects, func(o *objectChange) bool {
		return o.from.Object == nil || slices.ContainsFunc(o.effects, func(one *effect) bool {
			return !isPlain(one.field.From) || !isPlain(one.field.To)
		})
	})
}

// learnDerived finds by experiment the fields that a side's secret values reach, however a template transforms them.
func (c *comparison) learnDerived(ctx context.Context, side Side, output *rendering) {
	if side.Trace == nil || side.Deployed || output == nil {
		return
	}
	known := c.Secrets.Freeze()
	keys := slices.DeleteFunc(side.Trace.User.Root.Keys(), func(key values.Key) bool {
		return !isSecret(known, key.Path, key.Value)
	})
	if len(keys) == 0 {
		return
	}
	analysis := probe.New(side.Trace, side.Options)
	if verdicts, err := analysis.Judge(ctx, keys, func(values.Key) bool { return false }); err == nil {
		analysis.LearnSecrets(c.Secrets, verdicts)
	}
}
