package ready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
)

// PodProblems says what keeps pods from running, once for each cause.
func PodProblems(pods []manifest.Object) []string {
	var problems []string
	seen := map[string]bool{"": true}
	for _, pod := range pods {
		reason, text := podProblem(pod)
		if !seen[reason] && pod.Text("metadata", "deletionTimestamp") == "" {
			seen[reason] = true
			problems = append(problems, pod.ID().String()+": "+text)
		}
	}
	return problems
}

// IsPodSettled reports whether a pod is ready or on its way out, so that its old events hold nothing up.
func IsPodSettled(pod manifest.Object) bool {
	return condition(pod, "Ready", "True") != nil || pod.Text("metadata", "deletionTimestamp") != ""
}

// Serves reports whether a Service would send a pod requests.
func Serves(pod manifest.Object) bool {
	return condition(pod, "Ready", "True") != nil && pod.Text("metadata", "deletionTimestamp") == ""
}

func podProblem(pod manifest.Object) (reason, text string) {
	if unscheduled := condition(pod, "PodScheduled", "False"); unscheduled != nil {
		return unscheduled.Text("reason"), because(unscheduled)
	}
	status := pod.Map("status")
	for _, container := range slices.Concat(status.Items("initContainerStatuses"), status.Items("containerStatuses")) {
		name := "container " + container.Text("name")
		waiting := container.Map("state", "waiting")
		ended := container.Map("state", "terminated")
		switch last := container.Map("lastState", "terminated"); {
		case waiting != nil && last != nil:
			return waiting.Text("reason"), fmt.Sprintf("%s: %s after %s", name, waiting.Text("reason"), ending(last))
		case waiting != nil && waiting.Text("reason") != "PodInitializing":
			return waiting.Text("reason"), name + ": " + because(waiting)
		case ended.Int("exitCode") != 0:
			return "Terminated", name + ": " + ending(ended)
		case container.Map("state", "running") != nil && container["ready"] == false:
			return "NotReady", name + " runs, but is not ready"
		}
	}
	return "", ""
}

func ending(terminated manifest.Object) string {
	return fmt.Sprintf("%s, exit code %d", terminated.Text("reason"), terminated.Int("exitCode"))
}

func because(status manifest.Object) string {
	return strings.TrimSuffix(cmp.Or(status.Text("reason"), "waiting")+": "+status.Text("message"), ": ")
}
