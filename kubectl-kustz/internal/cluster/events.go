package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
)

// obstacles says what the pods of an object, and the warning events of both, have to say.
func (c *Client) obstacles(ctx context.Context, live manifest.Object, secrets *secret.Collector) []string {
	var problems []string
	subjects := []manifest.Object{live}
	if ready.RunsPods(live.ID()) {
		var pods []manifest.Object
		pods, problems = c.podProblems(ctx, live)
		subjects = append(subjects, slices.DeleteFunc(pods, ready.IsPodSettled)...)
	}
	events, err := c.list(ctx, builtIn("", "v1", "events"), cmp.Or(live.ID().Namespace, metav1.NamespaceDefault),
		metav1.ListOptions{FieldSelector: "type=Warning"})
	if err != nil {
		return append(problems, whyNot("list events", err))
	}
	slices.SortStableFunc(events, func(a, b manifest.Object) int { return cmp.Compare(lastSeen(b), lastSeen(a)) })
	told := map[string]bool{}
	for _, event := range events {
		reason, message := event.Text("reason"), strings.TrimSpace(event.Text("message"))
		i := slices.IndexFunc(subjects, func(subject manifest.Object) bool {
			return subject.Text("metadata", "uid") == event.Text("involvedObject", "uid")
		})
		if i < 0 || told[reason] {
			continue
		}
		told[reason] = true
		if slices.ContainsFunc(problems, func(problem string) bool { return strings.HasSuffix(problem, message) }) {
			continue
		}
		if quotesOutput(reason) {
			if err := c.learnSecretsOf(ctx, subjects[i], secrets); err != nil {
				message = "its text is left out, because it may hold a secret and " + whyNot("read the pod's Secrets", err)
			}
		}
		problems = append(problems, subjects[i].ID().String()+": "+reason+": "+message)
	}
	return problems
}

// quotesOutput names the kubelet's events that repeat what a probe or a hook has printed.
func quotesOutput(reason string) bool {
	return slices.Contains([]string{"Unhealthy", "ProbeWarning", "FailedPostStartHook", "FailedPreStopHook"}, reason)
}

// lastSeen reads the time in both of the forms that events have.
func lastSeen(event manifest.Object) string {
	return cmp.Or(event.Text("series", "lastObservedTime"), event.Text("lastTimestamp"), event.Text("eventTime"))
}
