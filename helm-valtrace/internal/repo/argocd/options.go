package argocd

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// kustomizeEdit is the run of kustomize edit commands with which Argo CD writes a source's options into the folder's
// kustomization. Each field that it writes keeps the option's line.
type kustomizeEdit struct {
	w             *workspace.Workspace
	dir           string
	options, file *values.Node
	problems      diag.List
}

// edit returns what the options of a source make of a kustomization.
func edit(w *workspace.Workspace, dir string, options *values.Node) func(*values.Node) (*values.Node, error) {
	return func(file *values.Node) (*values.Node, error) {
		if options == nil {
			return file, nil
		}
		e := &kustomizeEdit{w: w, dir: dir, options: options, file: file}
		for _, name := range []string{"namePrefix", "nameSuffix", "namespace"} {
			if options.TextAt(name) != "" {
				e.set(name, options.Find(name))
			}
		}
		e.setImages()
		e.setReplicas()
		e.addLabels()
		e.addPairs("commonAnnotations", "forceCommonAnnotations")
		e.addPatches()
		e.addComponents()
		return e.file, e.problems.Err()
	}
}

func (e *kustomizeEdit) set(name string, field *values.Node) {
	e.file = e.file.WithField(name, e.file.Find(name).With(nil, field))
}

func (e *kustomizeEdit) setList(name string, items []*values.Node) {
	list := *e.options.Find(name)
	list.Items = items
	e.file = e.file.WithField(name, &list)
}

// setByName lets an entry replace the whole of the file's entry of that name, and sorts them all.
func (e *kustomizeEdit) setByName(field string, own []*values.Node, given map[string]*values.Node) {
	for _, entry := range own {
		if name := entry.TextAt("name"); given[name] == nil {
			given[name] = entry
		}
	}
	entries := lists.Map(slices.Sorted(maps.Keys(given)), func(name string) *values.Node { return given[name] })
	e.setList(field, entries)
}

func (e *kustomizeEdit) setImages() {
	own := slices.Concat(e.file.ItemsAt("images"), e.file.ItemsAt("imageTags"))
	given := map[string]*values.Node{}
	for _, item := range e.options.ItemsAt("images") {
		old, image, isRenamed := strings.Cut(item.Text, "=")
		if !isRenamed {
			old, image = "", item.Text
		}
		name, tag, digest := util.SplitImageName(image)
		if name == item.Text {
			e.problems.Add(invalid(item, "kustomize refuses an image that has no new name, tag or digest").
				Fix("write NAME:TAG or NAME=IMAGE:TAG"))
			continue
		}
		fields := map[string]any{"name": cmp.Or(old, name), "newTag": tag, "digest": digest}
		if old != "" {
			fields["newName"] = name
		}
		maps.DeleteFunc(fields, func(_ string, text any) bool { return text == "" })
		given[cmp.Or(old, name)] = withStarsKept(values.FromPlain(fields, item.Origin), own)
	}
	if len(given) > 0 {
		e.file = e.file.WithField("imageTags", nil)
		e.setByName("images", own, given)
	}
}

// withStarsKept puts the file's own name, tag or digest in the place of a *.
func withStarsKept(entry *values.Node, own []*values.Node) *values.Node {
	old := lists.Find(own, func(n *values.Node) bool { return n.TextAt("name") == entry.TextAt("name") })
	for _, part := range []string{"newName", "newTag", "digest"} {
		if entry.TextAt(part) == "*" {
			entry = entry.WithField(part, old.Find(part))
		}
	}
	return entry
}

func (e *kustomizeEdit) setReplicas() {
	given := map[string]*values.Node{}
	for _, item := range e.options.ItemsAt("replicas") {
		at := cmp.Or(item.Find("count"), item)
		count, err := strconv.Atoi(at.Text)
		if err != nil {
			e.problems.Add(invalid(at, "Argo CD needs a whole number as the count").Fix("write count: 2"))
			continue
		}
		number := values.FromPlain(float64(count), at.Origin)
		given[item.TextAt("name")] = provider.Only(item, "name").WithField("count", number)
	}
	if len(given) > 0 {
		e.setByName("replicas", e.file.ItemsAt("replicas"), given)
	}
}

