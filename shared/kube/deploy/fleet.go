package deploy

import (
	"cmp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
)

// Sides is one app in the base and today. A side that does not have it is nil.
type Sides struct{ From, To *App }

// Fleet is all apps of a change. It is not safe for concurrent use.
type Fleet struct {
	// base and today hold the apps and their parents.
	base, today map[address]*App
	// homes gives today's name of a cluster that the repository calls otherwise now.
	homes map[string]string
	// rehomed does so for single Applications, since a change may part or join what is taken for one installation.
	rehomed map[*App]string
	sweeps  map[string][]Sweep
	// refusals are by today's side of the apps.
	refusals map[*App]Reason
	inBase   func(diag.Origin) diag.Origin
	fates    map[Sides]Fate
}

// address is what a controller knows an app by.
type address struct {
	home string
	id   manifest.ID
}

// NewFleet takes the sweeps by the Where of their apps, and the refusals that stop today's apps from applying anything.
// inBase gives a place of the base its name in the report.
func NewFleet(
	apps []Sides, sweeps map[string][]Sweep, refusals map[*App]Reason, inBase func(diag.Origin) diag.Origin,
) *Fleet {
	f := &Fleet{
		base: map[address]*App{}, today: map[address]*App{}, homes: map[string]string{}, rehomed: map[*App]string{},
		sweeps: sweeps, refusals: refusals, inBase: inBase, fates: map[Sides]Fate{},
	}
	old, now := map[string]bool{}, map[string]bool{}
	for _, app := range apps {
		for a := app.From; a != nil; a = a.Parent {
			old[a.Home] = true
		}
		for a := app.To; a != nil; a = a.Parent {
			now[a.Home], f.today[f.address(a)] = true, a
		}
	}
	for _, app := range apps {
		if app.From != nil && app.To != nil && !now[app.From.Home] && !old[app.To.Home] {
			f.homes[app.From.Home] = app.To.Home
		}
		for from, to := app.From, app.To; from.isArgoCD() && to.isArgoCD(); from, to = from.Parent, to.Parent {
			if !now[from.Home] || !old[to.Home] {
				f.rehomed[from] = to.Home
			}
		}
	}
	for _, app := range apps {
		for a := app.From; a != nil; a = a.Parent {
			f.base[f.address(a)] = a
		}
	}
	return f
}

func (f *Fleet) address(app *App) address {
	return address{cmp.Or(f.rehomed[app], f.homes[app.Home], app.Home), app.Object.ID()}
}

// Fate follows the objects that declare an app up to the top.
func (f *Fleet) Fate(app Sides) Fate {
	fate, isKnown := f.fates[app]
	if isKnown {
		return fate
	}
	from, to := app.From, app.To
	fate = Under(AnyTool, from != nil, to != nil)
	fate.Old, fate.New = *cmp.Or(from, to), *cmp.Or(to, from)
	if to != nil {
		fate.Hold = f.hold(to)
	}
	if from != nil {
		fate.Sweeps = f.sweeps[from.Where()]
	}
	if from != nil && from.Object != nil {
		f.follow(&fate, app)
	}
	f.fates[app] = fate
	return fate
}

// follow finds what becomes of the old app with the object that declares it.
func (f *Fleet) follow(fate *Fate, app Sides) {
	from, to := app.From, app.To
	fate.Teardown = Reason{}
	if same := f.today[f.address(from)]; to == nil && same.isArgoCD() { // only one of its sources goes
		fate.New, fate.Hold = *same, f.hold(same)
	}
	if to != nil {
		fate.Moved = f.move(from, to)
	}
	verdict, hold := f.declaration(from)
	fate.Hold, fate.Stalled = cmp.Or(fate.Hold, hold), hold
	switch {
	case verdict.Outcome == Left:
		fate.Abandoned = Reason{Text: from.name() + " is not deleted: " + verdict.Text, Origin: verdict.Origin}
		if to == nil {
			fate.Hold = Reason{}
		}
	case verdict.Outcome.Destroys() && from.Orphans.IsSet():
		fate.Abandoned = from.Orphans
		fate.Abandoned.Origin = f.inBase(from.Orphans.Origin)
	case verdict.Outcome.Destroys():
		fate.Teardown = cmp.Or(verdict.Reason, f.replacement(app, fate.Moved))
		if to != nil && to.Parent == nil && from.Parent != nil {
			fate.Hold = Reason{Text: "no app in the repository deploys " + to.name(), Origin: to.Origin}
		}
		if to != nil && f.isHomeless(to) {
			fate.Hold = Reason{Text: "the namespace of " + to.name() + " is deleted", Origin: to.Origin}
		}
	case to != nil:
		fate.Reidentify(from.Identity, to.Identity)
	}
}

