// Package question holds what each command asks of a target. A question takes resolved options and a job,
// and returns a report. It neither parses flags nor prints.
package question

import (
	"context"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

func describeHelm(e engine.Engine) report.Helm {
	return report.Helm{Major: e.Major(), Version: e.Version()}
}

func describeRelease(r *release.Release) report.Release {
	return report.Release{
		Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, Status: r.Status, Chart: r.Chart.Label(),
	}
}

// judge finds what each key decides, and learns the secrets that the render shows.
func judge(
	ctx context.Context, job *session.Job, a *probe.Analysis, keys []values.Key, thorough func(values.Key) bool,
) ([]probe.Verdict, error) {
	defer job.Busy("Rendering with other values for " + output.Count(len(keys), "key"))()
	verdicts, err := a.Judge(ctx, keys, thorough)
	if err == nil {
		a.LearnSecrets(job.Secrets, verdicts)
	}
	return verdicts, err
}
