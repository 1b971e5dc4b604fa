package plan

import (
	"context"
	"errors"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
)

// Question asks what an upgrade to the target will do to its release's values and objects.
type Question struct {
	Flags
	Accept Acceptance
	Live   session.Live
	// All lists what the text would count.
	All bool
}

// start is where an upgrade begins. from is nil for an install.
type start struct {
	from *release.Release
	// defaults are the true ones of its chart.
	defaults map[string]any
	// revision is the one that Helm will make.
	revision int
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	chart, given, loadErr := job.Load(ctx)
	if session.ShiftsArguments(loadErr) || job.Target.Err != nil {
		return Report{}, loadErr
	}
	s, err := q.start(ctx, job)
	if err = errors.Join(loadErr, err); err != nil {
		return Report{}, err
	}
	q.SkipSchema = q.SkipSchema || job.Target.SkipSchema
	upgrade, err := New(ctx, s.from, chart, given, q.Flags)
	if err != nil {
		return Report{}, err
	}
	setting := Setting{Options: job.RenderOptions(), Secrets: job.Secrets}
	setting.Options.Revision = s.revision
	if setting.Cluster, err = job.Cluster(ctx); err != nil && (q.Live.Read || ctx.Err() != nil) {
		return Report{}, err
	} else if err != nil {
		job.Note("The chart was rendered as by helm template, because plan " + diag.From(err)[0].Message + ".")
	}
	r := Report{
		Helm: engine.InfoOf(chart.Engine), Chart: chart.Label(), Mode: upgrade.Mode,
		Changes: upgrade.Changes(), User: upgrade.Trace.User.Values, Values: upgrade.Trace.Values, All: q.All,
	}
	r.Release = release.Summary{Name: setting.Options.Name, Namespace: setting.Options.Namespace}
	if s.from != nil {
		r.Release = s.from.Summary()
	}
	stop := job.Busy("Rendering " + chart.Label())
	outcome, err := upgrade.Render(ctx, r.Changes, setting)
	if stop(); err != nil {
		return Report{}, err
	}
	dangers := upgrade.Dangers(ctx, r.Changes, s.defaults, job.Schemas(), job.Speller())
	if q.Live.Read {
		if r.Live, err = q.Live.Drift(ctx, job, setting.Cluster, upgrade.From); err != nil {
			return Report{}, err
		}
		if !outcome.Failed {
			serverSide := upgrade.From.ServerSide && chart.Engine.Major() > 3
			next := live.Upgrade{Objects: outcome.Next, ServerSide: serverSide, ForceConflicts: q.ForceConflicts}
			dangers = append(dangers, r.Live.Predict(next)...)
		}
	}
	r.Verdict, r.Failed, r.Objects = q.Accept.Judge(dangers, outcome), outcome.Failed, outcome.Objects
	r.Upgrade, r.Ineffective, r.Renamed = outcome.Upgrade, outcome.Ineffective, outcome.Renamed
	r.ChangesAnything = r.Mode == Install || len(r.Changes) > 0 || r.Failed || outcome.ChangesObjects() ||
		r.Live != nil && slices.ContainsFunc(r.Live.Changes, isUndone)
	r.Notes = append(job.Notes(), slices.Concat(upgrade.From.Limits(), outcome.Notes)...)
	return r, nil
}

func (q Question) start(ctx context.Context, job *session.Job) (start, error) {
	history, err := job.History(ctx)
	switch isMissing := release.IsMissing(err); {
	case q.Install && (isMissing || err == nil && history.IsUninstalled()):
		return start{revision: 1}, nil
	case isMissing:
		diag.From(err)[0].Hint += " (for a first deployment, add --install)"
		return start{}, err
	case err != nil:
		return start{}, err
	}
	from, err := history.UpgradeBase(ctx)
	if err != nil {
		return start{}, err
	}
	defaults, err := history.Defaults(ctx, from)
	return start{from: from, defaults: defaults.Values, revision: history.Last().Revision + 1}, err
}

func isUndone(change live.Change) bool { return change.ByHand && change.Upgrade != live.Kept }
