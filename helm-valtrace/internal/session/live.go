package session

import (
	"cmp"
	"context"
	"fmt"

	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/output"
)

// Live says whether to compare a release with its live objects.
type Live struct {
	Read bool
	// Ignored are globs for the field managers whose changes are expected.
	Ignored []string
}

// Drift reads the objects of a release from the cluster.
func (l Live) Drift(
	ctx context.Context, job *Job, cluster *live.Cluster, deployed *release.Release,
) (*live.Drift, error) {
	objects, err := deployed.Objects()
	if err != nil {
		return nil, err
	}
	if len(objects) > 0 && deployed.Status != "deployed" {
		const note = "Revision %d is %s, so what the live objects lack may never have been applied."
		job.Note(fmt.Sprintf(note, deployed.Revision, deployed.Status))
	}
	defer job.Busy("Reading " + output.Count(len(objects), "live object"))()
	return cluster.Drift(ctx, live.Search{
		Objects: live.Deployable(objects), Namespace: cmp.Or(job.Target.Namespace, deployed.Namespace),
		Ignored: l.Ignored, Secrets: job.Secrets,
	})
}
