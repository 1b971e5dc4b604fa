package find

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/helm/postrender"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// imageGlob matches an image with or without its registry and folders, and with or without its tag and digest.
type imageGlob struct{ pattern *regexp.Regexp }

func newImageGlob(glob string) imageGlob { return imageGlob{values.TextGlob(glob)} }

func (g imageGlob) matches(image string) bool {
	for rest, more := image, true; more; _, rest, more = strings.Cut(rest, "/") {
		tagged, _, _ := strings.Cut(rest, "@")
		if slices.ContainsFunc([]string{rest, tagged, strings.TrimSuffix(tagged, ":"+tagOf(image))}, g.pattern.MatchString) {
			return true
		}
	}
	return false
}

func tagOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	_, tag, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	return tag
}

// use is an image in one object.
type use struct {
	object manifest.Object
	field  manifest.Field
	// template is that of a release's object, as in shop/templates/deployment.yaml.
	template string
	// isMoved says that the steps after Helm may have renamed the object, or moved the container.
	isMoved bool
	match   Match
}

func (u use) image() string { return fmt.Sprint(u.field.In(u.object)) }

func (g imageGlob) usesIn(object manifest.Object) (uses []use) {
	for _, field := range objectdiff.ImageFields(object) {
		if u := (use{object: object, field: field}); g.matches(u.image()) {
			uses = append(uses, u)
		}
	}
	return uses
}

// masked drops an image with a masked part, of which a series of globs would otherwise tell everything.
func masked(uses []use, redactor *secret.Redactor) (matches []Match) {
	for _, u := range uses {
		m := u.match
		m.Object, m.Field, m.Name = u.object.ID().String(), u.field.String(), u.field.Named()
		m.Value = u.field.In(redactor.Tree(u.object))
		if !secret.Hidden(m.Value) {
			matches = append(matches, m)
		}
	}
	return matches
}

func imagesOfBuild(ctx context.Context, job *session.Job, glob imageGlob) ([]Match, error) {
	built := job.Build(ctx)
	var uses []use
	for _, object := range built.Objects {
		for _, u := range glob.usesIn(object.Manifest()) {
			node, _ := object.At(u.field)
			u.match = Match{Origin: node.Origin, Definitions: node.Definitions()}
			uses = append(uses, u)
		}
	}
	return masked(uses, job.Secrets.Freeze()), built.Err
}

func imagesOfRelease(ctx context.Context, job *session.Job, glob imageGlob) ([]Match, error) {
	t, err := job.Trace(ctx)
	if err != nil {
		return nil, err
	}
	analysis := probe.New(t, job.RenderOptions())
	objects, err := job.ObjectsOf(ctx, t, analysis)
	var patched, rendered []use
	for _, object := range objects {
		for _, u := range glob.usesIn(object.Object) {
			u.template, u.isMoved = object.File, object.Traced.Node != nil
			if node, _ := object.Traced.At(u.field); u.isMoved && postrender.IsWritten(node) {
				u.match = Match{Origin: node.Origin, Definitions: node.Definitions()}
				patched = append(patched, u)
			} else {
				rendered = append(rendered, u)
			}
		}
	}
	if len(rendered) > 0 {
		err = place(ctx, job, t, analysis, rendered)
	}
	return masked(append(rendered, patched...), job.Secrets.Freeze()), err
}
