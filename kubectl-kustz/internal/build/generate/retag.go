package generate

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Retag extends --tag to the containers of resources and patches.
func (c *Corrections) Retag(s *spec.Spec, built []manifest.Object) {
	retags := slices.Clone(s.Retags)
	patched := grammar.ParseImage(serviceImage(s, built))
	for i, r := range retags {
		if r.OfService && r.Name == patched.Name { // a patch or a component may have given the service another tag
			retags[i].From = append(slices.Clip(r.From), patched.Version())
		}
	}
	images := Images(built)
	c.Findings = append(c.Findings, retags.Settle(images)...)
	var results []string
	for _, image := range images {
		r := retags.For(image)
		isMoved := slices.ContainsFunc(retags, func(r spec.Retag) bool { return r.Image == image })
		switch {
		case r == nil || r.Image == image:
			results = append(results, image)
		case isMoved || retags.For(r.Image) != nil && retags.For(r.Image).Image != r.Image:
			c.Findings.Add(diag.Errorf(spec.TagOrigin(), "one --tag moves %s to a tag that another moves on", r.Name).
				Under("image", "").Fix("write these tags into the files"))
		default:
			wanted := grammar.ParseImage(r.Image)
			c.Images = append(c.Images, types.Image{Name: onlyImage(image), NewTag: wanted.Tag, Digest: wanted.Digest})
			results = append(results, r.Image)
		}
	}
	for _, r := range retags {
		if !r.Optional && r.Given != "" && !slices.Contains(results, r.Image) && c.Findings.Err() == nil {
			c.Findings.Add(r.Unused())
		}
	}
}

// onlyImage is the pattern by which kustomize matches an image, and no other tag of it.
func onlyImage(image string) string { return regexp.QuoteMeta(image) + "$" }

// serviceImage returns the image of the service's container as it is built, or "".
func serviceImage(s *spec.Spec, built []manifest.Object) string {
	name := either(s.Service.Name, s.Name).Value
	for _, object := range built {
		for _, container := range object.Items("spec", "template", "spec", "containers") {
			if id := object.ID(); id.Group == "apps" && id.Name == s.Name.Value && container.Text("name") == name {
				return container.Text("image")
			}
		}
	}
	return ""
}

// Images lists in order the images of the containers anywhere in some objects.
func Images(objects []manifest.Object) []string {
	var images []string
	for _, object := range objects {
		values.Visit("", map[string]any(object), func(list string, item any) {
			if container, ok := item.(map[string]any); ok && (list == "containers" || list == "initContainers") {
				images = append(images, manifest.Object(container).Text("image"))
			}
		})
	}
	return lists.Unique(images)
}
