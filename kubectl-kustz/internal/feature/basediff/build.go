package basediff

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/feature/compare"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/risk"
	"kustz-valtrace/shared/workers"
)

type heldObject struct {
	env string
	id  manifest.ID
}

// build builds the apps whose input differs. If one of them loses an object or changes its config, the other apps of
// its environment are built too, because one of them may still have that object, or read that config.
func (c *comparison) build(ctx context.Context, pairs []*pair) error {
	if err := workers.Each(ctx, pairs, func(_ int, p *pair) { p.build(ctx) }); err != nil {
		return err
	}
	reaches := map[string]bool{}
	for _, p := range pairs {
		env := p.label().Env
		reaches[env] = reaches[env] || slices.ContainsFunc(p.objects, isRemoved) ||
			slices.ContainsFunc(p.objects, risk.ChangesConfig)
	}
	var others monorepo.Apps
	for _, p := range pairs {
		if p.head != nil && reaches[p.head.Env] {
			others = append(others, p.head)
		}
	}
	err := others.Each(ctx, func(_ int, app *monorepo.App) error {
		if app.Objects != nil {
			return nil
		}
		return app.BuildEncrypted(ctx)
	})
	for _, p := range pairs {
		p.findNeighbours(pairs)
	}
	c.holders = map[heldObject]string{}
	for _, app := range slices.Backward(others) {
		for _, object := range app.Objects {
			c.holders[heldObject{app.Env, object.ID()}] = app.ID
		}
	}
	return err
}

// findNeighbours gathers the objects of the apps that may read config which this one changes.
func (p *pair) findNeighbours(pairs []*pair) {
	if !slices.ContainsFunc(p.objects, risk.ChangesConfig) {
		return
	}
	for _, other := range pairs {
		switch {
		case other.head == nil || other.head.Objects == nil || other.head.Env != p.head.Env || !p.head.Meets(other.head):
		case other.objects != nil:
			p.neighbours = append(p.neighbours, other.objects...)
		default:
			p.neighbours = append(p.neighbours, manifest.PairObjects(other.head.Objects, other.head.Objects)...)
		}
	}
}

func isRemoved(object manifest.Pair) bool { return object.To == nil }

func (p *pair) build(ctx context.Context) {
	if p.sameInput() {
		return
	}
	sides := slices.DeleteFunc(monorepo.Apps{p.base, p.head}, func(side *monorepo.App) bool { return side == nil })
	// The caller sees an interruption for itself.
	_ = sides.Each(ctx, func(_ int, side *monorepo.App) error { return side.Check(ctx) })
	if !slices.ContainsFunc(sides, (*monorepo.App).Unbuildable) {
		p.objects = compare.Environments(objectsOf(p.base), objectsOf(p.head))
	}
}

// sameInput reports whether kustomize would get the same files on both sides.
func (p *pair) sameInput() bool {
	if p.base == nil || p.head == nil || p.base.Broken() || p.head.Broken() {
		return false
	}
	old, oldErr := p.base.Project.Bundle("")
	now, nowErr := p.head.Project.Bundle("")
	same := func(a, b bundle.File) bool { return bytes.Equal(a.Data, b.Data) }
	return oldErr == nil && nowErr == nil && maps.EqualFunc(old.Files, now.Files, same)
}

func objectsOf(side *monorepo.App) []manifest.Object {
	if side == nil {
		return nil
	}
	return side.Objects
}

// keepHeld takes out of a pair the objects that it loses and that another app has, and returns a note on each.
func (c *comparison) keepHeld(p *pair) (notes []string) {
	p.objects = slices.DeleteFunc(p.objects, func(object manifest.Pair) bool {
		holder := c.holders[heldObject{p.label().Env, object.From.ID()}]
		stays := isRemoved(object) && holder != ""
		if stays {
			notes = append(notes, object.From.ID().String()+" leaves this app, and stays as part of "+holder+".")
		}
		return stays
	})
	return notes
}
