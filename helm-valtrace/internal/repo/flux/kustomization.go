package flux

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/values"
)

// run builds a Kustomization's folder, with what its spec adds to the folder's kustomization.
func (c *cluster) run(ctx context.Context, b *build) {
	spec := b.of.Find("spec")
	origin := originOf(b.of.Node, "spec", "path")
	if spec.Find("sourceRef") == nil {
		b.err = diag.Errorf(origin, "this Kustomization has no sourceRef").Under(ruleCannotDeploy, "")
		return
	}
	dir, isOwn := c.locate(b.of, spec.Find("sourceRef"), spec.TextAt("path"))
	if !isOwn {
		b.skipped = notFollowed(origin, "Kustomization %s builds from %s %s, which is not this repository",
			b.of.name(), spec.TextAt("sourceRef", "kind"), spec.TextAt("sourceRef", "name"))
		return
	}
	overlay := c.overlay(spec, dir)
	if info := c.Stat(dir); info != nil && info.IsDir() && c.builder.FileIn(dir) == "" {
		overlay.Fields["resources"] = values.FromPlain(c.scan(dir, c.source(b.of, spec.Find("sourceRef"))), origin)
	}
	c.use(b.of)
	b.request = kustomize.Request{Dir: dir, Origin: origin, Overlay: overlay, Unrestricted: true, Kinds: allKinds()}
	b.result, b.err = c.builder.Build(ctx, b.request)
	for _, chart := range b.result.Charts {
		b.result.Problems.Add(diag.Errorf(chart.Entry.Origin, "Flux builds no helmCharts").
			Under(ruleCannotDeploy, "").
			Fix("write a HelmRelease"))
	}
}

// originOf is the place of the last key of a path that the node has.
func originOf(node *values.Node, keys ...string) diag.Origin {
	for _, key := range keys {
		if node.Find(key) == nil {
			break
		}
		node = node.Find(key)
	}
	return node.Origin
}

func (c *cluster) overlay(spec *values.Node, dir string) *values.Node {
	fields := map[string]*values.Node{}
	for from, to := range map[string]string{
		"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix",
		"patches": "patches", "images": "images", "components": "components",
	} {
		if field := spec.Find(from); field != nil && field.Kind != values.Null {
			fields[to] = field
		}
	}
	if components := fields["components"]; components != nil && isTrue(spec, "ignoreMissingComponents") {
		fields["components"] = listOf(slices.DeleteFunc(slices.Clone(components.Items), func(item *values.Node) bool {
			return c.Stat(path.Join(dir, item.Text)) == nil
		}))
	}
	// Before v1, these two held patches as objects.
	if patches := spec.ItemsAt("patchesStrategicMerge"); patches != nil {
		fields["patchesStrategicMerge"] = listOf(nil)
		for _, patch := range patches {
			fields["patchesStrategicMerge"].Items = append(fields["patchesStrategicMerge"].Items, asText(patch))
		}
	}
	if patches := spec.ItemsAt("patchesJson6902"); patches != nil {
		fields["patchesJson6902"] = listOf(nil)
		for _, patch := range patches {
			if operations := patch.Find("patch"); operations != nil {
				patch = patch.With(values.Path{"patch"}, asText(operations))
			}
			fields["patchesJson6902"].Items = append(fields["patchesJson6902"].Items, patch)
		}
	}
	return &values.Node{Kind: values.Map, Fields: fields}
}

func isTrue(node *values.Node, keys ...string) bool {
	flag := node.Find(keys...)
	return flag != nil && flag.Value == true
}

func listOf(items []*values.Node) *values.Node { return &values.Node{Kind: values.List, Items: items} }

func asText(node *values.Node) *values.Node {
	data, _ := json.Marshal(node.Plain()) // it has come from JSON
	return values.FromPlain(string(data), node.Origin)
}

// scan lists what Flux builds from a folder without a kustomization: each YAML file beneath it, or the folder on the
// way that has a kustomization.
func (c *cluster) scan(dir string, source *object) []any {
	files, _ := c.FilesIn(dir) // the build reports a folder that cannot be read
	ignored := c.ignoreRules(dir, files, source)
	resources, seen := []any{}, map[string]bool{}
	for _, name := range files {
		if !isYAML(name) && !kustomize.IsFile(name) || ignored.Match(strings.Split(name, "/"), false) {
			continue
		}
		resource := name
		for parent := path.Dir(name); parent != dir && parent != "."; parent = path.Dir(parent) {
			if c.builder.FileIn(parent) != "" {
				resource = parent
			}
		}
		if !seen[resource] {
			seen[resource] = true
			resources = append(resources, strings.TrimPrefix(resource, dir+"/"))
		}
	}
	return resources
}

// ignoreRules knows the files that source-controller leaves out of its copy of the repository.
func (c *cluster) ignoreRules(dir string, files []string, source *object) gitignore.Matcher {
	lists := slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		return path.Base(name) != sourceignore.IgnoreFile
	})
	for dir != "." {
		dir = path.Dir(dir)
		lists = append(lists, path.Join(dir, sourceignore.IgnoreFile))
	}
	slices.SortStableFunc(lists, func(a, b string) int { return len(a) - len(b) })
	var patterns []gitignore.Pattern
	add := func(text string, folder []string) {
		patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(text), folder)...)
	}
	for _, name := range lists {
		if file, err := c.Workspace.Read(name); err == nil {
			domain := strings.Split(name, "/")
			add(file.Text(), domain[:len(domain)-1])
		}
	}
	if source != nil {
		add(source.TextAt("spec", "ignore"), nil)
	}
	return sourceignore.NewDefaultMatcher(patterns, nil)
}
