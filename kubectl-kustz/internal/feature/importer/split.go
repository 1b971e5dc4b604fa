package importer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
)

// part is the objects of one app among several. The first is its workload, unless it holds what the others share.
type part struct {
	folder  string
	objects []manifest.Object
}

// ImportAll is Import, unless the objects have several workloads of which none stands out. Then each becomes an app
// in a folder of its own. What belongs to none of them, or to several, becomes one more that they all need, and
// another for the objects that may never get ready before the workloads do.
func ImportAll(
	ctx context.Context, objects []manifest.Object, options Options, secrets *secret.Collector,
) (*Result, error) {
	workloads := lists.Filter(objects, func(o manifest.Object) bool { return mayBeService(o.ID()) && !isHook(o) })
	if options.Name != "" || len(likeliest(workloads, objects)) < 2 {
		return Import(ctx, objects, options, secrets)
	}
	if err := checkRepeats(objects); err != nil {
		return nil, err
	}
	parts, rest := split(workloads, objects)
	extras, shared := lists.Partition(rest, mayNeedWorkloads)
	isWritten := func(o manifest.Object) bool { return !isHook(o) && (options.WithSecrets || !holdsSecret(o)) }
	addPart := func(name string, objects []manifest.Object) (folder string) {
		if !slices.ContainsFunc(objects, isWritten) {
			parts[0].objects = append(parts[0].objects, objects...) // the report still names them
			return ""
		}
		folder = freeFolder(parts, name, name+"-objects")
		parts = append(parts, &part{folder, objects})
		return folder
	}
	needed := addPart("shared", shared)
	addPart("extras", extras)
	all := &Result{isMany: true}
	for _, p := range parts {
		own := options
		own.AppName = p.folder
		if id := p.objects[0].ID(); mayBeService(id) && !isHook(p.objects[0]) {
			own.Kind, own.Name = id.Kind, id.Name
		}
		if p.folder != needed {
			own.needs = needed
		}
		result, err := Import(ctx, p.objects, own, secrets)
		if err != nil {
			return nil, err
		}
		all.add(p.folder, result)
	}
	return all, nil
}

// mayNeedWorkloads reports whether a wait for an object might depend on pods that have not been started yet.
func mayNeedWorkloads(object manifest.Object) bool {
	id := object.ID()
	isCustom := !scheme.Scheme.Recognizes(object.GroupVersionKind()) && id.Kind != "CustomResourceDefinition"
	return ready.RunsPods(id) || id.Kind == "Service" || isCustom
}

// split gives each object to the one workload that it belongs to. A Deployment that is named after another workload,
// and that no Service selects, is a worker.
func split(workloads, objects []manifest.Object) (parts []*part, shared []manifest.Object) {
	isService := map[manifest.ID]bool{}
	for _, workload := range workloads {
		id := workload.ID()
		isWorker := id.Kind == "Deployment" && !cluster.IsServed(workload, neighbours(workload, objects)) &&
			slices.ContainsFunc(workloads, func(other manifest.Object) bool { return isNamedAfter(id, other.ID()) })
		if isService[id] = !isWorker; !isWorker {
			folder := freeFolder(parts, id.Name, id.Name+"-"+cmp.Or(id.Namespace, strings.ToLower(id.Kind)))
			parts = append(parts, &part{folder, []manifest.Object{workload}})
		}
	}
	rest := lists.Filter(objects, func(o manifest.Object) bool { return !isService[o.ID()] })
	// What runs pods goes first, because the config that it reads follows it.
	runners, others := lists.Partition(rest, func(o manifest.Object) bool { return cluster.TemplateOf(o) != nil })
	for _, object := range slices.Concat(runners, others) {
		if owners := lists.Filter(parts, func(p *part) bool { return p.has(object, objects) }); len(owners) == 1 {
			owners[0].objects = append(owners[0].objects, object)
		} else if object.ID().IsConfig() {
			shared = slices.Insert(shared, 0, object) // the app takes its namespace from the first
		} else {
			shared = append(shared, object)
		}
	}
	return parts, shared
}

func (p *part) has(object manifest.Object, all []manifest.Object) bool {
	id, workload := object.ID(), p.objects[0]
	if id.Namespace != workload.ID().Namespace {
		return false
	}
	if cluster.TemplateOf(object) != nil {
		return isNamedAfter(id, workload.ID())
	}
	uses := func(user manifest.Object) bool {
		pod := cluster.TemplateOf(user).Map("spec")
		mounts := func(volume manifest.Object) bool { return volume.Text("persistentVolumeClaim", "claimName") == id.Name }
		return slices.Contains(cluster.ConfigUsedBy(user), manifest.ID{Kind: id.Kind, Name: id.Name}) ||
			id.Kind == "ServiceAccount" && pod.Text("serviceAccountName") == id.Name ||
			id.Kind == "PersistentVolumeClaim" && slices.ContainsFunc(pod.Items("volumes"), mounts)
	}
	isSame := func(other manifest.Object) bool { return other.ID() == id }
	return slices.ContainsFunc(p.objects, uses) ||
		slices.ContainsFunc(cluster.Related(workload, neighbours(workload, all)), isSame)
}

func neighbours(workload manifest.Object, objects []manifest.Object) []manifest.Object {
	return lists.Filter(objects, func(o manifest.Object) bool { return o.ID().Namespace == workload.ID().Namespace })
}

func isNamedAfter(id, workload manifest.ID) bool {
	return id.Namespace == workload.Namespace && strings.HasPrefix(id.Name, workload.Name+"-")
}

// freeFolder takes the first of two names that no part has, and lengthens the second if need be.
func freeFolder(parts []*part, name, second string) string {
	for slices.ContainsFunc(parts, func(p *part) bool { return p.folder == name }) {
		name, second = second, second+"-2"
	}
	return name
}

// add takes in the result of one app, below its folder.
func (r *Result) add(folder string, app *Result) {
	below := func(name string) string { return path.Join(folder, name) }
	for _, file := range app.Files {
		file.Path = below(file.Path)
		r.Files = append(r.Files, file)
	}
	for _, placement := range app.Objects {
		placement.Files = append([]string{}, lists.Map(placement.Files, below)...)
		r.Objects = append(r.Objects, placement)
	}
	for _, warning := range app.Warnings {
		warning.Origin.Source = below(warning.Origin.Source)
		r.Warnings.Add(warning)
	}
	r.managers = lists.AppendNew(r.managers, app.managers...)
}
