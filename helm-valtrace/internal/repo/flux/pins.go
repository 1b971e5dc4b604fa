package flux

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// refFields are those of a GitRepository's ref, the strongest first, as in Clone of Flux's git/gogit/client.go.
var refFields = []struct {
	name string
	kind provider.RefKind
}{
	{"commit", provider.Commit}, {"name", provider.AnyRef}, {"tag", provider.Tag}, {"semver", provider.Range},
	{"branch", provider.Branch},
}

// pinsOf returns the pins of a sourceRef that means this repository. Only an artifact can have several.
func (c *cluster) pinsOf(from *object, ref *values.Node) (pins []target.Pin) {
	source := c.source(from, ref)
	name := "GitRepository " + ref.TextAt("name")
	add := func(at *values.Node, kind provider.RefKind) []target.Pin {
		if pin, isPinned := c.Pin(name, at, kind); isPinned {
			return []target.Pin{pin}
		}
		return nil
	}
	switch {
	case source != nil && source.kind() == kindArtifacts:
		for _, inner := range source.ItemsAt("spec", "sources") {
			if inner.TextAt("kind") == kindGit {
				pins = append(pins, c.pinsOf(source, inner)...)
			}
		}
	case ref.TextAt("kind") != kindGit:
	case source != nil:
		for _, field := range refFields {
			if at := source.Find("spec", "ref", field.name); at.TextAt() != "" {
				return add(at, field.kind)
			}
		}
	case ref.TextAt("name") == bootstrapName:
		if instance := c.objects.find(from, kindInstance, "", "flux"); instance != nil {
			return add(instance.Find("spec", "sync", "ref"), provider.AnyRef)
		}
	}
	return pins
}

// atPin returns the name of a path in the revision that a source names.
func (c *cluster) atPin(from *object, ref *values.Node, name string) string {
	if pins := c.pinsOf(from, ref); len(pins) > 0 {
		return workspace.InRevisionOf(pins[0].Dir, name)
	}
	return name
}

// reads reports whether a build reads a file of the work tree, or that file in another revision.
func (b *build) reads(name string) bool {
	return slices.ContainsFunc(b.result.Files, func(own string) bool { return workspace.Unpinned(own) == name })
}

// pinned gives a target the pins on the way to it.
func pinned(t target.Target, pins []target.Pin) target.Target {
	for _, pin := range pins {
		if !slices.Contains(t.Pins, pin) {
			t.Pins, t.Notes = append(t.Pins, pin), slices.Concat(t.Notes, pin.Notes())
		}
	}
	return t
}
