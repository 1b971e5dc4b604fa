package question

import (
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/report"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
)

// Blame asks which value decides each field of the manifests.
type Blame struct {
	ManifestFilter
	// All takes the chart's defaults too.
	All bool
	// WithManifests adds their text, which JSON leaves out.
	WithManifests bool
}

// Ask is a session.Question.
func (q Blame) Ask(ctx context.Context, job *session.Job) (report.Blame, error) {
	t, err := job.Trace(ctx)
	if err != nil {
		return report.Blame{}, err
	}
	analysis := probe.New(t, job.RenderOptions())
	manifests, err := analysis.Manifests()
	if err == nil {
		err = q.check(manifests)
	}
	if err != nil {
		return report.Blame{}, err
	}
	keys := t.User.Root.Keys()
	if q.All {
		keys = append(keys, defaultKeys(t)...)
	}
	verdicts, err := judge(ctx, job, analysis, keys, func(key values.Key) bool { return key.Origin.IsUser() })
	if err != nil {
		return report.Blame{}, err
	}
	warnOfSchema(job, t)
	marks := slices.DeleteFunc(probe.Blame(manifests, verdicts), func(mark probe.Mark) bool {
		return !q.shows(mark.Object, mark.In)
	})
	probe.PlaceInLists(marks, t)
	r := blameReport(marks, verdicts)
	r.Helm, r.Notes = describeHelm(t.Chart.Engine), job.Notes()
	for _, manifest := range manifests {
		if q.WithManifests && q.shows(manifest.Object(), manifest) {
			r.Manifests = append(r.Manifests, blamedManifest(manifest, marks))
		}
	}
	return r, nil
}

// defaultKeys lists the keys that are not the user's. A global counts once, where it is set.
func defaultKeys(t *provenance.Trace) []values.Key {
	return slices.DeleteFunc(t.Root.Keys(), func(key values.Key) bool {
		return key.Origin.IsUser() || key.Origin.Kind == diag.Default || key.Origin.Via == diag.ViaGlobal
	})
}

func warnOfSchema(job *session.Job, t *provenance.Trace) {
	if job.Target.SkipSchema {
		return
	}
	violations := job.Schemas().Check(t, job.Speller())
	if i := slices.IndexFunc(violations, func(f *diag.Finding) bool { return f.Severity == diag.Error }); i >= 0 {
		job.Warn(diag.Warnf(diag.Origin{}, "helm template refuses these values: %v", violations[i]).
			Fix("lint lists all that breaks the schema"))
	}
}

func blameReport(marks []probe.Mark, verdicts []probe.Verdict) report.Blame {
	r := report.Blame{Fields: []report.BlamedField{}, Unused: []report.BlamedKey{}, Undetermined: []report.BlamedKey{}}
	for _, mark := range marks {
		r.Fields = append(r.Fields, blamedField(mark))
		if mark.In == nil {
			r.SwitchedOff = append(r.SwitchedOff, blamedField(mark))
		}
	}
	for _, verdict := range verdicts {
		key := report.BlamedKey{Key: verdict.Key.Key, Origin: verdict.Origin, Reason: verdict.Status}
		switch {
		case !verdict.Origin.IsUser():
		case verdict.Status.Unused():
			r.Unused = append(r.Unused, key)
		case verdict.Status.IsOpen():
			r.Undetermined = append(r.Undetermined, key)
		}
	}
	return r
}

func blamedField(mark probe.Mark) report.BlamedField {
	field := report.BlamedField{Effect: mark.Effect}
	for _, key := range mark.Keys {
		field.Keys = append(field.Keys, report.BlamedKey{Key: key.Key, Origin: key.Origin})
	}
	return field
}

func blamedManifest(manifest *probe.Manifest, marks []probe.Mark) report.BlamedManifest {
	blamed := report.BlamedManifest{Template: manifest.File}
	byLine, notes := map[int][]report.BlamedKey{}, map[int]string{}
	for _, mark := range marks {
		switch {
		case mark.In != manifest:
		case mark.Line == 0:
			blamed.Absent = append(blamed.Absent, blamedField(mark))
		default:
			byLine[mark.Line] = append(byLine[mark.Line], blamedField(mark).Keys...)
			notes[mark.Line] = report.Credit(byLine[mark.Line]...)
		}
	}
	blamed.Document = output.NewDocument(manifest.Text, notes)
	return blamed
}
