package review

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/review/change"
	"kustz-valtrace/helm-valtrace/internal/helm/schema"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/risk"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Question asks what a change does to each release that it touches.
type Question struct {
	Disabled, DenySources []string
	// Accept are the rules of --accept-risk.
	Accept []string
	// Baseline is the file that lint is set to use, if any.
	Baseline string
	// AllowUnchecked holds globs of the files that do not fail the review if they cannot be checked.
	AllowUnchecked []string

	cache  *lint.Cache
	blocks *blocks.Cache
	builds *workers.Memo[*target.Target, target.Built]
}

// RuleNames lists the rules that a review can switch off: those of lint, its own, and the risks.
func RuleNames() []string {
	return append(diag.RuleNames(lint.AllRules(), Rules(), risk.Rules()), report.RuleNotChecked)
}

// AcceptableRuleNames adds the rules under which a base that cannot be read is a warning.
// It leaves out the schema, because Helm stops at that whatever was accepted.
func AcceptableRuleNames() []string {
	names := append(RuleNames(), diag.RuleNames(lint.FailureRules())...)
	return slices.DeleteFunc(names, func(name string) bool { return name == schema.Rule })
}

// Validate checks the options.
func (q Question) Validate() error {
	return slices.Concat(
		lint.UnknownRules(q.Disabled, RuleNames()),
		lint.UnknownRules(q.Accept, AcceptableRuleNames()),
	).Err()
}

// AskAll reviews each release in a job of its own, which masks it. The list holds what kept a release or a file from
// being read at all. The report has those findings too.
func (q Question) AskAll(ctx context.Context, c *change.Change) (report.Report, diag.List, error) {
	q.cache, q.builds = &lint.Cache{}, &workers.Memo[*target.Target, target.Built]{}
	q.blocks = &blocks.Cache{}
	var all []target.Target
	for _, pair := range c.Pairs {
		all = append(all, pair.Target())
	}
	asked, err := q.askTouched(ctx, c)
	if err != nil {
		return report.Report{}, nil, err
	}
	pairs, gaps, answers := asked.pairs, asked.gaps, asked.answers
	unchecked, unused, err := c.Account(ctx, gaps)
	problems := q.enabled(report.App{Findings: lint.Failures(c.After.Masked(all, c.Problems))})
	problems = weighComments(problems, c, nil)
	whole := report.Report{
		Base: c.Base.Name(), Apps: []report.App{}, Findings: problems.Sorted(), Notes: append([]string{}, c.Notes...),
	}
	failures := slices.DeleteFunc(slices.Clone(problems), func(f *diag.Finding) bool { return f.Severity != diag.Error })
	for i, answer := range answers {
		app, pair := answer.Report.Report(), pairs[i]
		if answer.Err != nil {
			if app = failedApp(pair, lint.Failures(answer.Err)); pair.To == nil {
				app.Change = values.Changed // today's error may be all that hides it
			}
		}
		unchecked = append(unchecked, uncheckedIn(c, app, pair)...)
		if q.excuseMissingChart(c, app, pair); answer.Err != nil {
			failures = append(failures, slices.DeleteFunc(slices.Clone(app.Findings), isAccepted)...)
		}
		q.tellFate(&app, pair)
		if app.ID = pair.ID(); pair.From != nil && pair.From.ID != app.ID {
			app.Replaces = pair.From.ID
		}
		whole.Apps = append(whole.Apps, app)
	}
	if c.Sides() != nil {
		tellOnce(c, whole.Apps, pairs)
	}
	whole.Apps = slices.DeleteFunc(whole.Apps, func(app report.App) bool { return !app.HasNews() })
	whole.Notes = append(whole.Notes, slices.Concat(asked.notes, q.silencers(c))...)
	whole.Untouched, whole.Unused = len(c.Pairs)-len(whole.Apps), unused
	var findings diag.List
	whole.Unchecked, findings = report.NotChecked(session.Mask(c.After, all, unchecked), q.AllowUnchecked)
	whole.Findings = append(q.enabled(report.App{Findings: findings}), whole.Findings...)
	return whole, failures, err
}

func failedApp(pair change.Pair, findings diag.List) report.App {
	app := report.NewApp(pair.From != nil, pair.To != nil)
	app.Failed, app.Findings = true, append(app.Findings, findings...)
	return app
}

