package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/analysis/random"
	"kustz-valtrace/helm-valtrace/internal/feature/review"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/helm-valtrace/internal/helm/live"
	"kustz-valtrace/helm-valtrace/internal/helm/release"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/lists"
	report "kustz-valtrace/shared/review"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Setting is what a render of the upgrade needs beside the plan.
type Setting struct {
	// Options hold the name and the namespace of the release, and the revision that the upgrade will make.
	Options engine.RenderOptions
	// Cluster is nil if its APIs are not known.
	Cluster *live.Cluster
	Secrets *secret.Collector
}

// Outcome is what the upgrade does to the objects.
type Outcome struct {
	report.App
	// Next are the objects that Helm will apply, with stand-ins for what is random.
	Next []manifest.Object
	// PostRendered says that the deployed manifests are not the chart's own, so that a difference may not be real.
	PostRendered bool
}

// Render runs the templates as Helm will, and reviews the result against the deployed manifests.
func (p *Plan) Render(ctx context.Context, changes []release.Change, s Setting) (*Outcome, error) {
	deployed, err := p.From.Objects()
	if err != nil {
		return nil, err
	}
	var view *live.View
	if s.Cluster != nil {
		if p.Mode == Install {
			s.Cluster.Define(p.definitions())
		}
		view = s.Cluster.View(ctx, engine.Installed{Objects: deployed, Namespace: s.Options.Namespace}, s.Secrets)
		s.Options.Cluster, s.Options.KubeVersion = view, s.Cluster.Version
	}
	in := review.Input{To: review.Side{Trace: p.Trace, Options: s.Options}, Secrets: s.Secrets}
	in.Fate = deploy.Under(deploy.Helm, p.Mode != Install, true)
	in.Fate.Old.Namespace, in.Fate.New.Namespace = s.Options.Namespace, s.Options.Namespace
	if p.Mode != Install {
		in.From, in.Changes = p.deployedSide(deployed, s.Options), lists.Map(changes, reviewed)
	}
	o := &Outcome{PostRendered: isPostRendered(p.From, deployed)}
	if o.App, err = review.Compare(ctx, in); err != nil {
		return nil, err
	}
	o.Ineffective = slices.DeleteFunc(o.Ineffective, p.isOverridden)
	if !o.Failed {
		p.addOwnFindings(o, s)
	}
	for _, finding := range o.Findings {
		if finding.Rule == probe.RuleRender && finding.Severity == diag.Error {
			finding.Hint = "helm upgrade fails in the same way"
		}
	}
	if o.PostRendered {
		o.Notes = append(o.Notes, postRenderedNote)
	}
	if view != nil {
		o.Notes = append(o.Notes, view.Notes()...)
	}
	return o, nil
}

func (p *Plan) deployedSide(deployed []manifest.Object, options engine.RenderOptions) review.Side {
	manifests := append([]string{ownManifest(p.From, deployed)}, p.From.Hooks...)
	options.Revision = cmp.Or(p.From.RollbackTo, p.From.Revision)
	return review.Side{
		Trace: &provenance.Trace{
			Chart: &provenance.Chart{Chart: p.From.Chart, Engine: p.Trace.Chart.Engine},
			User:  layer.Of(values.FromPlain(p.From.User, p.From.Origin())),
		},
		Options: options, Deployed: true, Manifests: strings.Join(manifests, "\n---\n"),
	}
}

func reviewed(change release.Change) report.Value {
	return report.Value{Change: change.Change, Cause: string(change.Cause), Origin: change.Origin}
}

// isOverridden spots a line that loses to a later one. A release stores only the winners, so it always looks new.
func (p *Plan) isOverridden(edit report.Ineffective) bool {
	winner := p.Trace.User.Root.Find(values.ParsePath(edit.Key)...)
	return winner == nil || winner.Origin.Position() != edit.Origin.Position()
}

// addOwnFindings adds what only a real cluster can tell.
func (p *Plan) addOwnFindings(o *Outcome, s Setting) {
	prober := p.Trace.Prober(s.Options)
	first, err := prober.Own()
	if err != nil {
		return // the review has rendered this, and reports what fails
	}
	o.Next = live.Deployable(objectsOf(first))
	if s.Cluster != nil {
		o.Findings = append(unknownKinds(s.Cluster, o.Next), o.Findings...)
	}
	if slices.ContainsFunc(o.Findings, func(f *diag.Finding) bool { return f.Rule == random.Rule }) {
		return
	}
	search := random.Search{Trace: p.Trace, Options: s.Options, Prober: prober}
	fields, _ := search.Find() // as above
	fields = slices.DeleteFunc(fields, func(field random.Field) bool { return field.Key == nil })
	o.Findings = append(o.Findings, random.Findings(fields, false)...)
}

// ChangesObjects leaves out what follows from the number of the revision alone, because that differs in every upgrade.
func (o *Outcome) ChangesObjects() bool {
	isOwn := func(cause manifest.Cause) bool { return cause.Kind != review.ByRelease }
	fieldCounts := func(field objectdiff.Field) bool { return slices.ContainsFunc(field.Causes, isOwn) }
	return !o.PostRendered && slices.ContainsFunc(o.Objects, func(object objectdiff.Object) bool {
		return slices.ContainsFunc(object.Causes, isOwn) || slices.ContainsFunc(object.Fields, fieldCounts)
	})
}
