package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/cluster/ready"
	"kustz-valtrace/shared/kube/manifest"
)

// serving lists what the ready pods of a workload run in its first container. It is nil if that is not known.
func (c *Client) serving(ctx context.Context, workload manifest.Object) []string {
	containers := workload.Items("spec", "template", "spec", "containers")
	if workload.ID().Group != "apps" || len(containers) == 0 {
		return nil
	}
	images := []string{}
	// A partition leaves old pods in a StatefulSet that counts as rolled out.
	partition := workload.Int("spec", "updateStrategy", "rollingUpdate", "partition")
	if ready.Of(workload).Verdict == ready.Ready && partition == 0 {
		if workload.Int("status", "readyReplicas")+workload.Int("status", "numberReady") > 0 {
			images = append(images, containers[0].Text("image"))
		}
		return images
	}
	pods, err := c.podsOf(ctx, workload)
	if err != nil {
		return nil
	}
	for _, pod := range pods {
		// A mesh may have put its proxy first, and the old pods may have another name for the container.
		own := pod.Items("spec", "containers")
		i := slices.IndexFunc(own, func(other manifest.Object) bool { return other["name"] == containers[0]["name"] })
		if ready.Serves(pod) {
			images = append(images, own[max(i, 0)].Text("image"))
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// running says in a sentence what serves and what is rolling out. It is "" for an app without a workload.
func (s Summary) running() string {
	switch {
	case s.Image == "":
		return ""
	case s.Serving == nil || len(s.Serving) == 0 && s.RollingOut == "":
		return fmt.Sprintf("It is set to run %s.", s.Image)
	case len(s.Serving) == 0:
		return fmt.Sprintf("No pod is ready while %s rolls out.", s.Image)
	case s.RollingOut != "":
		return fmt.Sprintf("It runs %s while %s rolls out.", strings.Join(s.Serving, " and "), s.RollingOut)
	}
	return fmt.Sprintf("It runs %s.", s.Image)
}

// imageCell is the image for a table, after any other that still serves.
func (s Summary) imageCell() string {
	old := slices.DeleteFunc(slices.Clone(s.Serving), func(image string) bool { return image == s.Image })
	if len(old) == 0 {
		return s.Image
	}
	return strings.Join(old, ", ") + " -> " + s.Image
}

// noteServing sets Serving and RollingOut from the app's own workload.
func (c *Client) noteServing(ctx context.Context, s *Summary, workload manifest.Object) {
	s.Serving = c.serving(ctx, workload)
	isOld := func(image string) bool { return image != s.Image }
	hasNone := s.Serving != nil && len(s.Serving) == 0
	if slices.ContainsFunc(s.Serving, isOld) || hasNone && !ready.Of(workload).IsSettled() {
		s.RollingOut = s.Image
	}
}
