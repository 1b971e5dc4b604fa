package monorepo

import (
	"slices"

	"kustz-valtrace/kubectl-kustz/internal/build/generate"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
)

// checkTags refuses a --tag without a name where the apps run different images, and one whose name no app has.
func (apps Apps) checkTags() diag.List {
	var findings diag.List
	type service struct {
		app           *App
		name, version string
	}
	first := map[string]service{} // by environment
	unused := map[string]spec.Retag{}
	var images []string
	for _, app := range apps {
		if app.Objects == nil {
			return nil // it is reported, and may be the one that a flag means
		}
		for _, r := range app.Project.Spec.Retags {
			if r.Given != "" {
				unused[r.Given] = r
				continue
			}
			own := service{app, r.Name, r.From[0]}
			if other, ok := first[app.Env]; !ok {
				first[app.Env] = own
			} else if findings == nil && (other.name != own.name || other.version != own.version) {
				findings.Add(diag.Errorf(spec.TagOrigin(), "%s and %s run different images, and both would get this tag",
					other.app.ID, app.ID).Under("image", "").Fix("name the image, as in --tag %s=TAG", other.name))
			}
		}
		if len(unused) > 0 {
			images = append(images, generate.Images(app.Objects)...)
		}
	}
	for _, r := range unused {
		if !slices.Contains(images, r.Image) {
			findings.Add(r.Unused())
		}
	}
	return findings
}
