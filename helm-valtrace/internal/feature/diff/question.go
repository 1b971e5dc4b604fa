// Package diff lays a stored release's own values beside its defaults, its files or another revision.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// KeyFilter narrows a release's keys by glob and by status. An empty list lets all through.
type KeyFilter struct{ Keys, Statuses []string }

func (f KeyFilter) narrows() bool { return len(f.Keys)+len(f.Statuses) > 0 }

func (f KeyFilter) wants(status release.Status) bool {
	return len(f.Statuses) == 0 || slices.Contains(f.Statuses, string(status))
}

func (f KeyFilter) apply(keys []release.Key) []release.Key {
	glob := values.NewGlob(f.Keys...)
	return slices.DeleteFunc(keys, func(key release.Key) bool { return !glob.Match(key.Path) || !f.wants(key.Status) })
}

// Question asks how a release's own values stand to its defaults and, if the target has a chart, to its files.
type Question struct {
	KeyFilter
	// Revision is 0 for the latest.
	Revision int
	// Unified adds the two trees as a diff.
	Unified bool
	// All lists the defaults on a terminal too.
	All  bool
	Live session.Live
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	var t *provenance.Trace
	var traceErr error
	if job.Target.Chart.Reference != "" || job.Target.Err != nil {
		if t, traceErr = job.Trace(ctx); session.ShiftsArguments(traceErr) || job.Target.Err != nil {
			return Report{}, traceErr
		}
	}
	history, err := job.History(ctx)
	if err != nil {
		return Report{}, err
	}
	deployed, err := history.Get(ctx, q.Revision)
	if err != nil {
		return Report{}, err
	}
	defaults, err := history.Defaults(ctx, deployed)
	if err = cmp.Or(err, traceErr); err != nil {
		return Report{}, err
	}
	if t != nil && t.Chart.Label() != deployed.Chart.Label() {
		const message = "this chart is %s, and the release runs %s"
		job.Warn(diag.Warnf(t.Chart.Origin("Chart.yaml"), message, t.Chart.Label(), deployed.Chart.Label()).
			Fix("give the release's chart, or its defaults may show as drift"))
	}
	r := q.report(deployed, defaults, t)
	if q.Live.Read {
		cluster, err := job.Cluster(ctx)
		if err != nil {
			return Report{}, err
		}
		if r.Live, err = q.Live.Drift(ctx, job, cluster, deployed); err != nil {
			return Report{}, err
		}
	}
	r.Helm, r.Notes = engine.InfoOf(job.Engine(ctx, job.Target)), append(job.Notes(), r.Notes...)
	return r, nil
}

// report takes nil for the trace if there is no chart.
func (q Question) report(deployed *release.Release, defaults release.Defaults, t *provenance.Trace) Report {
	glob := values.NewGlob(q.Keys...)
	r := Report{Release: deployed.Summary(), User: deployed.User, All: deployed.All}
	r.FoldDefaults = !q.All && !q.narrows()
	r.Statuses = slices.DeleteFunc(release.Statuses(), func(status release.Status) bool { return !q.wants(status) })
	if t == nil {
		r.Rendered, r.Notes = deployed.Rendered(), deployed.Limits()
	} else {
		r.Rendered = deployed.RenderedWith(t)
		r.Drift = slices.DeleteFunc(deployed.Drift(t), func(drift release.Drift) bool { return !glob.Match(drift.Path) })
	}
	r.Keys = q.apply(deployed.Keys(defaults, r.Rendered))
	if t != nil {
		deployed.Place(r.Keys, t)
	}
	r.Notes = append(r.Notes, caveats(r.Keys, defaults)...)
	if q.Unified {
		command := "helm get values " + deployed.Name
		r.Unified = output.NewTreeDiff(command, command+" --all", glob.Select(deployed.User), glob.Select(deployed.All))
	}
	return r
}

// caveats says where helm get values --all misleads.
func caveats(keys []release.Key, defaults release.Defaults) (notes []string) {
	if slices.ContainsFunc(keys, func(key release.Key) bool { return key.Rendered != nil }) {
		notes = append(notes, "helm get values --all does not hand globals down: "+
			"subcharts were rendered with other values than it shows.")
	}
	if len(defaults.Reused) > 0 {
		notes = append(notes, fmt.Sprintf("After --reuse-values, the release stores %s as chart defaults. "+
			"The defaults here are the true ones, from revision %d (chart %s).",
			output.Count(len(defaults.Reused), "old override"), defaults.From.Revision, defaults.From.Chart.Label()))
	}
	if defaults.Doubtful {
		notes = append(notes, "Most of your values equal their stored defaults, as after --reuse-values. "+
			"The revisions that could tell are gone.")
	}
	return notes
}
