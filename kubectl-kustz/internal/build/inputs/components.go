package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// AllPatches lists the patches in the order in which kustomize applies them: the components', then the app's own.
func (in *Inputs) AllPatches() []Patch {
	var patches []Patch
	for _, resource := range in.Resources {
		patches = append(patches, resource.patches...)
	}
	return append(patches, in.Patches...)
}

// componentReader gathers the files of one component. A component changes the app's objects and cannot be built
// alone, so kustomize cannot say which files it needs. They are found by the fields that name them.
type componentReader struct {
	*reader
	resource Resource
	seen     map[string]bool
}

func (r *reader) component(entry spec.Text) {
	for _, dir := range r.locate(entry, entry.Value) {
		c := componentReader{reader: r, seen: map[string]bool{}}
		c.resource = Resource{Entry: entry, Path: dir, Component: true}
		before := len(r.findings)
		if root := c.folder(dir); root.TextAt("kind") != types.ComponentKind && len(r.findings) == before {
			r.findings.Add(entry.Errorf("component", "%s is not a component", dir).
				Fix("name a folder whose kustomization.yaml has kind: Component, or move this one to resources"))
		}
		if r.findings[before:].Err() == nil {
			c.nameSources()
			r.Resources = append(r.Resources, c.resource)
		}
	}
}

// folder takes in a kustomization and all that it names. It returns nil for a folder without one.
func (c *componentReader) folder(dir string) *values.Node {
	names := c.files.List(dir)
	i := slices.IndexFunc(names, kustomize.IsFile)
	if i < 0 {
		return nil
	}
	file := c.take(filepath.Join(dir, names[i]), "")
	if file == nil {
		return nil
	}
	if feedsSecret(file, false) {
		c.resource.Secret = true
		file.MarkSecret()
	}
	root, findings := spec.ReadYAML(file)
	if root == nil {
		c.findings = append(c.findings, findings...)
		return nil
	}
	c.follow(dir, "", root, false)
	for _, item := range slices.Concat(root.ItemsAt("patchesStrategicMerge"), root.ItemsAt("patches")) {
		c.notePatch(dir, file, item)
	}
	return root
}

// follow takes in the files that a part of a kustomization names. kustomize reports those that are missing.
func (c *componentReader) follow(dir, field string, node *values.Node, forSecret bool) {
	forSecret = forSecret || field == "secretgenerator" || node.TextAt("kind") == "SecretGenerator"
	for _, name := range node.Names() {
		c.follow(dir, strings.ToLower(name), node.Fields[name], forSecret)
	}
	for _, item := range node.Items {
		c.follow(dir, field, item, forSecret)
	}
	if node.Kind != values.Scalar {
		return
	}
	path := filepath.Join(dir, node.Text)
	switch field {
	case "resources", "bases", "components":
		if c.files.IsDir(path) {
			c.folder(path)
		} else {
			c.objects(c.take(path, ""))
		}
	case "generators", "transformers", "validators":
		c.plugins(dir, node)
	case "files":
		key, name := splitFileSource(node.Text)
		c.take(filepath.Join(dir, name), secretKey(key, forSecret))
	case "literals":
		key, value, _ := strings.Cut(node.Text, "=")
		c.learn(key, values.FromPlain(value, node.Origin), forSecret)
		c.resource.Secret = c.resource.Secret || forSecret
	case "path", "paths", "envs", "env", "crds", "configurations", "patchesstrategicmerge", "targetfilepath":
		c.take(path, secretKey(envFileKey, forSecret))
	}
}

func secretKey(key string, forSecret bool) string {
	if !forSecret {
		return ""
	}
	return key
}

// plugins follows the configs of built-in plugins, which are written inline, in a file or in a folder.
// Their own paths start from the folder of the kustomization that uses them.
func (c *componentReader) plugins(dir string, entry *values.Node) {
	path := filepath.Join(dir, entry.Text)
	before := len(c.resource.Objects)
	switch {
	case strings.Contains(entry.Text, "\n"):
		c.objects(&source.File{Data: []byte(entry.Text)})
	case c.files.IsDir(path):
		c.folder(path)
	default:
		c.objects(c.take(path, ""))
	}
	configs := slices.Clone(c.resource.Objects[before:])
	c.resource.Objects = c.resource.Objects[:before]
	for _, config := range configs {
		c.resource.Secret = c.resource.Secret || config.TextAt("kind") == "SecretGenerator"
		c.follow(dir, "", config, false)
	}
}

