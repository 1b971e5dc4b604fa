package testenv

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// StartControllers adds the real kube-controller-manager to a cluster, and plays the kubelet, which starts nothing.
// A pod whose image has the tag "crash" never gets ready, or fails if it is a Job's. Any other does well at once.
func (c *Cluster) StartControllers(t testing.TB) {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	manager := exec.CommandContext(ctx, Tool(t, "kube-controller-manager"), "--kubeconfig", c.Kubeconfig,
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000",
		"--controllers=deployment,replicaset,statefulset,job,garbagecollector")
	config := rest.CopyConfig(c.Config)
	config.QPS = -1
	core := typed.NewForConfigOrDie(config)
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	Check(t, manager.Start())
	running.Go(func() {
		if err := manager.Wait(); ctx.Err() == nil {
			t.Errorf("kube-controller-manager has ended: %v", err)
		}
	})
	running.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) { runPods(ctx, core) }, 100*time.Millisecond)
	})
}

// runPods gives each new pod its status, until the watch ends or a write fails. The next watch then starts anew.
func runPods(ctx context.Context, core typed.CoreV1Interface) {
	watch, err := core.Pods("").Watch(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending"})
	if err != nil {
		return
	}
	defer watch.Stop()
	for event := range watch.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok && event.Type == "ADDED" {
			patch := []byte(`{"status": ` + statusOf(pod) + `}`)
			_, err := core.Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			if err != nil {
				return
			}
		}
	}
}

func statusOf(pod *corev1.Pod) string {
	crashes := strings.HasSuffix(pod.Spec.Containers[0].Image, ":crash")
	switch runsOnce := pod.Spec.RestartPolicy != corev1.RestartPolicyAlways; {
	case runsOnce && crashes:
		return `{"phase": "Failed"}`
	case runsOnce:
		return `{"phase": "Succeeded"}`
	case crashes:
		return `{"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}`
	}
	return `{"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}`
}