// ask reviews one release. Its error is that of today's side.
func (q Question) ask(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, gaps *change.BuiltGaps,
) (report.App, error) {
	before, after := c.FailedAbove(pair)
	switch {
	case after != nil && !c.IsChosen(after):
		return report.App{}, c.After.Masked([]target.Target{*after}, after.Err)
	case after != nil:
		return notCompared("It depends on " + after.ID + ", which cannot be rendered."), nil
	case pair.To == nil && c.Problems.Err() != nil:
		const note = "It is no longer found, perhaps only because a part of the repository cannot be read."
		return notCompared(note), nil //nolint:nilerr // the repository's problems are reported once, for all apps
	}
	if before == nil {
		return q.compare(ctx, job, c, pair, gaps)
	}
	alone := change.Pair{To: pair.To, IsTouched: true, Files: pair.Files, Fate: pair.Fate}
	asNew, err := q.compare(ctx, job, c, alone, gaps)
	app := withoutBase(asNew, pair, nil)
	app.Change = values.Changed
	app.Notes = []string{"It depends on " + before.ID + ", which cannot be rendered in the base."}
	return app, err
}

// notCompared is an app whose error is reported elsewhere.
func notCompared(note string) report.App {
	app := report.NewApp(true, true)
	app.Failed, app.Notes = true, []string{note}
	return app
}

func (q Question) compare(
	ctx context.Context, job *session.Job, c *change.Change, pair change.Pair, gaps *change.BuiltGaps,
) (report.App, error) {
	if !job.Target.IsRelease() {
		return q.askManifests(ctx, job, c, pair, gaps)
	}
	from, to, err := openSides(ctx, job, c, pair)
	if err != nil {
		return report.App{}, err
	}
	if from.err != nil && pair.To == nil {
		return withoutBase(report.App{}, pair, BaseFailure(lint.Failures(from.err), c.InBase)), nil
	}
	from.blocks, to.blocks = q.blocks, q.blocks
	in := Input{
		From: from.Side, To: to.Side, Secrets: job.Secrets, Templated: job.Target.Templated, Steps: stepsOf(c, pair),
		Sides: c.Sides(), InBase: c.InBase, Renamed: c.Renamed(), Fate: pair.Fate,
	}
	if c.Base.Ref != "" {
		in.IsPrivate = job.Workspace.IsPrivate
	}
	if in.Findings, err = q.newFindings(ctx, from, to, in.mayLintRender(pair.SameChart)); err != nil {
		return report.App{}, err
	}
	app, err := Compare(ctx, in)
	if from.err != nil {
		app = withoutBase(app, pair, BaseFailure(lint.Failures(from.err), c.InBase))
	}
	quoteTemplates(job, app, to)
	app.Findings = weighComments(q.enabled(app), c, from.Trace)
	// Where one copy of a chart stands in for two versions, only a note tells that nothing was compared.
	if app.HasNews() || !pair.SameChart {
		app.Notes = append(app.Notes, job.Notes()...)
	}
	return app, err
}

// withoutBase keeps only what is wrong with today's side, which was reviewed as if it were new.
func withoutBase(asNew report.App, pair change.Pair, reasons diag.List) report.App {
	errors := slices.DeleteFunc(asNew.Findings, func(f *diag.Finding) bool { return f.Severity != diag.Error })
	app := failedApp(pair, errors)
	app.BaseFailed = !asNew.Failed
	for _, reason := range reasons {
		// A change may be there to mend a file. It does not mend a chart that cannot be had, and must not pass unseen.
		if reason.Rule != diag.RuleSyntax && reason.Rule != "type-clash" {
			reason.Severity = diag.Warning
		}
		app.Findings.Add(reason)
	}
	return app
}

// enabled leaves out the rules that are switched off, and the notes about a line that the app lists as ineffective.
func (q Question) enabled(app report.App) diag.List {
	return slices.DeleteFunc(app.Findings, func(f *diag.Finding) bool {
		isListed := slices.ContainsFunc(app.Ineffective, func(edit report.Ineffective) bool {
			return edit.Origin.String() == f.Origin.String()
		})
		isOff := slices.Contains(q.Disabled, f.Rule)
		// An edit back to the default is no mistake.
		isIdleNote := f.Severity == diag.Info && (isListed || f.Rule == "redundant")
		return isOff && f.Rule != probe.RuleRender || isIdleNote
	})
}
