package importer

import (
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

func mayBeService(id manifest.ID) bool {
	return id.Group == "apps" && slices.Contains(cluster.ServiceKinds(), id.Kind)
}

// workloadFirst moves the workload that becomes the service to the front, if there is one.
func workloadFirst(objects []manifest.Object, options Options) error {
	if err := checkRepeats(objects); err != nil {
		return err
	}
	workloads := lists.Filter(objects, func(o manifest.Object) bool { return mayBeService(o.ID()) })
	names := lists.Map(workloads, func(o manifest.Object) string { return strings.ToLower(o.ID().String()) })
	candidates := lists.Filter(workloads, func(o manifest.Object) bool {
		return options.Name == "" || o.ID().Name == options.Name && o.ID().Kind == options.Kind
	})
	choices := strings.Join(names, ", ")
	switch candidates = likeliest(candidates, objects); {
	case len(objects) == 0:
		return failure("there is no object to import").Fix("check the files; Secrets need --with-secrets")
	case names == nil && options.Name == "":
		return checkNamespace(objects[0].ID(), options)
	case names == nil:
		return failure("there is no Deployment, StatefulSet or DaemonSet among the objects").
			Fix("name none, to get an app without a service")
	case candidates == nil:
		return failure("there is no %s %s among the objects", options.Kind, options.Name).Fix("choose one of %s", choices)
	case len(candidates) > 1:
		return failure("there are %d workloads, and it is not clear which is the service", len(names)).
			Fix("name one of %s; the others become workers or resources", choices)
	}
	workload := candidates[0]
	own := workload.ID()
	at := slices.IndexFunc(objects, func(object manifest.Object) bool { return object.ID() == own })
	copy(objects[1:], objects[:at])
	objects[0] = workload
	return checkNamespace(own, options)
}

func checkRepeats(objects []manifest.Object) error {
	seen := map[manifest.ID]bool{}
	for _, object := range objects {
		if seen[object.ID()] {
			return failure("%s is given twice", object.ID()).Fix("keep one of them")
		}
		seen[object.ID()] = true
	}
	return nil
}

func checkNamespace(own manifest.ID, options Options) error {
	if own.Namespace != "" && options.Namespace != "" && own.Namespace != options.Namespace {
		return failure("%s is in the namespace %s, and -n says %s", own, own.Namespace, options.Namespace).
			Fix("leave out -n")
	}
	return nil
}

// likeliest narrows the candidates down by each sign of a service in turn, unless none of them has it.
func likeliest(candidates, objects []manifest.Object) []manifest.Object {
	isDeployment := func(workload manifest.Object) bool { return workload.ID().Kind == "Deployment" }
	namesTheRest := func(workload manifest.Object) bool {
		return !slices.ContainsFunc(candidates, func(other manifest.Object) bool {
			return !strings.HasPrefix(other.ID().Name+"-", workload.ID().Name+"-")
		})
	}
	isServed := func(workload manifest.Object) bool { return cluster.IsServed(workload, objects) }
	for _, sign := range []func(manifest.Object) bool{isDeployment, namesTheRest, isServed} {
		if slices.ContainsFunc(candidates, sign) {
			candidates = lists.Filter(candidates, sign)
		}
	}
	return candidates
}
