package bundle

import (
	"cmp"
	"context"
	"path"
	"path/filepath"

	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Build returns what kustomize build prints for the folder, without the last so many patches and then components.
func (b *Bundle) Build(ctx context.Context, without int) ([]byte, error) {
	files, err := b.inMemory(without)
	if err != nil {
		return nil, err
	}
	return kustomize.Print(ctx, files, ".")
}

// inMemory gives no file a name, so that no origin points into the folder.
func (b *Bundle) inMemory(without int) (files kustomize.Memory, err error) {
	files = make(kustomize.Memory, len(b.Files))
	for name, file := range b.Files {
		files[name] = &source.File{Data: file.Data}
	}
	if k := b.kustomization; without > 0 {
		k.Components = k.Components[:len(k.Components)-max(0, without-len(k.Patches))]
		k.Patches = k.Patches[:max(0, len(k.Patches)-without)]
		files[kustomizationFile].Data, err = encode(k)
	}
	return files, err
}

// Trace follows the fields through the resources, components and patches that the bundle was made from.
// What they do not write has an origin without a source. layers holds the files of the app's config.
func (b *Bundle) Trace(ctx context.Context, in *inputs.Inputs, layers *source.Set) *kustomize.Trace {
	builder, request, err := b.traceable(in, layers)
	if err != nil {
		return &kustomize.Trace{}
	}
	// Build has the say on errors, and a part of the lines is better than none.
	trace, _ := builder.Trace(ctx, request)
	return trace
}

// Objects is Trace for a caller that needs the values of all fields too.
func (b *Bundle) Objects(ctx context.Context, in *inputs.Inputs, layers *source.Set) ([]kustomize.Object, error) {
	builder, request, err := b.traceable(in, layers)
	if err != nil {
		return nil, err
	}
	result, err := builder.Build(ctx, request)
	return result.Objects, cmp.Or(err, result.Problems.Err())
}

func (b *Bundle) traceable(in *inputs.Inputs, layers *source.Set) (*kustomize.Builder, kustomize.Request, error) {
	files, err := b.inMemory(len(in.Patches))
	if err != nil {
		return nil, kustomize.Request{}, err
	}
	b.nameCopies(files, in.Resources)
	// The patches are laid over the kustomization as they are written, so that they keep their lines.
	patches := &values.Node{Kind: values.List}
	var holders []*source.File
	for i, patch := range in.Patches {
		item := *patch.Node
		item.Origin = patch.Origin
		if name := b.kustomization.Patches[i].Path; name != "" {
			files[name].Name = patch.Source.Path
			item = *item.WithField("path", values.FromPlain(name, patch.Origin))
		} else if holder := layers.Lookup(patch.Patch.Patch.Node.ValueAt.Source); holder != nil {
			holders = append(holders, holder)
		}
		patches.Items = append(patches.Items, &item)
	}
	overlay := values.FromPlain(map[string]any{}, diag.Origin{}).WithField("patches", patches)
	return kustomize.NewInMemory(files, holders...), kustomize.Request{Dir: ".", Overlay: overlay}, nil
}

// nameCopies gives the copies of resources and components the names by which the user knows them.
func (b *Bundle) nameCopies(files kustomize.Memory, resources []inputs.Resource) {
	for i, resource := range resources {
		entry := b.entries[i]
		if resource.Within == "" {
			files[entry].Name = resource.Path
			continue
		}
		for _, file := range resource.Sources {
			relative, _ := filepath.Rel(resource.Within, file.Name) // both start from one folder
			files[path.Join(entry, filepath.ToSlash(relative))].Name = filepath.Join(resource.Path, relative)
		}
	}
}
