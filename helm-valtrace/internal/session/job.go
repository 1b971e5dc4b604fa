package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Job is one question at work on one target.
type Job struct {
	*Session
	Target  target.Target
	Secrets *secret.Collector

	log  *jobLog
	uses []chartUse
	// served is nil until a chart is open, and where the repository does not tell the cluster.
	served *served
	// generates says that the names of other apps come from its render, so that nothing private may go into that.
	generates bool
	progress  func(func() string) func()
}

type jobLog struct {
	warnings diag.List
	notes    []string
	// lacksValues says that a layer, or a value in one, could not be read.
	lacksValues bool
}

func (s *Session) newJob(t target.Target, progress func(func() string) func()) *Job {
	secrets := &secret.Collector{Show: s.ShowSecrets, Files: s.Workspace.Files, Looks: &cmp.Or(s.first, s).looks}
	secrets.Add(s.Fetch.Password)
	job := &Job{Session: s, Secrets: secrets, log: &jobLog{}, progress: progress}
	return job.For(t)
}

// For returns the job at work on another target, whose values will stand in the same report.
func (j *Job) For(t target.Target) *Job {
	other := *j
	other.Target, other.uses, other.served = t, nil, nil
	j.Secrets.Add(t.Secrets...)
	if t.IsDeclared() {
		j.Secrets.Publish(t.ID, t.Name, t.Namespace)
	}
	j.Note(t.Notes...)
	return &other
}

// Warn records what is printed on standard error before the report.
func (j *Job) Warn(findings ...*diag.Finding) { j.log.warnings = append(j.log.warnings, findings...) }

// Note records what could not be known, for the report's notes.
func (j *Job) Note(notes ...string) {
	j.log.notes = lists.AppendNew(j.log.notes, notes...)
}

// Notes is never nil.
func (j *Job) Notes() []string { return append([]string{}, j.log.notes...) }

// LacksValues reports whether the job has gone on without some values. The notes say which.
func (j *Job) LacksValues() bool { return j.log.lacksValues }

// Busy shows an activity as the progress, unless the job is one of many.
func (j *Job) Busy(activity string) (stop func()) {
	if j.progress == nil {
		return func() {}
	}
	return j.progress(func() string { return activity })
}

// Masked returns an error as masked findings, or nil for nil.
func (j *Job) Masked(err error) error {
	if err == nil {
		return nil
	}
	return secret.Redact(j.Secrets.Freeze(), diag.From(err)).Report()
}

// Speller returns the function with which a message spells a value. The whole message is masked again at the end.
func (j *Job) Speller() func(values.Path, any) string {
	redactor := j.Secrets.Freeze()
	return func(path values.Path, value any) string {
		masked, _ := redactor.Value(path, value)
		return output.Value(masked)
	}
}

// Reader reads layers for the job. chart may be nil, unless a layer lies inside it.
func (j *Job) Reader(e engine.Engine, chart *provenance.Chart) *layer.Reader {
	reader := &layer.Reader{
		Workspace: j.Workspace, Secrets: j.Secrets, Stdin: j.Stdin,
		Offline: j.Offline, Trusts: j.Trusts,
	}
	reader.Download = func(address string) (*layer.Download, error) {
		download, err := j.client(e).Download(address)
		if download != nil || err != nil {
			j.Workspace.Bypass()
		}
		return download, err
	}
	if !j.Target.IsCloned() {
		reader.Workspace = j.Workspace.WithPrivate()
	}
	if j.generates {
		reader.Trusts = func(address string) bool { return !j.Workspace.Hides(address) && j.trusts(address) }
	}
	if chart != nil {
		reader.Chart = chart.Chart
	}
	return reader
}

// Open reads the chart and the layers, and reports the errors of both. It lets a dependency be missing.
// The chart is nil unless both are there to look at, in whole or in part.
func (j *Job) Open(ctx context.Context) (*provenance.Chart, *layer.Stack, error) {
	chart, user, err := j.open(ctx)
	j.learnUse(chart, user)
	return chart, user, err
}

// open leaves learnUse to the caller.
func (j *Job) open(ctx context.Context) (*provenance.Chart, *layer.Stack, error) {
	if j.Target.Err != nil {
		return nil, nil, j.Target.Err
	}
	defer j.Busy("Loading " + layer.Redact(j.Target.Chart.Reference))()
	e := j.Engine(ctx, j.Target)
	var chart *provenance.Chart
	var user *layer.Stack
	var chartErr, userErr error
	readChart := func() { chart, chartErr = j.chart(ctx, e) }
	if slices.ContainsFunc(j.Target.Layers, func(l target.Layer) bool { return l.ChartFile != "" }) {
		if readChart(); chartErr != nil {
			return nil, nil, chartErr
		}
		user, userErr = j.Reader(e, chart).Read(e, j.Target.Layers)
	} else if err := workers.All(ctx, readChart, func() {
		user, userErr = j.Reader(e, nil).Read(e, j.Target.Layers)
	}); err != nil {
		return nil, nil, err
	}
	j.settle(ctx, chart, user)
	if ShiftsArguments(userErr) {
		return nil, nil, userErr
	}
	return chart, user, errors.Join(chartErr, userErr)
}

