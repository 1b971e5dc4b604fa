package importer

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/project"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// built holds the objects of a build.
type built map[manifest.ID]manifest.Object

// of returns the counterpart of a wanted object, or nil. One that lacks its namespace yet still counts.
func (b built) of(wanted manifest.Object) manifest.Object {
	id := wanted.ID()
	if b[id] == nil {
		id.Namespace = ""
	}
	return b[id]
}

func (d *draft) writeConfig() { d.files[spec.DefaultFile] = encode(d.tree, formatOrder(spec.Keys())) }

// build writes kustz.yml, and builds the app from memory.
func (d *draft) build(ctx context.Context) (built, error) {
	d.writeConfig()
	files := workspace.Current()
	for name, data := range d.files {
		files.Files.Add(filepath.FromSlash(name), data)
	}
	p, err := project.Load(ctx, spec.Layers{Files: []string{spec.DefaultFile}}, files, d.secrets)
	if err != nil {
		return nil, err
	}
	yaml, err := p.Build(ctx)
	if err != nil {
		return nil, err
	}
	parsed, err := project.Parse(yaml)
	objects := built{}
	for _, object := range parsed {
		object = d.comparable(object)
		objects[object.ID()] = object
	}
	return objects, err
}

// finish adds what the format left unsaid, and proves the result by a build.
func (d *draft) finish(ctx context.Context) error {
	base, err := d.simplify(ctx)
	if err != nil {
		return unbuildable(err)
	}
	for _, object := range d.wanted {
		placement := Placement{
			object.ID().String(), Described, append([]string{spec.DefaultFile}, d.sources[object.ID()]...),
		}
		if base.of(object) == nil {
			name := d.addObject("resources", object)
			placement.As = Resource
			placement.Files = []string{name}
			add(d.tree, "resources", name)
		}
		d.placements = append(d.placements, placement)
	}
	if base, err = d.reshape(ctx, base); err != nil {
		return unbuildable(err)
	}
	d.addPatches(ctx, base)
	if d.hashed {
		d.tree["generatorOptions"] = section{"hashSuffix": true}
	}
	objects, err := d.build(ctx)
	if err != nil {
		return unbuildable(err)
	}
	for _, object := range d.final {
		if changes := manifest.DiffFields(objects.of(object), object); len(changes) > 0 {
			return failure("cannot import %s: kustomize would not keep its field %s as it is", object.ID(),
				changes[0].Field).
				Fix("import the objects with -f, after changing or removing that field")
		}
	}
	if len(objects) > len(d.final) {
		return failure("cannot import the objects: their description would make more of them").
			Fix("import fewer of them with -f")
	}
	return nil
}

// reshape deletes the objects that the format adds, such as a headless Service, and renames containers.
// The patches that follow can then find what they change.
func (d *draft) reshape(ctx context.Context, base built) (built, error) {
	extra := maps.Clone(base)
	for i, wanted := range d.wanted {
		made := base.of(wanted)
		delete(extra, made.ID())
		if operations := d.containerRename(made, wanted); operations != nil {
			d.addPatch(i, ".name.yml", operations, targetOf(wanted))
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(extra), manifest.ID.Compare) {
		removal := pick(extra[id], "apiVersion", "kind")
		removal["metadata"], removal["$patch"] = section{"name": id.Name}, "delete"
		d.addPatch(0, ".no-"+strings.ToLower(id.Kind)+".yml", removal, nil)
	}
	if d.tree["patches"] == nil {
		return base, nil
	}
	return d.build(ctx)
}

func targetOf(object manifest.Object) section {
	return section{"kind": object.ID().Kind, "name": regexp.QuoteMeta(object.ID().Name)}
}

// unbuildable takes off the places, which lie in files that were never written.
func unbuildable(err error) error {
	return diag.List(lists.Map(diag.From(err).Errors(), func(cause *diag.Finding) *diag.Finding {
		return failure("cannot import the objects: %s", cause.Message).Fix("import them with -f, after putting that right")
	}))
}

// simplify takes out of the draft what kustz refuses, and what a patch would overrule wholly: lines that
// have no effect would mislead whoever edits them.
func (d *draft) simplify(ctx context.Context) (built, error) {
	for {
		if !d.hasService && d.tree["configmaps"] == nil && d.tree["secrets"] == nil {
			return built{}, nil // it is no app until it has its resources
		}
		objects, err := d.build(ctx)
		keys := lists.Map(diag.From(err).Errors(), func(f *diag.Finding) values.Path { return values.ParsePath(f.Key) })
		for _, object := range d.wanted {
			key, made := d.madeBy[object.ID()], objects.of(object)
			if key != nil && made != nil && !sameCore(made, object) {
				keys = append(keys, key)
			}
		}
		// One at a time, because the next may follow from it.
		if !slices.ContainsFunc(keys, d.drop) {
			return objects, err
		}
	}
}

func sameCore(a, b manifest.Object) bool {
	core := []values.Path{
		{"apiVersion"}, {"data"}, {"binaryData"}, {"spec", "rules"}, {"spec", "tls"}, {"spec", "metrics"},
	}
	return !slices.ContainsFunc(core, func(path values.Path) bool {
		first, _ := values.Lookup(a, path)
		second, _ := values.Lookup(b, path)
		return !values.Equal(first, second)
	})
}

// addPatches prefers strategic merge patches, which read well and survive edits.
// JSON patches do what kustomize's merge leaves undone.
func (d *draft) addPatches(ctx context.Context, base built) {
	unpatched, earlier := slices.Clone(d.placements), d.tree["patches"]
	for i, wanted := range d.wanted {
		if patch := strategicPatch(base.of(wanted), wanted); patch != nil {
			d.addPatch(i, ".yml", patch, nil)
		}
	}
	merged, err := d.build(ctx)
	if err != nil {
		delete(d.tree, "patches")
		put(d.tree, "patches", earlier)
		merged, d.placements = base, unpatched
	}
	for i, wanted := range d.wanted {
		if operations := jsonPatch("", section(merged.of(wanted)), section(wanted)); operations != nil {
			d.addPatch(i, ".ops.yml", operations, targetOf(wanted))
		}
	}
}

// addPatch adds one for the wanted object i. A resource is whole already.
func (d *draft) addPatch(i int, extension string, patch any, target section) {
	placement := &d.placements[i]
	if placement.As == Resource {
		return
	}
	folder := "patches"
	// An operation does not show which field its value is for.
	if holdsPassword("", patch) || extension == ".ops.yml" && holdsPassword("", section(d.wanted[i])) {
		folder = secretsFolder + "/patches"
	}
	name := d.addFile(fileFor(folder, d.wanted[i].ID())+extension, encode(patch, objectOrder))
	placement.As = Patched
	placement.Files = slices.Concat(placement.Files, []string{name})
	entry := section{"path": name}
	put(entry, "target", target)
	add(d.tree, "patches", entry)
}
