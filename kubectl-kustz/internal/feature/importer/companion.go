package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/build/waves"
	"kustz-valtrace/kubectl-kustz/internal/cluster"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// companionKey names the list in which the format has an object, or is "" if it has none for it.
func (d *draft) companionKey(id manifest.ID) string {
	if !d.hasService || !strings.HasPrefix(id.Name, d.name+"-") || id.Namespace != d.wanted[0].ID().Namespace {
		return ""
	}
	lists := map[string]string{"apps/Deployment": "workers", "batch/Job": "jobs", "batch/CronJob": "cronjobs"}
	return lists[id.Group+"/"+id.Kind]
}

// describeCompanions drafts the workers, jobs and cron jobs, which are named after the app. It returns their objects.
func (d *draft) describeCompanions(service section) (described []manifest.Object) {
	objects := slices.Clone(d.wanted[1:])
	slices.SortStableFunc(objects, func(a, b manifest.Object) int { return cmp.Compare(waves.Of(a), waves.Of(b)) })
	for _, object := range objects {
		key, template := d.companionKey(object.ID()), cluster.TemplateOf(object)
		if key == "" || len(template.Items("spec", "containers")) == 0 {
			continue
		}
		s := d.describeCompanion(object, template)
		inherit(s, service)
		add(d.tree, key, s)
		described = append(described, object)
	}
	return described
}

func (d *draft) describeCompanion(object, template manifest.Object) section {
	name, spec := object.ID().Name, object.Map("spec")
	pod := template.Map("spec")
	container := pod.Items("containers")[0]
	s := mainProcess(container, pod)
	s["name"] = strings.TrimPrefix(name, d.name+"-")
	selector := section{"app": name}
	switch object.ID().Kind {
	case "Deployment":
		describePorts(s, 0, []manifest.Object{container}, nil)
		put(s, "probes", probes(container))
		d.describeScaling(s, object, values.Path{"workers", s["name"].(string)})
		if own := values.Clone(spec.Map("selector", "matchLabels")); !values.Equal(own, selector) {
			selector, s["selector"] = own, own
		}
	case "Job":
		s["when"] = waves.When(object)
		maps.Copy(s, attempts(spec, "Never"))
	case "CronJob":
		maps.Copy(s, pick(spec, "schedule", "timeZone", "concurrencyPolicy", "suspend", "startingDeadlineSeconds",
			"successfulJobsHistoryLimit", "failedJobsHistoryLimit"))
		maps.Copy(s, pick(spec.Map("jobTemplate", "spec"), "ttlSecondsAfterFinished"))
		maps.Copy(s, attempts(spec.Map("jobTemplate", "spec"), "OnFailure"))
	}
	labels := values.Clone(template.Map("metadata", "labels"))
	common, _ := d.tree["labels"].(section)
	maps.DeleteFunc(labels, func(key string, _ any) bool { return selector[key] != nil || common[key] != nil })
	put(s, "podLabels", labels)
	put(s, "podAnnotations", values.Clone(template.Map("metadata", "annotations")))
	return s
}

func attempts(job manifest.Object, usualPolicy string) section {
	s := pick(job, "backoffLimit", "activeDeadlineSeconds")
	if policy := job.Text("template", "spec", "restartPolicy"); policy != usualPolicy {
		put(s, "restartPolicy", policy)
	}
	return s
}

// inherit takes out of a companion what it would get from the service. One that lacks any of that inherits nothing.
func inherit(own, service section) {
	replaced := []string{
		"image", "imagePullPolicy", "securityContext", "imagePullSecrets", "serviceAccount",
		"terminationGracePeriodSeconds", "priorityClassName", "tolerations",
	}
	if values.Equal(own["image"], service["image"]) {
		replaced = append(replaced, "command")
	}
	added := pick(service, "envs", "mounts", "resources", "nodeSelector")
	lacks := func(name string) bool { return service[name] != nil && own[name] == nil }
	rest, hasAll := without(own, added)
	if !hasAll || slices.ContainsFunc(replaced, lacks) || lacks("affinity") {
		own["inherit"] = false
		return
	}
	clear(own)
	maps.Copy(own, rest)
	for _, name := range replaced {
		if values.Equal(own[name], service[name]) {
			delete(own, name)
		}
	}
}

// without returns what own adds to base, and whether it has every key and starts every list as base does.
func without(own, base section) (rest section, hasAll bool) {
	rest, hasAll = maps.Clone(own), true
	for name, inherited := range base {
		delete(rest, name)
		below, isSection := own[name].(section)
		list, isList := own[name].([]any)
		first, _ := inherited.([]any)
		switch {
		case values.Equal(own[name], inherited):
		case isSection:
			more, ok := without(below, inherited.(section))
			put(rest, name, more)
			hasAll = hasAll && ok
		case isList && len(list) > len(first) && values.Equal(list[:len(first)], first):
			rest[name] = list[len(first):]
		case own[name] == nil || isList:
			hasAll = false
		default:
			rest[name] = own[name]
		}
	}
	return rest, hasAll
}

// containerRename gives a companion's container the name that it has, where the format would use the companion's.
func (d *draft) containerRename(made, wanted manifest.Object) []any {
	if d.companionKey(wanted.ID()) == "" || made == nil {
		return nil
	}
	nameIn := func(object manifest.Object) string {
		return cluster.TemplateOf(object).Items("spec", "containers")[0].Text("name")
	}
	if nameIn(made) == nameIn(wanted) {
		return nil
	}
	pointer := "/spec/template/spec/containers/0/name"
	if wanted.ID().Kind == "CronJob" {
		pointer = "/spec/jobTemplate" + pointer
	}
	return jsonPatch(pointer, nameIn(made), nameIn(wanted))
}