// Read is Open for one more target of a chart that is open already.
func (j *Job) Read(ctx context.Context, chart *provenance.Chart) (*layer.Stack, error) {
	user, err := j.Reader(chart.Engine, chart).Read(chart.Engine, j.Target.Layers)
	j.settle(ctx, chart, user)
	j.learnUse(chart, user)
	return user, err
}

// settle keeps the splits whose keys the chart does not know, and makes secrets of them.
func (j *Job) settle(ctx context.Context, chart *provenance.Chart, user *layer.Stack) {
	j.Note(user.Unread...)
	j.log.lacksValues = j.log.lacksValues || len(user.Unread) > 0 || target.HasUnknown(user.Root)
	user.Splits = slices.DeleteFunc(user.Splits, func(s layer.Split) bool { return mentions(chart, s.Path[0]) })
	for _, split := range user.Splits {
		split.Hide(j.Secrets)
	}
	j.askCluster(ctx, chart, user)
}

// mentions reports whether a chart has a use for a top-level key.
func mentions(chart *provenance.Chart, name string) bool {
	if chart == nil {
		return false
	}
	_, isDefault := chart.Values[name]
	isSubchart := func(sub *engine.Chart) bool { return sub.Metadata.Name == name }
	isAlias := func(d *engine.Dependency) bool { return d.Alias == name }
	readsIt := func(template *engine.File) bool { return bytes.Contains(template.Data, []byte(".Values."+name)) }
	return isDefault || name == "global" || name == "tags" ||
		slices.ContainsFunc(chart.Subcharts, isSubchart) ||
		slices.ContainsFunc(chart.Metadata.Dependencies, isAlias) ||
		slices.ContainsFunc(chart.Templates, readsIt)
}

// ShiftsArguments spots a broken --set. After --set KEY VALUE an argument is that value, so no error may repeat one.
func ShiftsArguments(err error) bool {
	isFlag := func(f *diag.Finding) bool { return strings.HasPrefix(f.Origin.Source, "--set") }
	return slices.ContainsFunc(diag.From(err), isFlag)
}

// Load is Open for input that Helm would take.
func (j *Job) Load(ctx context.Context) (*provenance.Chart, *layer.Stack, error) {
	chart, user, err := j.Open(ctx)
	if err := j.accept(chart, user, err); err != nil {
		return nil, nil, err
	}
	return chart, user, nil
}

// accept takes what Open returns, and refuses it where Helm would.
func (j *Job) accept(chart *provenance.Chart, user *layer.Stack, err error) error {
	if chart != nil {
		err = errors.Join(err, chart.Missing().Err())
	}
	if err != nil {
		return err
	}
	j.Warn(chart.Ambiguities()...)
	for _, split := range user.Splits {
		j.Warn(split.Finding())
	}
	return nil
}

// Trace loads the target and traces it.
func (j *Job) Trace(ctx context.Context) (t *provenance.Trace, err error) {
	chart, user, err := j.open(ctx)
	trace := func() {
		if err = j.accept(chart, user, err); err == nil {
			t, err = provenance.Run(ctx, chart, user)
		}
	}
	if cancelled := workers.All(ctx, trace, func() { j.learnUse(chart, user) }); cancelled != nil {
		return nil, cancelled
	}
	return t, err
}

// RenderOptions are what the target's templates see.
func (j *Job) RenderOptions() engine.RenderOptions {
	options := j.ownOptions()
	if j.served != nil {
		found, _ := j.served.found()
		options.APIVersions = append(options.APIVersions, found...)
	}
	return options
}

// ownOptions are RenderOptions without what other apps install.
func (j *Job) ownOptions() engine.RenderOptions {
	options := engine.RenderOptions{
		Name:        cmp.Or(j.Target.Name, target.DefaultName),
		Namespace:   j.namespace(),
		KubeVersion: cmp.Or(j.KubeVersion, j.Target.KubeVersion),
		APIVersions: slices.Concat(j.APIVersions, j.Target.APIVersions),
	}
	j.Secrets.Publish(options.Name, options.Namespace)
	return options
}

func (j *Job) namespace() string {
	if j.Target.Namespace != "" {
		return j.Target.Namespace
	}
	return cmp.Or(j.first, j.Session).ownNamespace.Get("", j.Settings.Namespace) // it reads the kubeconfig each time
}

// Judge finds what each key decides, and learns the secrets that the render shows.
func (j *Job) Judge(
	ctx context.Context, a *probe.Analysis, keys []values.Key, thorough func(values.Key) bool,
) ([]probe.Verdict, error) {
	defer j.Busy("Rendering with other values for " + output.Count(len(keys), "key"))()
	verdicts, err := a.Judge(ctx, keys, thorough)
	if err == nil {
		a.LearnSecrets(j.Secrets, verdicts)
	}
	return verdicts, err
}