// take adds a file to the sources. It returns nil for one that is there already, is missing or is refused.
// key is "" unless a Secret generator names the file.
func (c *componentReader) take(path, key string) *source.File {
	if info, err := c.files.Stat(path); err != nil || info.IsDir() || c.seen[path] {
		return nil
	}
	c.seen[path] = true
	file := c.open(c.resource.Entry, path, key != "")
	if file == nil {
		return nil
	}
	// Any file may be YAML to kustomize, which has no limits of its own.
	_, err := checkYAML(file)
	if err == nil {
		err = checkLocal(c.files, &source.File{Name: c.onDisk(path), Data: file.Data})
	}
	if err != nil {
		cause := diag.From(err)[0]
		c.findings.Add(c.resource.Entry.Errorf("component", "in %s: %s", path, cause.Message).Fix("%s", cause.Hint))
		return nil
	}
	if file = c.revealInFolder(c.resource.Entry, file, key); file == nil {
		return nil
	}
	c.resource.Secret = c.resource.Secret || key != "" && feedsSecret(file, true)
	c.resource.Sources = append(c.resource.Sources, Source{Path: c.onDisk(path), Data: file.Data})
	return file
}

func (c *componentReader) objects(file *source.File) {
	if file == nil {
		return
	}
	objects, holdsSecret, findings := ReadObjects(file) // kustomize reports what it cannot use
	for _, object := range objects {
		c.learnObject(object, false)
	}
	c.resource.Objects = append(c.resource.Objects, objects...)
	holdsSecret = holdsSecret && !hidesSecretData(file)
	c.resource.Secret = c.resource.Secret || holdsSecret || len(findings) > 0 && file.IsSecret()
}

// notePatch reads an entry of patches, so that its secrets and its targets are known.
func (c *componentReader) notePatch(dir string, kustomization *source.File, item *values.Node) {
	var patch Patch
	if target := item.Find("target"); target != nil {
		patch.Target.Value = &types.Selector{}
		patch.Target.Value.Kind = target.TextAt("kind")
		patch.Target.Value.Name = target.TextAt("name")
	}
	file := c.files.Files.Lookup(filepath.Join(dir, item.TextAt("path")+item.Text))
	if file != nil {
		patch.Documents, _ = spec.ReadDocuments(file.Span()) // kustomize reports a broken one
	} else {
		file = kustomization
		text := item
		if item.Kind == values.Map {
			text = item.Find("patch")
		}
		if text == nil {
			return
		}
		patch.Documents, _ = spec.ReadDocuments(source.Span{Data: []byte(text.Text), Origin: text.ValueAt})
		placeInline(spec.Text{Place: spec.Place{Origin: text.Origin}, Value: text.Text}, patch.Documents, nil)
	}
	patch.Secret = patch.carriesSecretData()
	for _, document := range patch.Documents {
		c.learnObject(document, patch.Secret)
	}
	if patch.Secret {
		c.resource.Secret = c.resource.Secret || !hidesSecretData(file)
		file.MarkSecret()
	}
	c.resource.patches = append(c.resource.patches, patch)
}

// onDisk is the absolute path of a name that the workspace has let through.
func (c *componentReader) onDisk(name string) string {
	path, _ := filepath.Abs(c.files.OnDisk(name)) // fails only without a current folder
	return path
}

// nameSources names the files from the nearest folder that holds them all, so that their copies find each other.
func (c *componentReader) nameSources() {
	dir := c.onDisk(c.resource.Path)
	root := dir
	below := func(path string) string {
		name, _ := filepath.Rel(root, path) // both are absolute
		return filepath.ToSlash(name)
	}
	for _, file := range c.resource.Sources {
		for strings.HasPrefix(below(file.Path), "../") {
			root = filepath.Dir(root)
		}
	}
	for i, file := range c.resource.Sources {
		c.resource.Sources[i].Name = below(file.Path)
	}
	c.resource.Within = below(dir)
}
