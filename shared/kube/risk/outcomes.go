package risk

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/values"
)

// Judgement is what a deployer does with a change.
type Judgement struct {
	// Objects are those of the Change with their outcomes, and then those that are affected although they stay the same.
	Objects []objectdiff.Object
	// Risks are as from Find.
	Risks diag.List
	// Sweeps are the Namespaces and CRDs that go now, for the other apps of the cluster.
	Sweeps []deploy.Sweep
	// Ignored are the changed fields that keep the value which they have in the cluster.
	Ignored []Ignored
}

// Ignored is an edited line whose only effect is on such fields. Reason completes "because".
type Ignored struct {
	manifest.Cause
	Reason string
}

// Judge gives each object its outcome. A risk stands even if its object is pending, since no later review will see it.
func Judge(change Change) Judgement {
	f := find(change)
	j := Judgement{
		Objects: slices.Clone(change.Objects), Risks: f.found, Sweeps: f.retirements(), Ignored: f.ignoredEdits(),
	}
	for i, object := range j.Objects { // this stays for the first of two objects with one name
		j.Objects[i].Outcome = deploy.Applied
		if object.Change == values.Removed {
			j.Objects[i].Outcome = deploy.Deleted
		}
	}
	var refused []manifest.Object
	for i, pair := range change.Pairs {
		if f.verdicts[i].Outcome == deploy.Refused {
			refused = append(refused, pair.To)
		}
	}
	for i, pair := range change.Pairs {
		verdict := f.Fate.ForNow(f.verdicts[i], pair, refused)
		at, isListed := f.listed[f.keyOf(pair)]
		if !isListed {
			if pair.From == nil || pair.To == nil || !f.displaced[i] {
				continue
			}
			at, j.Objects = len(j.Objects), append(j.Objects, objectdiff.Same(pair.To, causeOf(f.verdicts[i].Reason)))
		}
		j.Objects[at].Outcome, j.Objects[at].Reason = verdict.Outcome, verdict.Text
		if verdict.IsSet() && verdict.Origin.Line > 0 && !f.displaced[i] {
			j.Objects[at].Reason += " (" + verdict.Origin.String() + ")"
		}
		if sweep, isSweep := f.sweepOf(pair, verdict); isSweep {
			j.Sweeps = append(j.Sweeps, sweep)
		}
	}
	return j
}

// listing tells the objects of a report apart.
type listing struct {
	object, namespace string
	isRemoved         bool
}

func (f *finder) keyOf(pair manifest.Pair) listing {
	id := pair.To.ID()
	if pair.To == nil {
		id = pair.From.ID()
	}
	id = cmp.Or(f.ShownAs[id], id)
	return listing{id.String(), id.Namespace, pair.To == nil}
}

func causeOf(reason deploy.Reason) []manifest.Cause {
	if reason.Origin.Source == "" {
		return []manifest.Cause{}
	}
	return []manifest.Cause{{Kind: manifest.ByManifest, Origin: reason.Origin}}
}

// fateOf judges an old object that does not simply stay the app's.
func (f *finder) fateOf(pair manifest.Pair) (verdict deploy.Verdict, goes bool) {
	switch {
	case pair.From == nil:
		return verdict, false
	case pair.To == nil:
		return f.Fate.Removal(pair.From), true
	}
	return f.Fate.Displacement(pair.From)
}

func (f *finder) sweepOf(pair manifest.Pair, verdict deploy.Verdict) (deploy.Sweep, bool) {
	if _, isSweep := deploy.SweepOf(pair.From, verdict.Outcome, diag.Origin{}); !isSweep {
		return deploy.Sweep{}, false
	}
	return deploy.SweepOf(pair.From, verdict.Outcome, cmp.Or(verdict.Origin, manifest.FirstOrigin(f.causes(pair.From))))
}

// addOwnSweeps lets a Namespace or a CRD of the app take the app's other objects, kept or not.
func (f *finder) addOwnSweeps() {
	sweeps := slices.Concat(f.Fate.Sweeps, f.retirements())
	for _, pair := range f.Pairs {
		verdict, _ := f.fateOf(pair)
		if sweep, isSweep := f.sweepOf(pair, f.Fate.ForNow(verdict, pair, nil)); isSweep {
			sweeps = append(sweeps, sweep)
		}
	}
	f.Fate.Sweeps = sweeps
}

