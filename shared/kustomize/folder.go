package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// folder is one visit to a kustomization. Its spec is rewritten, so that kustomize reads only what has been checked.
type folder struct {
	*Trace
	parent *folder
	dir    string
	// repositories are the remote ones that have led here, the outermost first.
	repositories []string
	node         *values.Node
	spec         types.Kustomization
	// objects are those that it has gathered. A component starts with its parent's.
	objects  []*object
	problems diag.List
	// needsOlderMerge says that its patchesStrategicMerge cannot simply become patches.
	needsOlderMerge bool
}

// enter takes the steps of a kustomization, in the order in which kustomize does. Its error ends the trace.
func (f *folder) enter(ctx context.Context) error {
	name, err := f.load()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	charts := f.takeCharts()
	f.result.Steps = append(f.result.Steps, withoutCharts(f.node))
	resources := f.keepLocal("resources", &f.spec.Resources)
	bases := f.keepLocal("bases", &f.spec.Bases) //nolint:staticcheck // still in use
	components := f.keepLocal("components", &f.spec.Components)
	f.checkOtherFiles()
	if err := f.gather(ctx, slices.Concat(resources, bases)); err != nil {
		return err
	}
	if f.parent == nil {
		f.supply(f.request.Input, false)
	}
	f.inflate(charts...)
	f.generate()
	f.spec.Generators = f.plugins("generators", f.spec.Generators)
	if err := f.gather(ctx, components); err != nil {
		return err
	}
	f.transform()
	f.spec.Transformers = f.plugins("transformers", f.spec.Transformers)
	f.spec.Validators = f.plugins("validators", f.spec.Validators)
	f.hideURLs()
	f.failure = cmp.Or(f.failure, f.problems.Err())
	if !f.keepsDeprecated {
		f.convertDeprecated()
	}
	f.standIns.addKustomization(name, f.spec)
	return nil
}

// load returns the name of the kustomization's file.
func (f *folder) load() (string, error) {
	if f.entered++; f.entered > MaxFolders {
		return "", diag.Errorf(f.request.Origin, "the build enters more than %d kustomizations", MaxFolders).
			Under("limit", "").
			Fix("look for bases that name each other more than once")
	}
	isOverlaid := f.parent == nil && f.request.Overlay != nil
	var name string
	if f.request.Input == nil || f.parent != nil {
		name = f.builder.FileIn(f.dir)
	}
	switch {
	case name != "":
		f.result.Files, f.inputs = append(f.result.Files, name), append(f.inputs, name)
		file := f.builder.kustomizationFile(name)
		if file.err != nil {
			return "", file.err
		}
		f.node = file.root
	case isOverlaid:
		name, f.node = path.Join(f.dir, defaultFile), mapAt(f.request.Origin)
	default:
		return "", noKustomization(f.request.Origin, f.dir)
	}
	if f.parent == nil {
		f.origin = f.node.Origin
	}
	if f.parent == nil && f.request.Edit != nil {
		edited, err := f.request.Edit(f.node)
		if err != nil {
			return "", err
		}
		f.node = edited
	}
	if isOverlaid {
		f.node = overlay(f.node, f.request.Overlay)
	}
	// A tool with an overlay rewrites the file, and drops what it does not know.
	if err := f.decode(isOverlaid); err != nil {
		return "", err
	}
	if !isOverlaid && f.spec.CheckEmpty() != nil {
		return "", refusal(diag.InFile(name), "the kustomization is empty, which kustomize refuses").
			Fix("give it a field, such as resources: []")
	}
	return name, nil
}

func (f *folder) decode(isLenient bool) error {
	data, err := json.Marshal(f.node.Tree())
	switch {
	case err != nil:
	case isLenient:
		err = yaml.Unmarshal(data, &f.spec)
	default:
		err = f.spec.Unmarshal(data)
	}
	if err != nil {
		return f.explainDecoding(err)
	}
	return nil
}

func (f *folder) gather(ctx context.Context, entries []entry) error {
	for _, e := range entries {
		f.declared = append(f.declared, e.objects...)
		f.objects = append(f.objects, lists.Map(e.objects, newObject)...)
		if !e.IsDir {
			continue
		}
		for above := f; above != nil; above = above.parent {
			if workspace.Contains(e.Name, above.dir) && workspace.MountOf(e.Name) == workspace.MountOf(above.dir) {
				return refusal(f.node.Origin, "the kustomizations of %s name each other in a circle", f.Trace.dir).
					Fix("a kustomization cannot name itself, or a folder above one that leads to it")
			}
		}
		below := &folder{Trace: f.Trace, parent: f, dir: e.Name, repositories: f.repositories}
		if e.repository != "" {
			below.repositories = append(slices.Clip(f.repositories), e.repository)
		}
		if f.builder.kustomizationFile(f.builder.FileIn(e.Name)).root.TextAt("kind") == types.ComponentKind {
			below.objects, f.objects = f.objects, nil
		}
		if err := below.enter(ctx); err != nil {
			return err
		}
		f.objects = append(f.objects, below.objects...)
	}
	return nil
}

func (f *folder) transform() {
	f.patchByOlderField()
	f.patchAll("patches", f.spec.Patches)
	f.setNamespace()
	f.setNames()
	f.setMetadata()
	f.patchAll("patchesJson6902", f.spec.PatchesJson6902) //nolint:staticcheck // still in use
	f.setReplicas()
	f.setImages()
	f.replace()
}

func (f *folder) item(field string, i int) *values.Node { return ItemOf(f.node, field, i) }
