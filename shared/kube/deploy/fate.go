package deploy

import (
	"cmp"
	"slices"

	"kustz-valtrace/shared/kube/manifest"
)

// Fate is what a change does to a whole app. The zero Fate is that of an app that stays, under AnyTool.
type Fate struct {
	// Old and New are the same for an app that only one side has.
	Old, New           App
	IsAdded, IsRemoved bool

	// Teardown says why the old app is deleted with its objects, and Abandoned why they all stay behind.
	Teardown, Abandoned Reason
	// Hold says why nothing is deployed for now.
	Hold Reason
	// Stalled says why the Teardown waits too. Without it, a Hold only keeps the new app from making the objects again.
	Stalled Reason
	// Moved is set for an app that goes to another cluster, where none of its objects is the same one.
	Moved Reason
	// Sweeps take objects with them, whoever deploys those.
	Sweeps []Sweep
	// Waiting holds the objects whose change is not deployed for now, although the app has no Hold.
	Waiting map[manifest.ID]Reason
	// Known holds what becomes of some old objects whatever the rules say, such as those that another app hands over.
	Known map[manifest.ID]Verdict
}

// Under is the Fate of an app of which only the tool is known.
func Under(tool Tool, existed, exists bool) Fate {
	fate := Fate{Old: App{Tool: tool}, New: App{Tool: tool}, IsAdded: !existed, IsRemoved: !exists}
	if !exists {
		fate.Teardown.Text = "the app is removed"
	}
	return fate
}

// Disturbs reports whether objects may be affected although both sides have them alike.
func (f Fate) Disturbs() bool {
	return f.Teardown.IsSet() || f.Moved.IsSet() || len(f.Sweeps) > 0 || f.Old.Namespace != f.New.Namespace
}

// Removal judges an object that the app has no more. Like the other verdicts, it is what happens once no Hold is left.
func (f Fate) Removal(old manifest.Object) Verdict {
	if verdict, isSwept := f.swept(old); isSwept {
		return Verdict{Deleted, verdict.Reason}
	}
	return f.deletion(old)
}

func (f Fate) deletion(old manifest.Object) Verdict {
	if verdict, isKnown := f.Known[old.ID()]; isKnown {
		return verdict
	}
	isTeardown, pruner := f.Teardown.IsSet(), f.Old
	if !isTeardown && f.New.Tool == f.Old.Tool {
		pruner = f.New // its settings arrive with the change
	}
	rules := pruner.rules()
	switch kept := rules.keeps(old, isTeardown); {
	case rules.isHook(old) && (!isTeardown || !pruner.deletesHook(old)):
		return Verdict{Left, Reason{Text: "a hook is never pruned"}}
	case f.Abandoned.IsSet():
		return Verdict{Left, f.Abandoned}
	case kept.IsSet():
		return Verdict{Left, kept}
	case isTeardown && f.losesTrackOf(old):
		return Verdict{Left, Reason{Text: "it names no namespace, so Flux looks for it in the release's new one"}}
	case isTeardown && f.IsRemoved:
		return Verdict{Deleted, f.Old.idleMark(old)}
	case isTeardown:
		return Verdict{Deleted, f.Teardown}
	case f.Moved.IsSet():
		return Verdict{Left, f.Moved}
	case f.Old.NoPrune.IsSet() && f.New.NoPrune.IsSet():
		return Verdict{Left, f.New.NoPrune}
	case f.New.NoPrune.IsSet():
		const text = "the setting that stops pruning may reach the cluster after this change does"
		return Verdict{Deleted, Reason{Text: text, Fix: "merge that setting first", Origin: f.New.NoPrune.Origin}}
	}
	return Verdict{Deleted, f.Old.idleMark(old)}
}

// losesTrackOf follows helm-controller, which uninstalls with a client for the new targetNamespace.
func (f Fate) losesTrackOf(old manifest.Object) bool {
	isSameRelease := f.Old.Tool == Helm && f.Old.Object != nil && f.Old.Object.ID() == f.New.Object.ID()
	return isSameRelease && !f.Moved.IsSet() && f.moveOf(old).IsSet()
}

// Displacement judges an object that both sides have, if the one in the cluster does not simply stay the app's.
func (f Fate) Displacement(old manifest.Object) (verdict Verdict, isDisplaced bool) {
	if verdict, isSwept := f.swept(old); isSwept {
		return verdict, true
	}
	move := f.moveOf(old)
	_, isKnown := f.Known[old.ID()]
	if !f.Teardown.IsSet() && !move.IsSet() && !isKnown || f.IsHook(old) {
		return Verdict{}, false
	}
	if verdict = f.deletion(old); verdict.Outcome == Deleted {
		return Verdict{Recreated, cmp.Or(verdict.Reason, move)}, true
	}
	return Verdict{Left, move}, move.IsSet()
}

