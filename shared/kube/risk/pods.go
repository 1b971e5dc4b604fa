package risk

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// restart finds a workload whose pod template changes.
func (f *finder) restart(pair manifest.Pair, changes []manifest.FieldChange) {
	workload := pair.To
	changes = below(changes, "spec.template")
	waits := workload.Text("spec", "updateStrategy", "type") == "OnDelete" || workload.Map("spec")["paused"] == true
	if !keepsPodsRunning(workload) || waits || len(changes) == 0 || hasNoPods(pair.From) || hasNoPods(workload) {
		return
	}
	names := lists.Map(changes, func(change manifest.FieldChange) string {
		return strings.TrimPrefix(strings.TrimPrefix(change.Path().Named(), "spec.template."), "spec.")
	})
	how := rollsOut
	if workload.Text("spec", "strategy", "type") == "Recreate" {
		how = "stops all its pods before it starts new ones"
	}
	f.report(risk{
		rule: PodsRestart, severity: diag.Info,
		message: fmt.Sprintf("%s %s, for %s", workload.ID(), how, few(names, ", ")),
		fix:     "deploy when a restart does no harm",
	}, f.causes(workload, fieldsOf(changes)...))
}

const rollsOut = "restarts its pods"

// IsRollout spots the note about pods that are replaced in turn, which is what most changes are made for.
func IsRollout(f *diag.Finding) bool {
	return f.Rule == PodsRestart && strings.Contains(f.Message, rollsOut)
}

func keepsPodsRunning(workload manifest.Object) bool {
	return slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, kindOf(workload))
}

func hasNoPods(workload manifest.Object) bool {
	return values.Equal(workload.Map("spec")["replicas"], int64(0))
}

// privilege is a way out of a container, and the field that opens it.
type privilege struct{ what, field string }

func (f *finder) privileges(pair manifest.Pair) {
	now := privilegesOf(pair.To)
	if len(now) == 0 {
		return
	}
	before := privilegesOf(f.predecessor(pair))
	var gained, fields []string
	for _, p := range now {
		had := slices.ContainsFunc(before, func(old privilege) bool { return old.what == p.what })
		if !had && !slices.Contains(gained, p.what) {
			gained, fields = append(gained, p.what), append(fields, p.field)
		}
	}
	if len(gained) == 0 {
		return
	}
	f.report(risk{
		rule: PrivilegedPod, severity: diag.Warning,
		message: fmt.Sprintf("%s gains %s", pair.To.ID(), few(gained, ", ")),
		fix:     "check that its pods need this much access to their node",
	}, f.causes(pair.To, fields...))
}

// podSpec finds the pod of a Pod, a CronJob, or any object with a pod template.
func podSpec(object manifest.Object) (spec manifest.Object, field string) {
	for _, field := range []string{"spec.template.spec", "spec.jobTemplate.spec.template.spec", "spec"} {
		if spec := object.Map(strings.Split(field, ".")...); spec["containers"] != nil {
			return spec, field
		}
	}
	return nil, ""
}

// privilegesOf lists what the baseline Pod Security Standard forbids, as far as it opens the node.
func privilegesOf(object manifest.Object) []privilege {
	spec, at := podSpec(object)
	var found []privilege
	for _, list := range []string{"containers", "initContainers"} {
		for i, container := range spec.Items(list) {
			context := container.Map("securityContext")
			field := fmt.Sprintf("%s.%s[%d].securityContext", at, list, i)
			if context["privileged"] == true {
				found = append(found, privilege{"a privileged container", field + ".privileged"})
			}
			for _, capability := range context.Texts("capabilities", "add") {
				if name := strings.TrimPrefix(strings.ToUpper(capability), "CAP_"); !isBaselineCapability(name) {
					found = append(found, privilege{"the capability " + name, field + ".capabilities"})
				}
			}
		}
	}
	for _, name := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if spec[name] == true {
			found = append(found, privilege{name, at + "." + name})
		}
	}
	for i, volume := range spec.Items("volumes") {
		if path := volume.Text("hostPath", "path"); path != "" {
			found = append(found, privilege{"the node's " + path, fmt.Sprintf("%s.volumes[%d]", at, i)})
		}
	}
	return found
}

func isBaselineCapability(name string) bool {
	return slices.Contains([]string{
		"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE",
		"SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
	}, name)
}
