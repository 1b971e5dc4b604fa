package deploy

import (
	"cmp"
	"maps"
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// SyncedByHand is the reason that holds all of an Application. It names none, so that a report can give it once.
const SyncedByHand = "its Application has no automated sync"

// Sync is the part of an App that only Argo CD has.
type Sync struct {
	// Options are the syncOptions that count, and OptionsAt is their place.
	Options   []string
	OptionsAt diag.Origin
	// IsManual says that the app is Suspended only in that somebody must start each sync.
	IsManual bool
	// IsWhole says that the app has all objects of its Application, which may have several sources.
	IsWhole, AllowsEmpty bool
	// TracksByLabel says that app.kubernetes.io/instance tells whose an object is.
	TracksByLabel bool
	// NoUpdate keeps an ApplicationSet from changing the Applications that it has made.
	NoUpdate Reason
}

// AppliesOnServer reports whether an object is written by a plain server-side apply. kustz first clears the way.
func (f Fate) AppliesOnServer(pair manifest.Pair) bool {
	return f.New.ServerSide || f.New.Tool == Flux || f.New.Tool == FluxOperator ||
		f.New.Tool == ArgoCD && argoCD{f.New}.appliesOnServer(pair)
}

// Given adds what follows from all objects of the app together.
func (f Fate) Given(pairs []manifest.Pair) Fate {
	if f.New.Tool != ArgoCD {
		return f
	}
	old, now := argoCD{f.Old}, argoCD{f.New}
	f.Waiting = maps.Collect(maps.All(f.Waiting))
	for _, pair := range pairs {
		switch {
		case pair.From == nil || f.Abandoned.IsSet():
		case f.Teardown.IsSet():
			f.Stalled = cmp.Or(f.Stalled, old.confirmation(pair.From, "Delete"))
		case pair.To == nil && !now.isHook(pair.From):
			f.awaitPrune(pair.From, pairs)
		}
	}
	isDisturbed := f.Teardown.IsSet() || f.Abandoned.IsSet() || f.Moved.IsSet() || f.Old.Namespace != f.New.Namespace
	if f.New.Sync.IsWhole && !f.IsAdded && !f.IsRemoved && !isDisturbed {
		f.Hold = cmp.Or(f.Hold, now.whyNoSync(pairs))
	}
	return f
}

// confirmation is set for an object that somebody must allow Argo CD to prune or to delete.
func (a argoCD) confirmation(object manifest.Object, action string) Reason {
	value, why := a.option(object, action)
	if value != "confirm" {
		return Reason{}
	}
	why.Text = "somebody must first confirm that " + object.ID().String() + " may go"
	return why
}

// awaitPrune holds the wave of a prune that must be confirmed, and all later ones.
func (f Fate) awaitPrune(old manifest.Object, pairs []manifest.Pair) {
	a := argoCD{f.New}
	why := a.confirmation(old, "Prune")
	if !why.IsSet() {
		return
	}
	for _, pair := range pairs {
		if a.compareSteps(pair, manifest.Pair{From: old}) >= 0 {
			f.Waiting[pair.From.ID()], f.Waiting[pair.To.ID()] = why, why
		}
	}
	delete(f.Waiting, manifest.ID{}) // that of a side which a pair lacks
}

// whyNoSync follows autoSync in controller/appcontroller.go, which waits for the app to be out of sync.
func (a argoCD) whyNoSync(pairs []manifest.Pair) (why Reason) {
	hasObject := slices.ContainsFunc(pairs, func(p manifest.Pair) bool { return p.To != nil && !a.isHook(p.To) })
	if !hasObject && !a.Sync.AllowsEmpty && !a.NoPrune.IsSet() && len(pairs) > 0 {
		return Reason{Text: a.name() + " would be empty, and does not have allowEmpty", Origin: a.Origin}
	}
	for _, pair := range pairs {
		isHook := (pair.From == nil || a.isHook(pair.From)) && (pair.To == nil || a.isHook(pair.To))
		switch ignored := a.ignoresAll(pair); {
		case isSame(pair) || pair.To == nil && a.NoPrune.IsSet():
		case isHook:
			why = cmp.Or(why, Reason{Text: "a change to a hook alone starts no sync"})
		case pair.To == nil && argoExtraneous.isOn(pair.From):
			why = Reason{Text: "the removal of an object that is marked IgnoreExtraneous starts no sync"}
		case ignored.IsSet():
			why = ignored
			why.Text += ", and only a sync for another reason will apply it"
		default:
			return Reason{}
		}
	}
	return why
}

func isSame(pair manifest.Pair) bool {
	return values.Equal(map[string]any(pair.From), map[string]any(pair.To))
}
