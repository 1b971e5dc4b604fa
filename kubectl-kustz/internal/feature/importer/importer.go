// Package importer writes a kustz.yml for objects that exist already.
//
// It drafts what the format can say, builds that, and turns what is still missing into patches and resources.
// Nothing is returned until a last build has given back every object, so the draft is free to be incomplete.
package importer

import (
	"context"
	"slices"
	"strings"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/kubectl-kustz/internal/build/inputs"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/cluster/history"
	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// Options says what to make of the objects.
type Options struct {
	// Kind and Name choose the workload that becomes the service. They may be "" where the objects make it clear.
	Kind, Name string
	// AppName names an app that has no workload to take its name from.
	AppName string
	// Namespace is for objects that name none. Without it, the choice is left to diff and apply.
	Namespace   string
	WithSecrets bool
	// Applied lists what kustz has applied as part of the app. A prune must not take what the import leaves out.
	Applied []manifest.ID

	// needs names the app that has what several share.
	needs string
}

// Form is what became of an object.
type Form string

// The forms.
const (
	Described Form = "described"
	Patched   Form = "patched"
	Resource  Form = "resource"
	// Hook is written to a file that the app does not list.
	Hook Form = "hook"
	// Reference is a Secret that was left out.
	Reference Form = "reference"
)

// Placement says where an object went.
type Placement struct {
	Object string   `json:"object"`
	As     Form     `json:"as"`
	Files  []string `json:"files"`
}

// Result is a new app. Its paths start from the folder of kustz.yml.
type Result struct {
	Files    []atomicfile.File
	Objects  []Placement
	Warnings diag.List

	managers []string
	// isMany says that each app has a folder of its own.
	isMany bool
}

// Import describes a workload and the objects that come with it.
func Import(
	ctx context.Context, objects []manifest.Object, options Options, secrets *secret.Collector,
) (*Result, error) {
	var kept, hooks []manifest.Object
	var references []Placement
	protected := false
	for _, object := range objects {
		secrets.LearnObject(object)
		if cluster.IsApplied(object) {
			options.Applied = append(options.Applied, object.ID())
			protected = protected || cluster.IsProtected(object) && object.Map("spec", "template") != nil
		}
		object = clean(object)
		switch {
		case cluster.IsInventory(object), history.IsPart(object):
		case holdsSecret(object) && !options.WithSecrets:
			references = append(references, Placement{object.ID().String(), Reference, []string{}})
		case isHook(object):
			hooks = append(hooks, object)
		default:
			kept = append(kept, object)
		}
	}
	if err := workloadFirst(kept, options); err != nil {
		return nil, err
	}
	d, err := shortestDraft(ctx, kept, options, secrets)
	if err != nil {
		return nil, err
	}
	if protected {
		d.tree["protect"] = true
	}
	if options.needs != "" {
		add(d.tree, "needs", options.needs)
	}
	put(d.tree, "keep", leftOut(options.Applied, kept))
	d.writeConfig()
	for _, hook := range hooks {
		d.placements = append(d.placements, Placement{hook.ID().String(), Hook, []string{d.addObject("hooks", hook)}})
	}
	result := d.result()
	result.Objects = append(result.Objects, references...)
	result.managers = cluster.CoManagers(objects...)
	if options.Namespace != "" && !d.shared && kept[0].ID().Namespace == "" {
		result.Warnings.Add(diag.Warnf(diag.InFile(spec.DefaultFile),
			"the file names no namespace, because kustomize would also write that into the objects' references").
			Under("namespace", "").Fix("pass -n %s to diff and apply", options.Namespace))
	}
	return result, nil
}

// leftOut names what was applied and is not among the objects, but for older versions of their hashed config.
func leftOut(applied []manifest.ID, objects []manifest.Object) (names []any) {
	for _, id := range applied {
		isImported := slices.ContainsFunc(objects, func(object manifest.Object) bool {
			own := object.ID()
			isNewer := id.Stem() != id.Name && own.Stem() == id.Stem()
			return own.Kind == id.Kind && own.Namespace == id.Namespace && (own.Name == id.Name || isNewer)
		})
		if !isImported && !slices.Contains(names, any(id.String())) {
			names = append(names, id.String())
		}
	}
	return names
}

// shortestDraft returns the shortest description that builds to the objects.
func shortestDraft(
	ctx context.Context, objects []manifest.Object, options Options, secrets *secret.Collector,
) (d *draft, err error) {
	for _, style := range []style{{shared: true, hashed: true}, {shared: true}, {}} {
		if style.hashed && len(stems(objects)) == 0 {
			continue
		}
		d = newDraft(objects, options, style, secrets)
		if err = d.finish(ctx); err == nil {
			return d, nil
		}
	}
	return nil, err
}

func isHook(object manifest.Object) bool {
	return object.Text("metadata", "annotations", "helm.sh/hook") != ""
}

func holdsSecret(object manifest.Object) bool {
	return object.Text("kind") == inputs.Secret && (object["data"] != nil || object["stringData"] != nil)
}

func failure(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.Origin{}, format, args...).Under("import", "")
}

// result keeps the files that an object ended up in, and warns of those with secrets.
func (d *draft) result() *Result {
	result := &Result{Objects: d.placements}
	used := lists.FlatMap(d.placements, func(placement Placement) []string { return placement.Files })
	hasSecrets := false
	for _, name := range lists.Unique(append(used, spec.DefaultFile)) {
		file := atomicfile.File{Path: name, Data: d.files[name]}
		if strings.HasPrefix(name, secretsFolder+"/") {
			file.Mode, hasSecrets = 0o600, true
		}
		result.Files = append(result.Files, file)
	}
	if hasSecrets {
		result.Files = append(result.Files, atomicfile.File{Path: secretsFolder + "/.gitignore", Data: []byte("*\n")})
		result.Warnings.Add(diag.Warnf(diag.InFile(secretsFolder), "this folder holds secret data").
			Under("secret-output", "").
			Fix("do not commit it; its .gitignore keeps git from adding it"))
	}
	return result
}
