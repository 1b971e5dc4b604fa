package generate

import (
	"slices"
	"strings"
	"unicode"

	"kustz-valtrace/kubectl-kustz/internal/format/grammar"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

func (g *generator) checkImage(image spec.Text) {
	switch name := grammar.ParseImage(image.Value).Name; {
	case !g.require(image, "add image: followed by one such as nginx:1.27"):
	case strings.ContainsFunc(image.Value, unicode.IsSpace):
		g.findings.Add(image.Errorf("image", "an image's name cannot hold a space").Fix("write NAME:TAG"))
	case strings.HasSuffix(image.Value, ":"):
		g.findings.Add(image.Errorf("image", "the image's tag is empty").
			Fix("add the tag; a shell variable may be unset"))
	case name == "" || strings.HasSuffix(name, "/"):
		g.findings.Add(image.Errorf("image", "the image has no name").
			Fix("write NAME:TAG, or change only the tag with --tag; a shell variable may be unset"))
	}
}

// followImage warns of the containers that keep the old image where the service gets a new one by other means than
// --tag, and notes the containers of resources that --tag moves.
func (g *generator) followImage() {
	image := g.spec.Service.Image
	skews := image.Given() && len(image.Node.Replaced) > 0 && !g.spec.Retagged()
	if !skews && g.spec.Retags == nil {
		return
	}
	if skews {
		for _, process := range g.spec.Processes()[1:] {
			g.warnOfSkew(process.Name.Value, process.Image.Node)
		}
	}
	for _, object := range g.inputs.Objects() {
		origins := g.originsOf(object.TextAt("kind"), object.TextAt("metadata", "name"))
		eachContainer(object, nil, func(container *values.Node, list values.Path) {
			name := container.TextAt("name")
			if g.spec.Retags.For(container.TextAt("image")) != nil {
				origins.in(list.Child(name, "image")...).set(spec.TagOrigin())
			} else if skews {
				g.warnOfSkew(name, container.Find("image"))
			}
		})
	}
}

// warnOfSkew warns of a container that still runs an image which a later layer has replaced for the service.
func (g *generator) warnOfSkew(container string, own *values.Node) {
	image := g.spec.Service.Image
	if own == nil || own.Text == image.Value || own.Origin.Kind == diag.Set || own.Origin.Source == image.Origin.Source {
		return
	}
	if !slices.ContainsFunc(image.Node.Replaced, func(old *values.Node) bool { return old.Text == own.Text }) {
		return
	}
	finding := diag.Warnf(own.Origin, "the container %s stays on %s, while the service moves to %s", container, own.Text,
		image.Value).Under("image-skew", "").See(image.Origin, "the service's image is set here")
	g.findings.Add(finding.Fix("--tag TAG moves every container that runs the service's image; or set both images"))
}

// eachContainer visits the containers anywhere in an object, each with the path of its list.
func eachContainer(node *values.Node, at values.Path, visit func(container *values.Node, list values.Path)) {
	for name, field := range node.Fields {
		if name == "containers" || name == "initContainers" {
			for _, container := range field.Items {
				visit(container, at.Child(name))
			}
		}
		eachContainer(field, at.Child(name), visit)
		for _, item := range field.Items {
			eachContainer(item, at.Child(name, item.TextAt("name")), visit)
		}
	}
}
