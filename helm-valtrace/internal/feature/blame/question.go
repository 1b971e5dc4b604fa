// Package blame marks each field of the manifests with the keys that decide it.
package blame

import (
	"cmp"
	"context"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/probe"
	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// Question asks which value decides each field of the manifests.
type Question struct {
	probe.Filter
	// All takes the chart's defaults too.
	All bool
	// WithManifests adds their text, which JSON leaves out.
	WithManifests bool
}

// Ask is a session.Question.
func (q Question) Ask(ctx context.Context, job *session.Job) (Report, error) {
	defer job.ExpectRenders()()
	t, err := job.Trace(ctx)
	if err != nil {
		return Report{}, err
	}
	analysis := probe.New(t, job.RenderOptions())
	keys := t.User.Root.Keys()
	if q.All {
		keys = append(keys, defaultKeys(t)...)
	}
	var manifests []*probe.Manifest
	var verdicts []probe.Verdict
	var judgeErr error
	isUsers := func(key values.Key) bool { return key.Origin.IsUser() }
	cancelled := workers.All(ctx,
		func() { manifests, err = analysis.Manifests() },
		func() { verdicts, judgeErr = job.Judge(ctx, analysis, keys, isUsers) })
	if err = cmp.Or(cancelled, err, judgeErr); err != nil {
		return Report{}, err
	}
	objects, err := afterSteps(ctx, job, t, manifests)
	if err == nil && objects == nil {
		err = q.Check(manifests)
	}
	if err != nil {
		return Report{}, err
	}
	warnOfSchema(job, t)
	marks := probe.Blame(manifests, verdicts)
	probe.PlaceInLists(marks, t)
	if objects != nil {
		manifests, marks = probe.AfterSteps(manifests, marks, objects)
		if err := q.Check(manifests); err != nil {
			return Report{}, err
		}
		markOverridden(verdicts, marks)
	}
	marks = slices.DeleteFunc(marks, func(mark probe.Mark) bool { return !q.Shows(mark.Object, mark.In) })
	r := blameReport(marks, verdicts)
	r.Helm, r.Notes = engine.InfoOf(t.Chart.Engine), job.Notes()
	for _, manifest := range manifests {
		if q.WithManifests && q.Shows(manifest.Object(), manifest) {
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
	if violations := job.Schemas().Check(t, job.Speller()).Errors(); len(violations) > 0 {
		job.Warn(diag.Warnf(diag.Origin{}, "helm template refuses these values: %v", violations[0]).
			Fix("lint lists all that breaks the schema"))
	}
}

func blameReport(marks []probe.Mark, verdicts []probe.Verdict) Report {
	r := Report{Fields: []Field{}, Unused: []Key{}, Undetermined: []Key{}}
	for _, mark := range marks {
		r.Fields = append(r.Fields, blamedField(mark))
		if mark.In == nil {
			r.SwitchedOff = append(r.SwitchedOff, blamedField(mark))
		}
	}
	for _, verdict := range verdicts {
		key := Key{Key: verdict.Key.Key, Origin: verdict.Origin, Reason: verdict.Status}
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

func blamedField(mark probe.Mark) Field {
	field := Field{Effect: mark.Effect}
	for _, key := range mark.Keys {
		field.Keys = append(field.Keys, Key{Key: key.Key, Origin: key.Origin})
	}
	return field
}

func blamedManifest(manifest *probe.Manifest, marks []probe.Mark) Manifest {
	blamed := Manifest{Template: manifest.File}
	byLine, notes := map[int][]Key{}, map[int]string{}
	for _, mark := range marks {
		switch {
		case mark.In != manifest:
		case mark.Line == 0:
			blamed.Absent = append(blamed.Absent, blamedField(mark))
		default:
			byLine[mark.Line] = append(byLine[mark.Line], blamedField(mark).Keys...)
		}
	}
	for line, keys := range byLine {
		notes[line] = Credit(keys...)
	}
	blamed.Document = output.DocumentOf(manifest.Parsed, notes)
	return blamed
}