func (f *Fleet) isHomeless(app *App) bool {
	return slices.ContainsFunc(f.sweeps[app.Home], func(sweep Sweep) bool {
		return sweep.Outcome == Deleted && sweep.Takes(app.Object.ID(), "")
	})
}

// move tells why an app's objects go to another cluster. Argo CD knows a cluster by its name and by its address.
func (f *Fleet) move(from, to *App) Reason {
	destination := func(a *App) [2]string {
		return [2]string{a.Object.Text("spec", "destination", "name"), a.Object.Text("spec", "destination", "server")}
	}
	at := cmp.Or(to.ClusterAt, to.Origin)
	switch {
	case f.address(from).home != to.Home:
	case from.Cluster == to.Cluster || from.isArgoCD() && destination(from) == destination(to):
		return Reason{}
	case from.isArgoCD() && strings.Contains(from.Cluster, "://") != strings.Contains(to.Cluster, "://"):
		return Reason{Text: from.name() + " moves to a cluster that is not known to be the same", Origin: at}
	}
	return Reason{Text: from.name() + " moves to another cluster", Origin: at}
}

// isArgoCD is false for nil.
func (a *App) isArgoCD() bool {
	return a != nil && a.Object != nil && (a.Tool == ArgoCD || a.Tool == ApplicationSet)
}

// replacement says why a declaring object is deleted that today's side does not have.
func (f *Fleet) replacement(app Sides, moved Reason) Reason {
	from, to := app.From, app.To
	if to == nil {
		return Reason{Text: from.name() + " is removed", Origin: f.inBase(from.Origin)}
	}
	why := Reason{Text: from.name() + " is deleted, and " + to.name() + " takes its place", Origin: to.Origin}
	if id := to.Object.ID(); id.Name == from.Object.ID().Name {
		why.Text = cmp.Or(moved.Text, from.name()+" moves to the namespace "+id.Namespace)
	}
	if from.HowToOrphan != "" {
		why.Fix = "first merge " + from.HowToOrphan + " on the old " + from.name() + ", and make this change afterwards"
	}
	return why
}

// declaration judges the old object that declares an app, as its parent does. hold is set if that is not yet.
func (f *Fleet) declaration(app *App) (verdict Verdict, hold Reason) {
	same := f.today[f.address(app)]
	if app.Parent == nil {
		if same == nil {
			return Verdict{Outcome: Deleted}, hold
		}
		return Verdict{Outcome: Applied}, hold
	}
	parent := Sides{app.Parent, f.today[f.address(app.Parent)]}
	switch {
	case parent.To == nil && same != nil:
		parent.To = same.Parent
	case parent.To == nil && app.Parent.Object == nil:
		parent.To = parent.From // what starts a cluster is not declared, and so never goes
	}
	above := f.Fate(parent)
	above.Old.Namespace, above.New.Namespace = "", "" // the address has the namespace
	if !above.Teardown.IsSet() {
		above.Hold = cmp.Or(above.Hold, f.refusals[parent.To])
	}
	swept, isSwept := above.swept(app.Object)
	switch {
	case isSwept:
		return swept, hold
	case same == nil:
		return above.Removal(app.Object), above.holdOfDeletion()
	case same.Parent == nil:
		verdict = above.Removal(app.Object)
		verdict.Reason = cmp.Or(verdict.Reason, Reason{
			Text: app.name() + " leaves " + app.Parent.name() + ", which prunes it", Origin: same.Origin,
			Fix: "first merge " + above.KeepMark() + " on it, and move it afterwards",
		})
	case f.address(same.Parent) != f.address(parent.To):
		verdict = above.HandOver(app.Object, *same.Parent)
	default:
		verdict, _ = above.Displacement(app.Object)
	}
	if !verdict.Outcome.Destroys() {
		return Verdict{Outcome: Applied}, hold
	}
	return verdict, above.holdOfDeletion()
}

