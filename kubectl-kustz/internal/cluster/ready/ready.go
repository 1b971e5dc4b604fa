// Package ready judges from an object's status whether it is ready. The verdict is that of kstatus,
// which Flux and Helm 4 use too, except where that would end a wait too early or never.
package ready

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Verdict says whether waiting for an object is over.
type Verdict int

// The verdicts. Skipped is for an object that waiting would tell nothing about.
const (
	Pending Verdict = iota
	Ready
	Failed
	Skipped
)

// State is how far an object has come.
type State struct {
	Verdict  Verdict
	Progress string
	// Problems holds what is known to hold it up.
	Problems []string
}

// Lines returns the progress, and then the problems.
func (s State) Lines() []string { return append([]string{s.Progress}, s.Problems...) }

// IsSettled reports whether the object is ready, or is not waited for.
func (s State) IsSettled() bool { return s.Verdict == Ready || s.Verdict == Skipped }

// Skip returns the state of an object that is not waited for.
func Skip(why string) State { return State{Verdict: Skipped, Progress: "not waited for: " + why} }

// RunsPods reports whether an object is a pod, or a built-in workload that starts pods at once.
func RunsPods(id manifest.ID) bool {
	kinds := []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "batch/Job", "/Pod"}
	return slices.Contains(kinds, id.Group+"/"+id.Kind)
}

// Of judges a live object.
func Of(object manifest.Object) State {
	id := object.ID()
	if id.Group == "apps" && RunsPods(id) {
		return ofWorkload(object)
	}
	state, _ := compute(object)
	switch {
	case id.Group == "batch" && id.Kind == "Job":
		return ofJob(object, state)
	case id.Group == "" && id.Kind == "Pod":
		return ofPod(object, state)
	}
	return state
}

var podCount = regexp.MustCompile(`^(\w+): (\d+)/(\d+)$`)

// compute also returns kstatus's reason for an object that is not ready.
func compute(object manifest.Object) (state State, reason string) {
	result, err := status.Compute(&unstructured.Unstructured{Object: object})
	if err != nil {
		return Skip("its status has an unusual form"), ""
	}
	state.Progress = result.Message
	if count := podCount.FindStringSubmatch(result.Message); count != nil {
		what := strings.Replace(strings.ToLower(count[1]), "replicas", "created", 1)
		state.Progress = fmt.Sprintf("%s of %s pods are %s", count[2], count[3], what)
	}
	switch {
	case result.Status == status.CurrentStatus:
		return State{Verdict: Ready, Progress: "ready"}, ""
	case result.Status == status.FailedStatus:
		state.Verdict = Failed
	case state.Progress == "":
		state.Progress = "not ready"
	}
	if len(result.Conditions) > 0 {
		reason = result.Conditions[0].Reason
	}
	return state, reason
}

func ofWorkload(workload manifest.Object) State {
	generation := workload.Int("metadata", "generation")
	observed := workload.Int("status", "observedGeneration")
	switch {
	case workload.Text("spec", "updateStrategy", "type") == "OnDelete":
		return Skip("under the OnDelete strategy a pod is updated only when you delete it")
	case observed < generation:
		return State{Progress: "the controller has not seen the change yet"}
	}
	// As in kubectl rollout status, any later generation will do.
	seen := (&unstructured.Unstructured{Object: workload}).DeepCopy()
	seen.SetGeneration(observed)
	state, reason := compute(seen.Object)
	// These two come up only once all the counts are right, and a paused Deployment never gets past them.
	if state.Verdict == Ready || reason == "ReplicaSetNotAvailable" || reason == "DeploymentNotAvailable" {
		return State{Verdict: Ready, Progress: "rolled out"}
	}
	if workload.Map("spec")["paused"] == true {
		state.Problems = append(state.Problems, "it is paused")
	}
	if failure := condition(workload, "ReplicaFailure", "True"); failure != nil {
		state.Problems = append(state.Problems, because(failure))
	}
	if stall := condition(workload, "Progressing", "False"); stall != nil {
		state.Problems = append(state.Problems, because(stall))
	}
	return state
}

// HasRolledOut reports whether an object is settled, or is a Deployment that was and has since lost or gained a pod.
func HasRolledOut(object manifest.Object) bool {
	status := object.Map("status")
	// The condition outlasts the start of the next rollout, until that has made a pod.
	isCurrent := IsObserved(object) &&
		status.Int("updatedReplicas") == status.Int("replicas") && status.Int("availableReplicas") > 0
	return Of(object).IsSettled() ||
		isCurrent && condition(object, "Progressing", "True").Text("reason") == "NewReplicaSetAvailable"
}

// ofJob waits for the end. kstatus calls a Job ready once it has started.
func ofJob(job manifest.Object, state State) State {
	switch failure := condition(job, "Failed", "True"); {
	case failure != nil:
		return State{Verdict: Failed, Progress: because(failure)}
	case condition(job, "Complete", "True") != nil:
		return State{Verdict: Ready, Progress: "complete"}
	case job.Map("spec")["suspend"] == true:
		return Skip("it is suspended")
	case state.Verdict == Ready:
		counts := job.Map("status")
		return State{Progress: fmt.Sprintf("pods: %d active, %d succeeded, %d failed",
			counts.Int("active"), counts.Int("succeeded"), counts.Int("failed"))}
	}
	return state
}

// ofPod tells a pod's two endings apart. kstatus calls both ready.
func ofPod(pod manifest.Object, state State) State {
	if pod.Text("status", "phase") == "Failed" {
		state = State{Verdict: Failed, Progress: "it ended with an error"}
	}
	if _, problem := podProblem(pod); problem != "" && state.Verdict != Ready {
		state.Problems = append(state.Problems, problem)
	}
	return state
}

// condition returns the object's condition of a type if it has this status, and otherwise nil.
func condition(object manifest.Object, kind, status string) manifest.Object {
	isIt := func(found manifest.Object) bool { return found.Text("type") == kind && found.Text("status") == status }
	return lists.Find(object.Items("status", "conditions"), isIt)
}