func (e *kustomizeEdit) addLabels() {
	given, templates := e.options.Find("commonLabels"), e.options.Find("labelIncludeTemplates")
	switch {
	case !hasFields(given):
	case isTrue(e.options.Find("labelWithoutSelector")):
		entries := slices.Clone(e.file.ItemsAt("labels"))
		i := slices.IndexFunc(entries, func(entry *values.Node) bool {
			return !isTrue(entry.Find("includeSelectors")) && isTrue(entry.Find("includeTemplates")) == isTrue(templates)
		})
		if i < 0 {
			i = len(entries)
			entries = append(entries, values.FromPlain(map[string]any{"includeTemplates": isTrue(templates)}, given.Origin))
		}
		entries[i] = entries[i].WithField("pairs", e.withPairs(entries[i].Find("pairs"), given, "forceCommonLabels"))
		e.file = e.file.WithField("labels", &values.Node{Kind: values.List, Items: entries, Origin: given.Origin})
	case isTrue(templates):
		e.problems.Add(invalid(templates, "kustomize takes this only with labelWithoutSelector").
			Fix("add labelWithoutSelector: true, or remove it"))
	default:
		e.addPairs("commonLabels", "forceCommonLabels")
	}
}

func (e *kustomizeEdit) addPairs(field, force string) {
	if given := e.options.Find(field); hasFields(given) {
		e.file = e.file.WithField(field, e.withPairs(e.file.Find(field), given, force))
	}
}

func (e *kustomizeEdit) withPairs(own, given *values.Node, force string) *values.Node {
	for _, key := range given.Names() {
		pair := given.Fields[key]
		if old := own.Find(key); old != nil && !isTrue(e.options.Find(force)) {
			e.problems.Add(invalid(pair, "the kustomization sets %s too, so kustomize refuses it", key).
				See(old.Origin, "set here").
				Fix("add %s: true, or remove one of them", force))
		}
		text := pair.Text
		if len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' { // the command takes them off
			text = text[1 : len(text)-1]
		}
		own = own.With(values.Path{key}, withText(pair, text))
	}
	return own
}

func (e *kustomizeEdit) addPatches() {
	var patches []*values.Node
	for _, patch := range e.options.ItemsAt("patches") {
		patch = provider.Only(patch, "path", "patch", "target", "options") // the API server drops any other field
		if target := patch.Find("target"); target != nil {
			patch = patch.WithField("target", provider.Only(target, selectorFields()...))
		}
		patches = append(patches, patch)
	}
	if patches != nil {
		e.setList("patches", slices.Concat(e.file.ItemsAt("patches"), patches))
	}
}

func (e *kustomizeEdit) addComponents() {
	all := slices.Clone(e.file.ItemsAt("components"))
	for _, item := range e.options.ItemsAt("components") {
		if isTrue(e.options.Find("ignoreMissingComponents")) && !e.w.Exists(path.Join(e.dir, item.Text)) {
			continue
		}
		names := []string{item.Text}
		if matches := e.w.Glob(e.dir, item.Text); strings.ContainsAny(item.Text, "*?[") && len(matches) > 0 {
			names = nil
			for _, match := range matches {
				name, _ := filepath.Rel(e.dir, match) // both start at the root
				names = append(names, filepath.ToSlash(name))
			}
		}
		for _, name := range names {
			if !slices.ContainsFunc(all, func(other *values.Node) bool { return other.Text == name }) {
				all = append(all, withText(item, name))
			}
		}
	}
	if len(all) > len(e.file.ItemsAt("components")) {
		e.setList("components", all)
	}
}

// optionReads returns globs of what the options name beside the folder.
func optionReads(dir string, options *values.Node) (globs []string) {
	for _, component := range options.ItemsAt("components") {
		globs = append(globs, path.Join(provider.Literal(dir), component.Text))
	}
	for _, patch := range options.ItemsAt("patches") {
		if name := patch.TextAt("path"); name != "" {
			globs = append(globs, provider.Literal(path.Join(dir, name)))
		}
	}
	return globs
}

func withText(scalar *values.Node, text string) *values.Node {
	changed := *scalar
	changed.Kind, changed.Value, changed.Text = values.Scalar, text, text
	return &changed
}
