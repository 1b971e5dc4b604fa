package inputs

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// AllPatches lists the patches in the order in which kustomize applies them: the components', then the app's own.
func (in *Inputs) AllPatches() []Patch {
	patches := lists.FlatMap(in.Resources, func(resource Resource) []Patch { return resource.patches })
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
			c.resource.nameSources(c.onDisk(dir))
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
	c.follow(dir, root)
	for _, item := range slices.Concat(root.ItemsAt("patchesStrategicMerge"), root.ItemsAt("patches")) {
		c.notePatch(dir, file, item)
	}
	return root
}

// follow takes in the files that a kustomization or a plugin's config names. kustomize reports those that are missing.
func (c *componentReader) follow(dir string, config *values.Node) {
	for _, s := range settingsOf(config) {
		switch path := filepath.Join(dir, s.Text); {
		case s.namesObjects():
			c.resources(path)
		case s.namesPlugins():
			c.plugins(dir, s.Text)
		case s.namesFile():
			c.take(s.file(dir))
		case s.field == "literals":
			key, value, _ := strings.Cut(s.Text, "=")
			c.learn(key, values.FromPlain(value, s.Origin), s.forSecret)
			c.resource.Secret = c.resource.Secret || s.forSecret
		}
	}
}

// plugins follows the configs of built-in plugins, which are written inline, in a file or in a folder.
// Their own paths start from the folder of the kustomization that uses them.
func (c *componentReader) plugins(dir string, entry string) {
	before := len(c.resource.Objects)
	if strings.Contains(entry, "\n") {
		c.objects(&source.File{Data: []byte(entry)})
	} else {
		c.resources(filepath.Join(dir, entry))
	}
	configs := slices.Clone(c.resource.Objects[before:])
	c.resource.Objects = c.resource.Objects[:before]
	for _, config := range configs {
		c.resource.Secret = c.resource.Secret || config.TextAt("kind") == "SecretGenerator"
		c.follow(dir, config)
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

// resources takes in the objects of a file or a folder.
func (c *componentReader) resources(path string) {
	if c.files.IsDir(path) {
		c.folder(path)
	} else if file := c.take(path, ""); file != nil {
		c.objects(file)
	}
}

func (c *componentReader) objects(file *source.File) {
	objects, holdsSecret, findings := ReadObjects(file) // kustomize reports what it cannot use
	c.learnObjects(objects, false)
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
	c.learnObjects(patch.Documents, patch.Secret)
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