// judge finds the risks of one object, and what becomes of it.
func (f *finder) judge(pair manifest.Pair) (verdict deploy.Verdict, isDisplaced bool) {
	known := len(f.found)
	if pair.To != nil {
		f.unservedAPI(pair)
		f.olderFluxAPI(pair)
		f.regeneratedSecret(pair)
		f.privileges(pair)
		f.exposure(pair)
	}
	verdict, goes := f.fateOf(pair)
	switch {
	case goes && f.Fate.IsHook(pair.From) && verdict.Outcome != deploy.Deleted:
		return verdict, false
	case goes:
		f.removal(pair, verdict)
		return verdict, pair.To != nil
	}
	if verdict = f.Fate.Update(pair); verdict.Outcome != deploy.Pending {
		if refusal, isRetired := f.retiredVersion(pair.To); isRetired {
			return refusal, pair.From != nil
		}
	}
	f.update(pair, verdict)
	switch {
	case verdict.Outcome == deploy.Pending && pair.From != nil && !f.Fate.IsHook(pair.From) && f.Fate.IsHook(pair.To):
		verdict = f.Fate.Removal(pair.From) // it becomes a hook that does not run
	case verdict.Outcome == deploy.Pending:
	case f.found[known:].Count(diag.Error) > 0:
		verdict = deploy.Verdict{Outcome: deploy.Refused}
	case f.forced[pair.To.ID()]:
		verdict = deploy.Verdict{Outcome: deploy.Recreated, Reason: deploy.Reason{Text: "it cannot be updated"}}
	}
	return verdict, false
}

// update finds the risks of an object that is added, or that stays the app's.
func (f *finder) update(pair manifest.Pair, verdict deploy.Verdict) {
	switch {
	case pair.From == nil && verdict.Outcome == deploy.Pending && f.Fate.IsHook(pair.To):
		f.missedHook(pair.To, verdict)
	case pair.From == nil || f.Fate.IsHook(pair.From):
	case !sameObject(pair):
		f.removal(pair, f.Fate.Removal(pair.From))
	case f.Fate.IsHook(pair.To): // the tool deletes the object before it makes the hook
		f.removal(manifest.Pair{From: pair.From}, f.Fate.Removal(pair.From))
	case verdict.Outcome == deploy.Recreated:
		f.removal(pair, verdict)
	case verdict.Outcome != deploy.Pending:
		changes := slices.DeleteFunc(storedChanges(pair), func(change manifest.FieldChange) bool {
			return f.Fate.KeepsField(pair.To.ID(), change.Path()).IsSet()
		})
		// A sync by hand is how such an app is always deployed.
		isHeld := f.Fate.HoldOf(pair).IsSet() && !f.Fate.New.Sync.IsManual
		if !f.immutableFields(pair, changes) && !isHeld {
			f.restart(pair, changes)
		}
	}
}

// ignoredEdits lists the user's lines behind the fields that the deployer leaves alone, unless they cause more.
func (f *finder) ignoredEdits() (edits []Ignored) {
	if len(f.Fate.New.Ignores) == 0 {
		return nil
	}
	isTold := map[string]bool{}
	for _, pair := range f.Pairs {
		at, isListed := f.listed[f.keyOf(pair)]
		if !isListed {
			continue
		}
		for _, field := range f.Objects[at].Fields {
			why := f.Fate.KeepsField(pair.To.ID(), field.Plain().Path())
			for _, cause := range field.Causes {
				if cause.Key = cmp.Or(cause.Key, field.Field); why.IsSet() && pair.From != nil && cause.Origin.Line > 0 {
					edits = append(edits, Ignored{cause, why.Text + " at " + why.Origin.String()})
				} else {
					isTold[cause.Origin.String()] = true
				}
			}
		}
	}
	return slices.DeleteFunc(edits, func(edit Ignored) bool {
		isKnown := isTold[edit.Origin.String()]
		isTold[edit.Origin.String()] = true
		return isKnown
	})
}
