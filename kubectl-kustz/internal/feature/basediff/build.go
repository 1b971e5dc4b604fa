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
		env := p.Latest().Env
		reaches[env] = reaches[env] || slices.ContainsFunc(p.objects, isRemoved) ||
			slices.ContainsFunc(p.objects, risk.ChangesConfig)
	}
	var others monorepo.Apps
	for _, p := range pairs {
		if p.To != nil && reaches[p.To.Env] {
			others = append(others, p.To)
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
		case other.To == nil || other.To.Objects == nil || other.To.Env != p.To.Env || !p.To.Meets(other.To):
		case other.objects != nil:
			p.neighbours = append(p.neighbours, other.objects...)
		default:
			p.neighbours = append(p.neighbours, manifest.PairObjects(other.To.Objects, other.To.Objects)...)
		}
	}
}

func isRemoved(object manifest.Pair) bool { return object.To == nil }

func (p *pair) build(ctx context.Context) {
	if p.sameInput() {
		return
	}
	sides := slices.DeleteFunc(monorepo.Apps{p.From, p.To}, func(side *monorepo.App) bool { return side == nil })
	// The caller sees an interruption for itself.
	_ = sides.Each(ctx, func(_ int, side *monorepo.App) error { return side.Check(ctx) })
	if !slices.ContainsFunc(sides, (*monorepo.App).Unbuildable) {
		p.objects = compare.Environments(objectsOf(p.From), objectsOf(p.To))
	}
}

// sameInput reports whether kustomize would get the same files on both sides.
func (p *pair) sameInput() bool {
	if p.From == nil || p.To == nil || p.From.Broken() || p.To.Broken() {
		return false
	}
	old, oldErr := p.From.Project.Bundle("")
	now, nowErr := p.To.Project.Bundle("")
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
		holder := c.holders[heldObject{p.Latest().Env, object.From.ID()}]
		stays := isRemoved(object) && holder != ""
		if stays {
			notes = append(notes, object.From.ID().String()+" leaves this app, and stays as part of "+holder+".")
		}
		return stays
	})
	return notes
}