// hold tells why a change to an app waits: it is suspended, or none of its changed source objects arrives.
func (f *Fleet) hold(app *App) (hold Reason) {
	if app.Blocked.IsSet() {
		return app.Blocked
	}
	old := f.base[f.address(app)]
	if app.Sync.IsManual && (old == nil || old.Sync.IsManual) {
		return Reason{Text: SyncedByHand}
	}
	// A release gets its values with the suspension. Another app may read the new files before that arrives.
	if app.Suspended.IsSet() && (old == nil || old.Suspended.IsSet() || app.Tool == Helm) {
		return app.Suspended
	}
	if waits := f.awaited(app, map[*App]bool{}); waits.IsSet() {
		return waits
	}
	for _, input := range app.madeFrom() {
		pair := manifest.Pair{From: old.input(input.Object.ID()), To: input.Object}
		if isSame(pair) {
			continue
		}
		if input.By == nil || input.By == app {
			return Reason{}
		}
		if hold = input.By.rules().skips(pair, false); hold.IsSet() {
			hold.Text = pair.To.ID().String() + " is not written: " + hold.Text
		} else if hold = f.heldParent(input.By); !hold.IsSet() {
			return Reason{}
		}
	}
	return hold
}

// heldParent is hold for an app that applies the inputs of another. Only a new one waits for its own parent.
func (f *Fleet) heldParent(app *App) Reason {
	if app.Tool == ApplicationSet { // it has no files, so all that it makes follows from what it is made from
		return f.hold(app)
	}
	stall := f.stall(app, map[*App]bool{})
	if !stall.IsSet() && f.base[f.address(app)] == nil && app.Parent != nil {
		return f.heldParent(app.Parent)
	}
	return stall
}

// stall tells why an app does not get to the end of the new revision. seen guards against a cycle.
func (f *Fleet) stall(app *App, seen map[*App]bool) Reason {
	switch old := f.base[f.address(app)]; {
	case app.Blocked.IsSet() && old != nil && old.Blocked.IsSet():
		return app.Blocked
	case app.Suspended.IsSet() && (old == nil || old.Suspended.IsSet()):
		return app.Suspended
	}
	return cmp.Or(f.refusals[app], f.awaited(app, seen))
}

// awaited is the stall of an app that this one waits for. A wait that is new may arrive after the change does.
func (f *Fleet) awaited(app *App, seen map[*App]bool) Reason {
	seen[app] = true
	old := f.base[f.address(app)]
	for _, id := range app.Awaits {
		other := f.today[address{f.address(app).home, id}]
		if other == nil || seen[other] || old != nil && !slices.Contains(old.Awaits, id) {
			continue
		}
		if why := f.stall(other, seen); why.IsSet() {
			why.Text = app.name() + " waits for " + other.name() + ", and " + why.Text
			return why
		}
	}
	return Reason{}
}

func (a *App) madeFrom() []Input {
	if a == nil || a.Object == nil {
		return nil
	}
	return append([]Input{{a.Object, a.Parent}}, a.Inputs...)
}

// input returns nil for an object that the app, which may be nil, is not made from.
func (a *App) input(id manifest.ID) manifest.Object {
	return lists.Find(a.madeFrom(), func(input Input) bool { return input.Object.ID() == id }).Object
}

// Reidentify tears a release down if a part of its identity changes.
func (f *Fate) Reidentify(old, now []Trait) {
	for _, trait := range now {
		i := slices.IndexFunc(old, func(other Trait) bool { return other.Name == trait.Name })
		if i >= 0 && old[i].Value != trait.Value && !f.Teardown.IsSet() && !f.Abandoned.IsSet() {
			f.Teardown = Reason{
				Text:   "the release is uninstalled when its " + trait.Name + " changes",
				Fix:    "keep the " + trait.Name + " " + old[i].Value + ", or first deploy " + f.KeepMark() + " on what must stay",
				Origin: trait.Origin,
			}
		}
	}
}