// moveOf tells why the new side's object of this name is another one.
func (f Fate) moveOf(old manifest.Object) Reason {
	id := old.ID()
	if f.Moved.IsSet() || f.Old.Namespace == f.New.Namespace || manifest.IsClusterWide(id) || id.Namespace != "" {
		return f.Moved
	}
	at := cmp.Or(f.New.NamespaceAt, f.New.Origin)
	return Reason{Text: "the app moves to the namespace " + f.New.Namespace, Origin: at}
}

// Update judges an object that is added or changed, and that the API server takes.
func (f Fate) Update(pair manifest.Pair) Verdict {
	isInstall := f.IsAdded || f.Teardown.IsSet() || f.Moved.IsSet() || f.Old.Namespace != f.New.Namespace
	if skipped := f.New.rules().skips(pair, isInstall); skipped.IsSet() {
		return Verdict{Pending, skipped}
	}
	if ignored := f.New.ignoresAll(pair); ignored.IsSet() && !isInstall && f.New.respectsIgnores() {
		return Verdict{Pending, ignored}
	}
	if pair.From != nil && f.IsHook(pair.To) {
		return Verdict{Outcome: Recreated}
	}
	if replaced := (argoCD{f.New}).replaces(pair); f.New.Tool == ArgoCD && replaced.IsSet() {
		return Verdict{Recreated, replaced}
	}
	return Verdict{Outcome: Applied}
}

// IsHook reports whether an object is made anew for each deployment, and never updated or pruned.
func (f Fate) IsHook(object manifest.Object) bool { return f.New.rules().isHook(object) }

// Forces reports whether an object is deleted and made anew if its update is refused.
func (f Fate) Forces(pair manifest.Pair) bool { return f.New.Force || f.New.rules().forces(pair) }

// KeepMark spells the mark that would keep an object from this change.
func (f Fate) KeepMark() string { return f.Old.rules().keepMark(f.Teardown.IsSet()) }

// HoldOf tells why the change of one object waits.
func (f Fate) HoldOf(pair manifest.Pair) Reason {
	return cmp.Or(f.Hold, f.Waiting[pair.To.ID()], f.Waiting[pair.From.ID()])
}

// holdOfDeletion tells why an old object that is to go stays for now.
func (f Fate) holdOfDeletion() Reason {
	if f.Teardown.IsSet() {
		return f.Stalled
	}
	return f.Hold
}

// ForNow turns a verdict into Pending if a Hold, or the refusal of other objects, keeps it from the cluster.
func (f Fate) ForNow(verdict Verdict, pair manifest.Pair, refused []manifest.Object) Verdict {
	if _, isSwept := f.swept(pair.From); isSwept || verdict.Outcome == Left || verdict.Outcome == Pending {
		return verdict
	}
	switch hold, goes := f.HoldOf(pair), f.Teardown.IsSet() && pair.From != nil && verdict.Outcome.Destroys(); {
	case goes && f.Stalled.IsSet():
		return Verdict{Pending, f.Stalled}
	case goes && hold.IsSet():
		return Verdict{Deleted, verdict.Reason}
	case hold.IsSet():
		return Verdict{Pending, hold}
	}
	stops := func(object manifest.Object) bool { return f.New.rules().stopsAt(object, pair) }
	if i := slices.IndexFunc(refused, stops); i >= 0 && verdict.Outcome != Refused && !f.Teardown.IsSet() {
		return Verdict{Pending, Reason{Text: refused[i].ID().String() + " is refused"}}
	}
	return verdict
}

// HandOver judges an old object that another app has from now on. It is Deleted unless it is sure to survive.
func (f Fate) HandOver(old manifest.Object, heir App) Verdict {
	verdict := f.deletion(old)
	waits := slices.Contains(f.Old.Awaits, heir.Object.ID()) && slices.Contains(f.New.Awaits, heir.Object.ID())
	skipped := heir.rules().skips(manifest.Pair{From: old, To: old}, false)
	switch {
	case verdict.Outcome != Deleted || f.Hold.IsSet():
		return Verdict{Outcome: Left}
	case skipped.IsSet() && heir.Tool == Flux:
		return Verdict{Deleted, Reason{
			Text:   heir.name() + " does not take it over: " + skipped.Text,
			Fix:    "first merge " + f.KeepMark() + " in place of that mark",
			Origin: heir.Origin,
		}}
	case waits && !f.Teardown.IsSet():
		return Verdict{Outcome: Left}
	case f.Teardown.IsSet() && !f.IsRemoved:
		return verdict
	}
	return Verdict{Deleted, Reason{
		Text:   f.Old.name() + " may delete what it hands over before " + heir.name() + " has taken it",
		Fix:    "first merge " + f.KeepMark() + " on what moves, and move it afterwards",
		Origin: heir.Origin,
	}}
}
