package ready

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/kube/manifest"
)

func TestOf(t *testing.T) {
	const (
		apps       = "apiVersion: apps/v1, metadata: {generation: 2}, "
		deployment = apps + "kind: Deployment, spec: {replicas: 2, progressDeadlineSeconds: 600}, "
		updated    = "observedGeneration: 2, replicas: 2, updatedReplicas: 2, "
		job        = "apiVersion: batch/v1, kind: Job, "
		pod        = "apiVersion: v1, kind: Pod, "
		custom     = "apiVersion: example.com/v1, kind: Gadget, metadata: {generation: 2}, "
	)
	for _, test := range []struct {
		yaml    string
		verdict Verdict
		says    string
	}{
		{deployment + "status: {}", Pending, "has not seen the change"},
		{deployment + "status: {" + updated + "availableReplicas: 1}", Pending, "1 of 2 pods are available"},
		{deployment + "status: {" + updated + "availableReplicas: 2, readyReplicas: 2}", Ready, "rolled out"},
		{deployment + "status: {" + updated +
			"conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}",
			Failed, "ProgressDeadlineExceeded"},
		{deployment +
			"status: {observedGeneration: 2, conditions: [{type: ReplicaFailure, status: 'True', message: no quota}]}",
			Pending, "no quota"},
		{apps +
			"kind: StatefulSet, spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, readyReplicas: 1}",
			Pending, "1 of 3 pods are ready"},
		{apps + "kind: StatefulSet, spec: {updateStrategy: {type: OnDelete}}", Skipped, "OnDelete"},
		{apps + "kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}}", Skipped, "OnDelete"},
		{job + "status: {}", Pending, "not started"},
		{job + "status: {startTime: '2026-01-01T00:00:00Z', active: 1}", Pending, "1 active"},
		{job + "status: {conditions: [{type: Complete, status: 'True'}]}", Ready, "complete"},
		{job + "status: {conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}", Failed,
			"BackoffLimitExceeded"},
		{job + "spec: {suspend: true}", Skipped, "suspended"},
		{pod + "status: {phase: Succeeded}", Ready, "ready"},
		{pod +
			"status: {phase: Failed, " +
			"containerStatuses: [{name: c, state: {terminated: {reason: Error, exitCode: 3}}}]}",
			Failed, "container c: Error, exit code 3"},
		{"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}", Pending, "not Bound"},
		{"apiVersion: v1, kind: Service", Ready, "ready"},
		{custom + "status: {conditions: [{type: Ready, status: 'False', message: issuing}]}", Pending, "issuing"},
		{custom + "status: {conditions: [{type: Stalled, status: 'True', message: no issuer}]}", Failed, "no issuer"},
		{custom + "status: {observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}", Pending,
			"generation"},
		{custom + "status: {observedGeneration: abc}", Skipped, "unusual form"},
	} {
		objects, err := manifest.Parse([]byte("{" + test.yaml + "}"))
		if err != nil {
			t.Fatal(err)
		}
		state := Of(objects[0])
		if state.Verdict != test.verdict || !strings.Contains(strings.Join(state.Lines(), "; "), test.says) {
			t.Errorf("%s: want verdict %d and %q, got %+v", test.yaml, test.verdict, test.says, state)
		}
	}
}
