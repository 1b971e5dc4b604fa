// Package build prints the objects that a repository's controllers would apply.
package build

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/repository"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/workspace"
)

// ruleNotBuilt is for what is deployed, and is missing from the output or has a stand-in there.
const ruleNotBuilt = "not-built"

// builder is one run.
type builder struct {
	// secrets holds the collector of each release, by its ID.
	secrets sync.Map
}

// All builds the chosen apps in parallel. An app that fails stops no other.
func All(ctx context.Context, s *session.Session, found repository.Apps) (Report, error) {
	b := &builder{}
	isOther := func(t target.Target) bool { return !t.IsRelease() }
	// The releases come first, because only a chart tells which values of a HelmRelease are secret.
	releases := slices.DeleteFunc(slices.Clone(found.Chosen), isOther)
	others := slices.DeleteFunc(slices.Clone(found.Chosen), target.Target.IsRelease)
	first, err := session.AskAll(ctx, s, releases, "Rendering the releases", b.release)
	if err != nil {
		return Report{}, err
	}
	second, err := session.AskAll(ctx, s, others, "Building the apps", b.other)
	if err != nil {
		return Report{}, err
	}
	r, targets := Report{Apps: []App{}}, slices.Concat(releases, others)
	// Finding the apps also leaves gaps for what some edit might bring about.
	gaps := slices.DeleteFunc(slices.Clone(found.Gaps), func(gap target.Gap) bool {
		return gap.BesideReleases || gap.Declared == nil && gap.Parts == nil && len(gap.Paths) == 0
	})
	findings := slices.Concat(found.Problems, session.Mask(s, targets, notBuilt(ctx, s.Workspace, gaps)))
	var notes session.AppNotes
	for i, answer := range slices.Concat(first, second) {
		app := answer.Report.Report()
		app.ID, app.Objects = targets[i].ID, append([]map[string]any{}, app.Objects...)
		for _, finding := range slices.Concat(diag.From(answer.Err), app.Findings, answer.Warnings) {
			own := *finding
			own.Apps, app.Failed = []string{app.ID}, app.Failed || own.Severity == diag.Error
			findings.Add(&own)
		}
		notes.Add(app.ID, app.Notes)
		r.Apps = append(r.Apps, app)
	}
	slices.SortFunc(r.Apps, func(a, b App) int { return cmp.Compare(a.ID, b.ID) })
	r.Findings, r.Notes = append(diag.List{}, findings.Sorted()...), notes.Sentences()
	return r, nil
}

func (b *builder) release(ctx context.Context, job *session.Job) (app App, err error) {
	b.secrets.Store(job.Target.ID, job.Secrets)
	objects, err := job.Objects(ctx)
	for _, object := range objects {
		app.plain = append(app.plain, object.Object)
		job.Secrets.LearnObject(object.Object)
	}
	if app.Notes = job.Notes(); job.LacksValues() {
		app.Findings.Add(lacksValues(job.Target))
	}
	return app, err
}

func (b *builder) other(ctx context.Context, job *session.Job) (app App, err error) {
	built := job.Build(ctx)
	for _, release := range job.MadeFrom(built.Objects) {
		if known, isBuilt := b.secrets.Load(release.ID); isBuilt {
			job.Secrets.Include(known.(*secret.Collector))
		}
	}
	isPartial := false
	for _, object := range built.Objects {
		app.plain = append(app.plain, object.Manifest())
		isPartial = isPartial || target.HasUnknown(object.Node)
		// A masked Secret looks the same whether it was decrypted or not.
		if job.ShowSecrets && object.ID().Kind == "Secret" && sops.IsEncrypted(object.Node) {
			app.Findings.Add(diag.Errorf(object.Origin, "%s is printed encrypted", object.ID()).Under(ruleNotBuilt, ""))
		}
	}
	if app.Notes = job.Notes(); isPartial {
		app.Findings.Add(lacksValues(job.Target))
	}
	app.Findings = append(app.Findings, notBuilt(ctx, job.Workspace, built.Gaps)...)
	return app, built.Err
}

func lacksValues(t target.Target) error {
	return diag.Errorf(t.Origin, "%s is built without some values, which cannot be read", t.ID).
		Under(ruleNotBuilt, "").
		Fix("the notes name them")
}

// notBuilt reports the gaps that leave objects out. The others only keep an edit from being judged.
func notBuilt(ctx context.Context, w *workspace.Workspace, gaps []target.Gap) (findings diag.List) {
	exists := func(glob string) bool {
		matches, _ := doublestar.Glob(w.FS(), glob, doublestar.WithNoFollow()) // a bad glob matches nothing
		return len(matches) > 0
	}
	for _, gap := range gaps {
		var at diag.Origin
		if gap.Declared != nil {
			at = gap.Declared.Origin
		}
		switch {
		case gap.Parts != nil:
			findings = append(findings, notBuilt(ctx, w, gap.Parts(ctx))...)
		case gap.OnlyEdits, gap.Declared == nil && len(gap.Paths) > 0 && !slices.ContainsFunc(gap.Paths, exists):
		case gap.IsObject() && strings.HasPrefix(gap.Declared.TextAt("apiVersion"), "argoproj.io/"):
			// The first Application is applied by hand, and by no controller.
		case gap.IsObject():
			name := gap.Declared.TextAt("kind") + "/" + gap.Declared.TextAt("metadata", "name")
			findings.Add(diag.Errorf(at, "%s is not built, because no app deploys it", name).
				Under(ruleNotBuilt, "").
				Fix("let --from name its kustomization, or a folder that holds what deploys it"))
		default:
			findings.Add(diag.Errorf(at, "%s is not built in full: %s", gap.App, gap.Reason).Under(ruleNotBuilt, ""))
		}
	}
	return findings
}
