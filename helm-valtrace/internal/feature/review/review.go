// Package review compares two sides of one app, and finds what each edit between them does to the manifests.
//
// Both sides are rendered with chance and time pinned, so that neither ever shows as a change. Causes come from probes:
// a probe is a render of the new side with some edits undone.
package review

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/blocks"
	"kustz-valtrace/shared/kube/deploy"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// Side is a release before or after a change. The zero Side is a release that does not exist.
type Side struct {
	Trace   *provenance.Trace
	Options engine.RenderOptions
	// Origin is where a repository declares the release.
	Origin diag.Origin
	// VersionField and Rules are those of its chart.
	VersionField *values.Node
	Rules        report.Rules
	// After is what its tool does with the rendered objects.
	After target.After
	// crds are the files of the chart's crds/ that are compared.
	crds map[string]bool
	// blocks, if set, is shared by all apps of a review.
	blocks *blocks.Cache

	// Deployed says that the old side is a release in a cluster, whose Manifests take the place of a render.
	// They include its hooks. Its Trace needs only User and Chart.Chart, because Input.Changes tells the rest.
	Deployed  bool
	Manifests string
}

// Input is a change to one release.
type Input struct {
	From, To Side
	// Secrets learns what the renders of both sides show to be secret.
	Secrets *secret.Collector
	// Steps is set if the After of the two sides may differ, and finds their edited lines.
	Steps *report.Builds
	// Changes are the values that differ. If it is nil, they are worked out from the two traces.
	Changes []report.Value
	// Findings are about the new side, such as its schema errors. They are ordered among the review's own.
	Findings diag.List
	// Templated says that the release's tool runs helm template, so that lookup finds nothing.
	Templated bool
	// Fate decides what becomes of each object.
	Fate deploy.Fate
	// Sides, if set, knows the edited lines.
	Sides *workspace.Sides
	// InBase, if set, gives a place of the old side its name in the report, as in main:values.yaml.
	// It returns the place as it is for a file that is not under version control.
	InBase func(diag.Origin) diag.Origin
	// IsPrivate, if set, knows the files that no commit has. The report may then be published.
	IsPrivate func(name string) bool
	// Renamed holds the old side's name of each values file that has another one there.
	Renamed map[string]string
}

// comparison is one call of Compare.
type comparison struct {
	Input
	app report.App
	// before and after are empty for a release that does not exist.
	before, after *rendering
	edits         []*edit
	files         chartChange
	upgrades      []upgrade
	objects       []*objectChange
	// probed is the new side, from which each probe starts.
	probed inputs
	// quoted are the settings whose lines the report may show, although their values reach no template.
	quoted []setting
	// stepEdit is nil without Steps.
	stepEdit *edit
}

// Compare reviews one release. The caller gives the App its ID, and redacts it with Input.Secrets.
// A side that does not render is no error: the App is Failed, and a finding says why. The error is the context's.
func Compare(ctx context.Context, in Input) (report.App, error) {
	c := &comparison{Input: in, app: report.NewApp(in.From.Trace != nil, in.To.Trace != nil)}
	if c.InBase == nil {
		c.InBase = func(at diag.Origin) diag.Origin { return at }
	}
	c.asUpgrade()
	c.describeInputs()
	c.chooseCRDs()
	var failures, risks diag.List
	if c.needsRender() {
		if failures = c.renderSides(ctx); len(failures) > 0 && c.useStandIns() {
			failures = c.renderSides(ctx)
		}
	}
	c.app.Failed = len(failures) > 0
	if c.after != nil && c.before != nil {
		c.withholdPrivateNames()
	}
	if c.after != nil && c.before != nil {
		c.compareObjects()
		c.findCauses(ctx)
		risks = c.showObjects()
		c.findUnseenEdits()
	}
	c.app.Ineffective = append(c.ineffective(ctx), slices.Concat(c.idleSteps(), c.app.Ineffective)...)
	dropped := c.droppedKeys(ctx)
	c.learnSecrets(ctx)
	c.app.Findings = c.ordered(dropped, failures, risks)
	return c.app, ctx.Err()
}

func (c *comparison) hasBothSides() bool { return c.app.Change == values.Changed }

// describeInputs finds what differs before anything is rendered.
func (c *comparison) describeInputs() {
	c.app.Changes = c.Changes
	if c.Changes == nil {
		c.app.Changes = valueChanges(c.From.Trace, c.To.Trace)
	}
	if !c.hasBothSides() {
		return
	}
	c.app.Upgrade = upgradeOf(c.From.Trace.Chart.Chart, c.To.Trace.Chart.Chart)
	c.files, c.upgrades = c.compareCharts(), c.findUpgrades()
	c.followChartName()
	c.alignSteps()
	c.edits = slices.Concat(
		c.userEdits(), c.defaultEdits(), c.files.edits, c.releaseEdits(), c.revisionEdits(), c.stepEdits())
	c.app.Notes = c.notes()
}

// needsRender is false where both sides give the templates the same input.
func (c *comparison) needsRender() bool {
	return !c.hasBothSides() || c.From.Deployed || len(c.edits) > 0 || c.files.differs || len(c.app.Changes) > 0 ||
		c.Fate.Disturbs()
}

// ordered leads with what the user must act on: keys that are dropped, what stops Helm, and then the risks.
func (c *comparison) ordered(dropped, failures, risks diag.List) diag.List {
	var errors, others diag.List
	for _, finding := range c.Findings {
		isFailure := func(f *diag.Finding) bool { return f.Origin == finding.Origin && f.Message == finding.Message }
		switch {
		case isAboutAny(finding, dropped), slices.ContainsFunc(failures, isFailure):
		case finding.Severity == diag.Error:
			errors = append(errors, finding)
		default:
			others = append(others, finding)
		}
	}
	return append(diag.List{}, slices.Concat(dropped, errors, failures, risks, others)...)
}

// isAboutAny spots a finding of lint's that says less about a dropped key than the review does.
func isAboutAny(finding *diag.Finding, dropped diag.List) bool {
	isStray := finding.Rule == "unknown-key" || finding.Rule == "misplaced-key"
	return isStray && slices.ContainsFunc(dropped, func(f *diag.Finding) bool {
		return values.ParsePath(f.Key).HasPrefix(values.ParsePath(finding.Key))
	})
}
