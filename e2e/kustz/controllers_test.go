package kustz

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
)

// controllers stands between the plugin and the real API server, and plays the controllers that the cluster lacks.
// A workload that was written finishes at the second look, so only a client that waits sees it finish.
// A Job fails if its image has the tag "broken", and never ends if that is "endless".
type controllers struct {
	t      *testing.T
	client *dynamic.DynamicClient

	mutex sync.Mutex
	// looks counts the reads of each unfinished workload, by its path.
	looks  map[string]int
	events []string
}

// failedJobLog is what each pod has printed.
const failedJobLog = "connecting with planted-password\nERROR: column \"seat\" exists already\n"

var objectPath = regexp.MustCompile(`^/apis?/(?:([^/]+)/)?(v\w+)/namespaces/([^/]+)/(\w+)/([^/]+)$`)

func withControllers(t *testing.T, s *testenv.Sandbox) *controllers {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Getenv("KUBECONFIG"))
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	c := &controllers{t: t, client: dynamic.NewForConfigOrDie(config), looks: map[string]int{}}
	s.Setenv("KUBECONFIG", proxyServer(t, s, c.intercept))
	return c
}

// takeEvents returns the writes and the completions since the last call, without the hashes in names.
func (c *controllers) takeEvents() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	events := c.events
	c.events = nil
	for i, event := range events {
		events[i] = regexp.MustCompile(`-[a-z0-9]{10}$`).ReplaceAllString(event, "")
	}
	return events
}

func (c *controllers) intercept(w http.ResponseWriter, r *http.Request) bool {
	if path.Base(r.URL.Path) == "log" {
		_, _ = io.WriteString(w, failedJobLog)
		return true
	}
	parts := objectPath.FindStringSubmatch(r.URL.Path)
	if parts == nil || strings.Contains(parts[5], "kustz.") { // the inventory, or a revision
		return false
	}
	resource := kubeschema.GroupVersionResource{Group: parts[1], Version: parts[2], Resource: parts[4]}
	object := parts[4] + "/" + parts[5]
	c.mutex.Lock()
	defer c.mutex.Unlock()
	looks, unfinished := c.looks[r.URL.Path]
	switch {
	case r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun"):
		c.events = append(c.events, "write "+object)
		if slices.Contains([]string{"jobs", "deployments", "statefulsets"}, resource.Resource) {
			c.looks[r.URL.Path] = 0
		}
	case r.Method == http.MethodGet && unfinished && looks == 0:
		c.looks[r.URL.Path]++
	case r.Method == http.MethodGet && unfinished:
		delete(c.looks, r.URL.Path)
		c.events = append(c.events, c.finish(c.client.Resource(resource).Namespace(parts[3]), parts[5])+" "+object)
	}
	return false
}

// finish writes the status with which a workload ends, and names that.
func (c *controllers) finish(resource dynamic.ResourceInterface, name string) (outcome string) {
	live, err := resource.Get(c.t.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err.Error()
	}
	const started = `"startTime": "2026-01-01T00:00:00Z", `
	workload := manifest.Object(live.Object)
	var status string
	switch image := workload.Items("spec", "template", "spec", "containers")[0].Text("image"); {
	case live.GetKind() != "Job":
		outcome = "ready"
		status = fmt.Sprintf(`"observedGeneration": %d, "replicas": %[2]d, "updatedReplicas": %[2]d, "readyReplicas": %[2]d, "availableReplicas": %[2]d`,
			live.GetGeneration(), workload.Int("spec", "replicas"))
		if live.GetKind() == "StatefulSet" {
			status += fmt.Sprintf(`, "currentReplicas": %d`, workload.Int("spec", "replicas"))
		}
	case strings.HasSuffix(image, ":endless"):
		outcome, status = "running", started+`"active": 1`
	case strings.HasSuffix(image, ":broken"):
		outcome, status = "failed", started+`"failed": 1, "conditions": [{"type": "FailureTarget", "status": "True"},
			{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]`
		c.addPod(workload)
	default:
		outcome, status = "complete", started+`"succeeded": 1, "completionTime": "2026-01-01T00:00:01Z", "conditions": [
			{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]`
	}
	if _, err := resource.Patch(c.t.Context(), name, types.MergePatchType, []byte(`{"status": {`+status+`}}`), metav1.PatchOptions{}, "status"); err != nil {
		c.t.Errorf("the status of %s: %v", name, err)
	}
	return outcome
}

// addPod makes the pod of a Job that has failed.
func (c *controllers) addPod(job manifest.Object) {
	pods := c.client.Resource(kubeschema.GroupVersionResource{Version: "v1", Resource: "pods"}).Namespace(job.ID().Namespace)
	pod := &unstructured.Unstructured{Object: job.Map("spec", "template")}
	pod.SetAPIVersion("v1")
	pod.SetKind("Pod")
	pod.SetGenerateName(job.ID().Name + "-")
	pod, err := pods.Create(c.t.Context(), pod, metav1.CreateOptions{})
	if err == nil {
		_, err = pods.Patch(c.t.Context(), pod.GetName(), types.MergePatchType, []byte(`{"status": {"phase": "Failed"}}`), metav1.PatchOptions{}, "status")
	}
	if err != nil {
		c.t.Errorf("the pod of %s: %v", job.ID(), err)
	}
}
