package kustz

import (
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"kustz-valtrace/internal/testenv"
)

var namespacedPath = regexp.MustCompile(`/namespaces/least/(\w+)(/[^/]+)?(/log)?$`)

// rightsFor names what a request in the Role's namespace needs, as "VERB RESOURCE".
func rightsFor(r *http.Request) []string {
	parts := namespacedPath.FindStringSubmatch(r.URL.Path)
	switch {
	case parts == nil:
		return nil
	case r.Method == http.MethodPatch: // an apply creates what is not there
		return []string{"patch " + parts[1], "create " + parts[1]}
	case r.Method == http.MethodPost:
		return []string{"create " + parts[1]}
	case parts[2] == "":
		return []string{"list " + parts[1]}
	}
	return []string{strings.ToLower(r.Method) + " " + parts[1] + parts[3]}
}

// leastRoleIsEnoughAndNoMore takes an app through its life under the manual's Role, and compares the rights that its
// requests have needed with those that the Role gives.
func leastRoleIsEnoughAndNoMore(t *testing.T, s *testenv.Sandbox) {
	page, err := os.ReadFile(testenv.Path("docs", "guides", "operating.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, role, _ := strings.Cut(string(page), "```yaml file=role.yaml\n")
	role, _, _ = strings.Cut(role, "```")
	s.Write("role.yaml", role)
	s.Write("kustz.yml", `{name: app, namespace: least, service: {image: "app:0", ports: ["80"]},
ingress: {rules: ["http://app.example.com/"]}, configmaps: {literals: [{name: flags, pairs: {A: b}}]}}`)
	s.Write("job.yml", "jobs: [{name: migrate, backoffLimit: 0}]")
	s.Run("sh", "-ec", `kubectl create namespace least
kubectl apply -n least -f role.yaml
kubectl create role jobs -n least --verb get,create,patch,delete --resource jobs
kubectl create rolebinding kustz -n least --role kustz --user ci
kubectl create rolebinding jobs -n least --role jobs --user ci`)

	var mutex sync.Mutex
	used := map[string]bool{}
	server := proxyServer(t, s, func(_ http.ResponseWriter, r *http.Request) (handled bool) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, right := range rightsFor(r) {
			used[right] = true
		}
		return false
	})
	for _, step := range []struct {
		command string
		code    int
		says    string
	}{
		{"apply --tag 1 --wait", 0, "rolled out"},
		{"apply --tag crash", 0, "changed"},
		{"status", 1, "is not ready"},
		{"rollback --yes --wait", 0, "Back to revision 1"},
		{"apply --tag crash -c kustz.yml -c job.yml --prune --rollback-on-failure", 2, "is back at revision 3"},
		{"apply --tag 2 --prune --wait", 0, "pruned"},
		{"diff --tag 2", 0, "No differences"},
		{"history", 0, "rollback to 1"},
		{"list -n least", 0, "app:2"},
		{"delete --yes", 0, "4 objects deleted, 0 kept"},
	} {
		result := s.Try(plugin, append(strings.Fields(step.command), "--as", "ci", "--kubeconfig", server)...)
		said := result.Stdout + result.Stderr
		if result.Code != step.code || !strings.Contains(said, step.says) || strings.Contains(said, "may not") {
			t.Errorf("%s: exit %d:\n%s", step.command, result.Code, said)
		}
	}
	same(t, "what is left", "", s.Run("kubectl", "get", "secrets,configmaps", "-n", "least", "-o", "name"))

	granted := []string{"get jobs", "create jobs", "patch jobs", "delete jobs"}
	for _, rule := range parse(t, role)[0].Items("rules") {
		for _, verb := range rule["verbs"].([]any) {
			for _, resource := range rule["resources"].([]any) {
				granted = append(granted, verb.(string)+" "+resource.(string))
			}
		}
	}
	delete(used, "list podtemplates") // not even a namespace's admin may, so a prune does without
	same(t, "the rights in use", slices.Sorted(slices.Values(granted)), slices.Sorted(maps.Keys(used)))
}
