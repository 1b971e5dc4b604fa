package commits

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/feature/fields"
	"kustz-valtrace/helm-valtrace/internal/repo/config"
	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/objecttrace"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// version is the app at one commit. Its app is nil where it does not exist, unless err says that nobody can tell.
type version struct {
	app *target.Target
	// ids are those of all apps there.
	ids map[string]bool
	// Values are for a release, and objects for any other app.
	session.Values
	objects []objecttrace.Object
	err     error
}

type chartSession struct {
	*session.Session
	chart target.Chart
}

// at opens a commit. The settings and the copies of charts need not be committed.
func (w *walk) at(commit string) (*repository.Repository, *session.Session) {
	lent := slices.Clone(w.job.ChartDirs)
	if !w.history.At(w.history.Head).Exists(config.FileName) {
		lent = append(lent, config.FileName)
	}
	run := w.job.In(w.history.At(commit, lent...))
	run.Options, run.RootCharts = w.Options, &w.rootCharts
	return w.Repository.At(run, func(name string) (string, bool) {
		if !run.Workspace.Exists(name) {
			return ".", true // it has been moved since
		}
		return name, true
	}), run
}

// survey starts afresh now and then, or all that templates have ever made would stay in memory.
func (w *walk) survey(
	ctx context.Context, repo *repository.Repository, run *session.Session,
) (*repository.Survey, error) {
	const often = 16
	if w.surveys%often == 0 {
		w.generated = &provider.Generated{}
	}
	repo.Generated, w.surveys = w.generated, w.surveys+1
	return repository.Side{Repository: repo, Run: run}.Survey(ctx, nil)
}

// head chooses the app at the newest commit.
func (w *walk) head(ctx context.Context) (*version, error) {
	repo, run := w.at(w.history.Head)
	survey, err := w.survey(ctx, repo, run)
	if err != nil {
		return nil, err
	}
	apps, err := repo.Choose(survey.Apps, survey.Problems)
	var app target.Target
	if err == nil {
		app, err = apps.One()
	}
	if err != nil {
		return nil, run.Masked(survey.Apps, err)
	}
	v := w.compute(ctx, run, survey, app)
	if v.LacksChart {
		w.notes = append(w.notes, lacksChartNote)
	}
	return v, run.Masked(survey.Apps, v.err)
}

// find looks for the app among those of a commit. entry is the commit that may have renamed it.
func (w *walk) find(ctx context.Context, commit string, entry workspace.LogEntry) *version {
	repo, run := w.at(commit)
	survey, err := w.survey(ctx, repo, run)
	if err != nil {
		return &version{err: err}
	}
	if app, found := w.predecessor(ctx, survey.Apps, entry); found {
		return w.compute(ctx, run, survey, app)
	}
	for _, problem := range survey.Problems {
		if problem.Severity == diag.Error && w.reads.declaration.Has(problem.Origin.Source) {
			return &version{err: problem}
		}
	}
	return &version{}
}

// predecessor goes by the ID. Failing that, it takes the one app that is gone afterwards and has the same name, or
// else the same files.
func (w *walk) predecessor(ctx context.Context, apps []target.Target, entry workspace.LogEntry) (target.Target, bool) {
	now := w.newer.app
	if i := slices.IndexFunc(apps, func(t target.Target) bool { return t.ID == now.ID }); i >= 0 {
		return apps[i], true
	}
	gone := slices.DeleteFunc(slices.Clone(apps), func(t target.Target) bool { return w.newer.ids[t.ID] })
	if len(gone) == 0 {
		return target.Target{}, false
	}
	renames := w.history.Renames(ctx, entry)
	was := func(old, name string) bool { return old == cmp.Or(renames[name], name) }
	for _, isIt := range []func(target.Target) bool{
		func(t target.Target) bool {
			return t.Name == now.Name && t.Namespace == now.Namespace && t.Cluster == now.Cluster
		},
		func(t target.Target) bool {
			return was(t.Origin.Source, now.Origin.Source) && slices.EqualFunc(layerFiles(t), layerFiles(*now), was)
		},
	} {
		if same := lists.Filter(gone, isIt); len(same) == 1 {
			return same[0], true
		}
	}
	return target.Target{}, false
}

// again computes the newer version's release with the files of another commit, which declares it alike.
func (w *walk) again(ctx context.Context, commit string) *version {
	_, run := w.at(commit)
	v := &version{app: w.newer.app, ids: w.newer.ids}
	w.computeValues(ctx, run, v)
	return v
}

func (w *walk) compute(
	ctx context.Context, run *session.Session, survey *repository.Survey, app target.Target,
) *version {
	v := &version{app: &app, ids: lists.Set(survey.Apps, func(other target.Target) string { return other.ID })}
	w.reads.addDeclaration(run.Workspace, survey, app)
	if run.Apps = survey.Apps; app.IsRelease() {
		w.computeValues(ctx, run, v)
		return v
	}
	job := w.job.For(app)
	job.Session = run
	built := job.Build(ctx)
	for _, object := range built.Objects {
		v.objects = append(v.objects, fields.Question{Keys: w.Keys}.List(object.Node, job.Secrets)...)
	}
	v.err = built.Err
	return v
}

func (w *walk) computeValues(ctx context.Context, run *session.Session, v *version) {
	chart := v.app.Chart
	chart.Origin, chart.Defaults, chart.Rules = diag.Origin{}, nil, nil // the loaded chart depends on none of them
	if w.charts == nil || !reflect.DeepEqual(w.charts.chart, chart) {
		w.charts = &chartSession{run.In(run.Workspace.Recording(&w.reads.chart)), chart}
	}
	job := w.job.For(*v.app)
	job.Session = run.In(run.Workspace.Recording(&w.reads.values))
	job.Charts = w.charts.Session
	if v.Values, v.err = job.Values(ctx); v.LacksChart {
		v.err = nil
	}
}

func (v *version) has(keys []string) bool {
	return len(v.objects) > 0 || v.Root != nil && len(values.NewGlob(keys...).Select(v.Root.Tree())) > 0
}

func layerFiles(t target.Target) []string {
	return lists.FlatMap(slices.Concat(t.Chart.Defaults, t.Layers), target.Layer.Paths)
}
