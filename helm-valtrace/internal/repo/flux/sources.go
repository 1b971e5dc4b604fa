package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

const kindExternal = "ExternalArtifact"

// source returns the object that a sourceRef or a chartRef names, or nil.
func (c *cluster) source(from *object, ref *values.Node) *object {
	if ref.TextAt("kind") == kindExternal {
		return c.artifacts[ref.TextAt("name")]
	}
	namespace := cmp.Or(ref.TextAt("namespace"), from.namespace())
	return c.objects.find(from, ref.TextAt("kind"), namespace, ref.TextAt("name"))
}

func (c *cluster) hasSource(b *build) bool {
	if b.isSet() {
		return c.hasProviders(b)
	}
	ref := b.of.Find("spec", "sourceRef")
	return slices.Contains(c.ownSources, ref.TextAt("name")) || c.source(b.of, ref) != nil
}

// locate returns the name in the workspace of a path in a source, or false if the source is another repository.
func (c *cluster) locate(from *object, ref *values.Node, within string) (string, bool) {
	name := inSource(within)
	source := c.source(from, ref)
	switch kind := ref.TextAt("kind"); {
	case kind == kindExternal && source != nil:
		return c.locateInArtifact(source, ref.TextAt("name"), name)
	case slices.Contains(c.ownSources, ref.TextAt("name")):
		return c.atPin(from, ref, name), true
	case kind != kindGit:
		// An image or a bucket may be a copy of this repository. Only a path that is found here says so.
		return name, name != "." && c.Stat(name) != nil
	case source != nil && len(c.own.URLs) > 0:
		if !c.own.Is(source.TextAt("spec", "url")) {
			return name, false
		}
		return c.atPin(from, ref, name), true
	}
	name = c.atPin(from, ref, name)
	return name, c.Stat(name) != nil
}

// locateInArtifact follows a path back through the copies that make an artifact. The last copy wins.
func (c *cluster) locateInArtifact(generator *object, artifact, name string) (string, bool) {
	copies := itemWith(generator.ItemsAt("spec", "artifacts"), "name", artifact).ItemsAt("copy")
	located, isOwn := name, false
	for _, operation := range slices.Backward(copies) {
		alias, from, _ := strings.Cut(strings.TrimPrefix(operation.TextAt("from"), "@"), "/")
		to := strings.TrimPrefix(operation.TextAt("to"), "@artifact")
		if folder, isContent := strings.CutSuffix("/"+from, "/**"); isContent {
			from = folder
		} else if strings.HasSuffix(to, "/") || strings.HasSuffix(from, "/") {
			to = path.Join(to, path.Base(from))
		}
		to = inSource(to)
		ref := itemWith(generator.ItemsAt("spec", "sources"), "alias", alias)
		if !workspace.Contains(to, name) || ref == nil || ref.TextAt("kind") == kindExternal {
			continue
		}
		below := name
		if to != "." {
			below = strings.TrimPrefix(name, to)
		}
		if candidate, ok := c.locate(generator, ref, path.Join(from, below)); ok {
			if located, isOwn = candidate, true; c.Stat(located) != nil {
				break
			}
		}
	}
	return located, isOwn
}

func itemWith(items []*values.Node, key, text string) *values.Node {
	return lists.Find(items, func(item *values.Node) bool { return item.TextAt(key) == text })
}
