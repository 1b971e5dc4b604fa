package monorepo

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/bundle"
	"kustz-valtrace/kubectl-kustz/internal/build/check"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// kustomize follows names across all that one kustomization holds. So the list of all apps could change a reference
// from one app to another, which the app keeps as it is when it is built or applied by itself.

// checkHashes finds the apps that name a ConfigMap or a Secret which another app makes only with a hash.
func (c *conflicts) checkHashes(apps Apps) {
	hashed := map[string][]claim{} // by the plain name
	for _, app := range apps {
		for _, object := range app.Objects {
			if stem := object.ID().Stem(); stem != object.ID().Name {
				hashed[stem] = append(hashed[stem], claim{app: app, object: object})
			}
		}
	}
	for _, app := range apps {
		for _, object := range app.Objects {
			values.Visit("", map[string]any(object), func(_ string, value any) {
				text, _ := value.(string)
				for _, generated := range hashed[text] {
					c.checkHash(generated, claim{app: app, object: object})
				}
			})
		}
	}
}

func (c *conflicts) checkHash(generated, user claim) {
	plain := generated.object.ID()
	plain.Name, plain.Namespace = plain.Stem(), cmp.Or(plain.Namespace, c.namespace)
	inReach := user.app != generated.app && user.app.Meets(generated.app) &&
		cmp.Or(user.object.ID().Namespace, c.namespace) == plain.Namespace
	if !inReach || slices.ContainsFunc(c.objects[plain], func(held claim) bool { return held.app.Meets(user.app) }) {
		return
	}
	for _, user.field = range check.References(user.object, plain, generated.object) {
		c.report(diag.Errorf(user.origin(), "%s names the %s %s, which does not exist: %s makes it with a hash",
			user.object.ID(), plain.Kind, plain.Name, generated.app.ID).
			Under(ruleHash, "").See(generated.origin(), "it is generated here").
			Fix("generate it in both apps, from a file that they extend, or turn hashSuffix off there"),
			generated.app, user.app)
	}
}

// mayCrossApps reports whether a resource may rename objects, or refer to one in another namespace.
// Other apps reach each other only through hashes, and building them all at once takes long.
func mayCrossApps(resource inputs.Resource) bool {
	crosses := resource.Within != ""
	for _, object := range resource.Objects {
		kind := object.TextAt("kind")
		crosses = crosses || strings.Contains(kind, "Binding") || strings.Contains(kind, "Webhook") || kind == "APIService"
	}
	return crosses
}

// checkJoined builds the list of all apps in memory, and reports each field in which it differs from an app.
func checkJoined(ctx context.Context, apps Apps, members []bundle.Member) error {
	if !slices.ContainsFunc(apps, func(app *App) bool {
		return slices.ContainsFunc(app.Project.Inputs.Resources, mayCrossApps)
	}) {
		return nil
	}
	joined, err := buildJoined(ctx, apps, slices.Clone(members))
	if err != nil {
		return err
	}
	var findings diag.List
	for _, app := range apps {
		for _, object := range app.Objects {
			if changes := manifest.DiffFields(object, joined[object.ID()]); len(changes) > 0 {
				findings = append(findings, app.own(diag.Errorf(claim{app, object, changes[0].Path()}.origin(),
					"in the list of all apps, kustomize would change %s of %s to follow an object of another app",
					changes[0].Field, object.ID()).Under("output", "").
					Fix("write the name and the namespace that this object ends up with, or render with --apps-only"))...)
			}
		}
	}
	return findings.Err()
}

func buildJoined(ctx context.Context, apps Apps, members []bundle.Member) (map[manifest.ID]manifest.Object, error) {
	files := kustomize.Memory{}
	add := func(dir string, b *bundle.Bundle) {
		for name, file := range b.Files {
			files[path.Join(dir, name)] = &source.File{Data: file.Data}
		}
	}
	for i, app := range apps {
		b, err := app.Project.Bundle("")
		if err != nil {
			return nil, err
		}
		members[i].Dir = strconv.Itoa(i)
		add(members[i].Dir, b)
	}
	index, err := bundle.NewIndex(".", members)
	if err != nil {
		return nil, err
	}
	add(".", index)
	yaml, err := kustomize.Print(ctx, files, ".")
	if err != nil { // its message may quote a Secret
		return nil, diag.Errorf(diag.Origin{}, "kustomize builds each app, and cannot build them as one list").
			Under("output", "").Fix("render with --apps-only, and deploy each folder by itself")
	}
	objects, err := project.Parse(yaml)
	joined := map[manifest.ID]manifest.Object{}
	for _, object := range objects {
		joined[object.ID()] = object
	}
	return joined, err
}
