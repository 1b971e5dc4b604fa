package view

import (
	"context"
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/feature/lint"
	"kustz-valtrace/helm-valtrace/internal/feature/lsp/buffer"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// Offer is a key that a chart reads.
type Offer struct {
	App string `secret:"none"`
	// Path leads to the key. Inside a list it has only the name, and no App.
	Path values.Path
	// Opens says that the default is a map or a list.
	Opens bool
}

// Offers lists the keys that fit into a slot of a file, whose text may be later than the view's.
// It reports false if the view cannot tell where the slot lies in the values.
func (v *View) Offers(name string, slot buffer.Slot) (offers []Offer, isKnown bool) {
	read := v.survey().mended[name].Buffer
	if read == nil {
		return nil, false
	}
	// Where a map has keys and no app takes them for values, one more key would change nothing.
	isKnown = read.HasKeysIn(slot.In)
	charts, names := map[string]bool{}, map[string]bool{}
	for _, app := range lists.Filter(v.readersOf(name), target.Target.IsRelease) {
		chart := app.Chart.Address() + " " + app.Chart.Version
		if charts[chart] {
			continue
		}
		reading := v.readingOf(app)
		route, isInValues := reading.routeOf(name, read, slot.In)
		if !isInValues {
			isKnown = isKnown && reading.isWhole
			continue
		}
		s := v.studyOf(app)
		if s == nil || s.trace == nil {
			isKnown = isKnown && s != nil && s.lacksChart
			continue
		}
		charts[chart] = true
		for _, offer := range v.offersOf(s, route) {
			if key := offer.Name(); !names[key] && slot.In.Child(key) == nil {
				names[key], offers = true, append(offers, offer)
			}
		}
	}
	return offers, isKnown || len(charts) > 0
}

// Name is that of the key itself.
func (o Offer) Name() string { return o.Path[len(o.Path)-1] }

func (v *View) offersOf(s *study, route values.Path) []Offer {
	names := v.survey().rules.Names(v.ctx, s.trace, s.job.Schemas(), route)
	return redact(s, lists.Map(names, func(name string) Offer {
		offer := Offer{App: s.job.Target.ID, Path: route.Child(name)}
		offer.Opens = slices.ContainsFunc(lint.Defaults(s.trace, offer.Path), func(n *values.Node) bool {
			return n.Kind == values.Map || n.Kind == values.List
		})
		if slices.Contains(route, references.Item) {
			offer.App, offer.Path = "", values.Path{name}
		}
		return offer
	}))
}

// Filled returns a view in which a slot holds a key, so that the providers tell where it lies in the values.
func (v *View) Filled(ctx context.Context, name string, slot buffer.Slot) *View {
	open := maps.Clone(v.Open)
	open[name] = slot.Filled
	return v.project.View(ctx, open)
}

// Doc returns what the chart says of an offer.
func (v *View) Doc(offer Offer) Doc {
	for _, app := range v.survey().session.Apps {
		if app.ID != offer.App || len(offer.Path) == 0 {
			continue
		}
		if s := v.studyOf(app); s != nil {
			return s.doc(offer.Path)
		}
	}
	return Doc{}
}
