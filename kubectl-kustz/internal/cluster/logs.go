package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/secret"
)

const (
	logLines = 20
	// logBytes keeps lines without an end from filling the terminal.
	logBytes = 16 << 10
)

// lastLog returns the end of the log of a Job's newest pod, on lines of their own, or why it cannot.
func (p *Plan) lastLog(ctx context.Context, s *Step) string {
	job, err := p.client.Get(ctx, s.kind, s.ID.Namespace, s.ID.Name)
	var pods []manifest.Object
	if err == nil {
		pods, err = p.client.podsOf(ctx, job)
	}
	if err != nil || len(pods) == 0 {
		return "" // the wait has said what it could not read
	}
	pod := slices.MaxFunc(pods, func(a, b manifest.Object) int {
		return cmp.Compare(a.Text("metadata", "creationTimestamp"), b.Text("metadata", "creationTimestamp"))
	})
	container, previous := containerToRead(pod)
	source := fmt.Sprintf("container %s in %s", container, pod.ID())
	if err := p.client.learnSecretsOf(ctx, pod, p.secrets); err != nil {
		return fmt.Sprintf("\nthe log of %s is left out, because its secrets could not be masked: %s", source,
			whyNot("read the pod's Secrets", err))
	}
	log, err := p.client.REST().Get().
		AbsPath("/api/v1/namespaces", s.ID.Namespace, "pods", pod.ID().Name, "log").
		Param("container", container).Param("previous", strconv.FormatBool(previous)).
		Param("tailLines", strconv.Itoa(logLines)).Param("limitBytes", strconv.Itoa(logBytes)).
		Do(ctx).Raw()
	text := string(log)
	if len(text) >= logBytes { // half a secret would not be recognised
		text = text[:strings.LastIndex(text, "\n")+1] + "…"
	}
	switch text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"); {
	case err != nil:
		return "\n" + whyNot("read the log of "+source, err)
	case text == "":
		return "\nthe log of " + source + " is empty"
	}
	return "\nthe last lines of " + source + ":\n" + text
}

// containerToRead names the container that has failed, or else the first. previous says that it has been restarted.
func containerToRead(pod manifest.Object) (name string, previous bool) {
	status := pod.Map("status")
	// A native sidecar is stopped after the job's own container, and often ends with an error for that reason.
	for _, container := range slices.Concat(status.Items("containerStatuses"), status.Items("initContainerStatuses")) {
		if container.Int("state", "terminated", "exitCode") != 0 {
			return container.Text("name"), false
		}
		if container.Int("lastState", "terminated", "exitCode") != 0 {
			return container.Text("name"), true
		}
	}
	return pod.Items("spec", "containers")[0].Text("name"), false
}

// learnSecretsOf teaches the redactor what a pod may print: the Secrets that it reads, whoever made them.
func (c *Client) learnSecretsOf(ctx context.Context, pod manifest.Object, secrets *secret.Collector) error {
	if secrets.Show {
		return nil
	}
	secrets.LearnObject(pod)
	delete(pod.Map("spec"), "imagePullSecrets") // only the kubelet sees those
	for _, id := range ConfigUsedBy(pod) {
		if id.Kind != "Secret" {
			continue
		}
		object, err := c.Get(ctx, builtIn("", "v1", "secrets"), pod.ID().Namespace, id.Name)
		if err != nil {
			return err
		}
		secrets.LearnObject(object)
	}
	return nil
}
