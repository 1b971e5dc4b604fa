package promote

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/feature/monorepo"
	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// checkReaders refuses to edit a file that anything else in the repository reads too, by extends or through a link.
func (p *Promotion) checkReaders(ctx context.Context, s *monorepo.Selection) (problems diag.List) {
	if len(p.edited) == 0 {
		return nil
	}
	edited := map[string]string{}
	for name := range p.edited {
		edited[p.identify(name)] = name
	}
	isPromoted := lists.Set(s.Targets, func(target monorepo.Target) string { return p.identify(target.Config) })
	for _, other := range p.everyTarget(ctx, s) {
		if other.Env == s.Env && isPromoted[p.identify(other.Config)] {
			continue
		}
		// What a broken app has read up to its error still counts.
		reads := &workspace.ReadSet{}
		_, _ = spec.Load(other.Layers, p.files.Recording(reads), &secret.Collector{})
		for _, name := range reads.Names() {
			if file := edited[p.identify(name)]; file != "" {
				delete(edited, p.identify(name))
				problems.Add(diag.Errorf(diag.InFile(file), "%s reads this file too, and would get the new images", other.ID).
					Under(rule, "").Fix("move what they share into a file that both extend, and keep this one for %s", s.Env))
			}
		}
	}
	return problems
}

func (p *Promotion) identify(name string) string {
	resolved, _ := p.files.Resolve(name) // a name that leads nowhere is no file that is edited
	return cmp.Or(resolved, name)
}

// everyTarget lists the apps of the repository, or else those of the run, in each environment and in none.
func (p *Promotion) everyTarget(ctx context.Context, s *monorepo.Selection) (all []monorepo.Target) {
	scopes := []monorepo.Scope{{Root: s.Root, Layers: spec.Layers{Files: s.Files}, AllEnvs: true}}
	if top, found := workspace.GitRoot(ctx, filepath.Dir(s.Targets[0].Config)); found {
		scopes = append(scopes, monorepo.Scope{Root: p.files.Name(top), AllEnvs: true})
	}
	for _, scope := range scopes {
		found := monorepo.Gather(p.files, scope)
		all = append(all, found.Targets...)
		for _, config := range found.Configs {
			all = append(all, found.Target(config, ""))
		}
		for i := range all {
			all[i].ID = strings.TrimPrefix(all[i].ID, scope.Root+"/")
		}
	}
	return all
}

// checkBuilds looks at the images that resources, components and patches decide. Those are in files that promote does
// not edit, so it says which of them still differ.
func (p *Promotion) checkBuilds(ctx context.Context, a *app) error {
	isPlain := func(s spec.Spec) bool { return len(s.Resources)+len(s.Components)+len(s.Patches) == 0 }
	if isPlain(a.from.Spec) && isPlain(a.to.Spec) {
		return nil
	}
	from, err := p.builtImages(ctx, a.source)
	if err != nil {
		return err
	}
	to, err := p.builtImages(ctx, a.target)
	if err != nil {
		return err
	}
	for _, wanted := range imagesOf(&a.from.Spec) {
		old, isThere := find(&a.to.Spec, wanted.key)
		if _, runs := from[wanted.Value]; isThere && old.Value != wanted.Value && !runs {
			return wanted.Errorf(rule, "%s does not run this image, because a patch or a component replaces it", a.source.ID).
				Fix("write the image that it runs here, and take that out of the patch")
		}
	}
	for _, wanted := range lists.Keys(from) {
		for _, left := range lists.Keys(to) {
			_, isShared := from[left]
			if !isShared && grammar.ParseImage(left).Name == grammar.ParseImage(wanted).Name {
				p.Report.Incomplete = true
				const message = "%s stays on %s, and %s runs %s"
				p.Report.Findings.Add(diag.Warnf(to[left], message, a.target.ID, left, a.source.ID, wanted).
					Under(rule, "").Fix("change it by hand; promote writes only the images that both environments describe"))
			}
		}
	}
	return nil
}

// builtImages returns the images in an app's objects after the edits, each with one of its lines.
func (p *Promotion) builtImages(ctx context.Context, target monorepo.Target) (map[string]diag.Origin, error) {
	loaded, err := project.Load(ctx, target.Layers, p.files.With(p.edited), p.secrets)
	if err != nil {
		return nil, err
	}
	objects, _, err := loaded.Traced(ctx)
	images := map[string]diag.Origin{}
	for _, object := range objects {
		if object.ID().IsConfig() {
			continue
		}
		object.Each(func(node *values.Node) {
			text := node.TextAt("image")
			if text == "" {
				return
			}
			at := node.Fields["image"].Origin
			if known, isKnown := images[text]; !isKnown || at.String() < known.String() {
				images[text] = at
			}
		})
	}
	return images, err
}
