package risk

import (
	"fmt"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
)

// missedHook looks at a new hook that the deployment does not make.
func (f *finder) missedHook(hook manifest.Object, verdict deploy.Verdict) {
	var users []string
	for _, pair := range f.Pairs {
		if !f.Fate.IsHook(pair.To) && needs(pair.To, hook.ID()) && !needs(pair.From, hook.ID()) {
			users = append(users, pair.To.ID().String())
		}
	}
	if len(users) > 0 {
		const message = "%s is not made, because %s, and the pods of %s need it"
		f.report(risk{
			rule: HookNotRun, severity: diag.Warning, fix: "create it yourself first, or make it a pre-upgrade hook too",
			message: fmt.Sprintf(message, hook.ID(), verdict.Text, few(users, ", ")),
		}, f.causes(hook))
	}
}

// needs reports whether the pods of a workload, which may be nil, name an object.
func needs(workload manifest.Object, id manifest.ID) bool {
	pod := workload.Map("spec", "template", "spec")
	if id.Kind == "ServiceAccount" {
		return pod.Text("serviceAccountName") == id.Name
	}
	for read := range manifest.ReadAtStart(workload) {
		if read.Kind == id.Kind && read.Name == id.Name {
			return true
		}
	}
	field := map[string][]string{
		"ConfigMap": {"configMap", "name"}, "Secret": {"secret", "secretName"},
		"PersistentVolumeClaim": {"persistentVolumeClaim", "claimName"},
	}[id.Kind]
	isIt := func(volume manifest.Object) bool { return volume.Text(field...) == id.Name }
	return field != nil && slices.ContainsFunc(pod.Items("volumes"), isIt)
}
