package change

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/workspace"
)

// MovedPins lists the pins that only one side of an app has, today's first. An app that comes or goes has none.
func (p Pair) MovedPins() (moved []target.Pin) {
	if p.From == nil || p.To == nil {
		return nil
	}
	for _, sides := range [][2]*target.Target{{p.To, p.From}, {p.From, p.To}} {
		for _, pin := range sides[0].Pins {
			isKept := func(other target.Pin) bool { return other.Revision == pin.Revision && other.Dir == pin.Dir }
			if !slices.ContainsFunc(sides[1].Pins, isKept) {
				moved = append(moved, pin)
			}
		}
	}
	return moved
}

func isUnread(pin target.Pin) bool  { return pin.IsUnread }
func isMounted(pin target.Pin) bool { return pin.Dir != "" }

// UnreadMove returns a pin that cannot be read, and whose move decides what becomes of an app. isComparable says
// that the work tree stands in on both sides, so that their difference still means something.
func (c *Change) UnreadMove(p Pair) (pin *target.Pin, isComparable bool) {
	moved := p.MovedPins()
	switch {
	case p.From == nil:
		moved = slices.Concat(slices.DeleteFunc(slices.Clone(p.To.Pins), func(pin target.Pin) bool {
			return !isMounted(pin)
		}), c.movesAbove(p.To))
	case p.To == nil:
		moved = c.movesAbove(p.From)
	}
	if i := slices.IndexFunc(moved, isUnread); i >= 0 {
		return &moved[i], !slices.ContainsFunc(moved, isMounted)
	}
	return nil, true
}

// movesAbove finds the moves of an app's pins in the other apps that have them, such as its parent.
func (c *Change) movesAbove(app *target.Target) []target.Pin {
	if len(app.Pins) == 0 {
		return nil
	}
	for other := range c.all() {
		moved := other.MovedPins()
		if slices.ContainsFunc(moved, func(pin target.Pin) bool { return slices.Contains(app.Pins, pin) }) {
			return moved
		}
	}
	return nil
}

// Withheld is a changed file that an app reads at another revision.
type Withheld struct {
	File string
	Pin  target.Pin
}

func (c *Change) weighPins(p *Pair) {
	p.IsTouched = p.IsTouched || len(p.MovedPins())+len(c.Withheld(*p)) > 0
}

// Withheld finds the changed files behind an app's pins. Those that declare it are told with the app above.
func (c *Change) Withheld(p Pair) (all []Withheld) {
	if p.From == nil || p.To == nil {
		return nil
	}
	var globs []string
	if !p.To.IsRelease() {
		globs = p.To.Manifests.Reads
	}
	for _, pin := range p.To.Pins {
		isBehind := func(name string) bool { return isMounted(pin) && workspace.PinOf(name) == pin.Dir }
		var files []string
		for _, glob := range globs {
			if isBehind(glob) {
				files = append(files, c.changedIn(workspace.Unpinned(glob))...)
			}
		}
		if next := *p.To; next.Chart.Local && isBehind(next.Chart.Reference) {
			next.Chart.Reference, next.Chart.LeftOut = workspace.Unpinned(next.Chart.Reference), nil
			files = append(files, c.readChartOf(&next).changed...)
		}
		for _, layer := range slices.Concat(p.To.Chart.Defaults, p.To.Layers) {
			for _, name := range layer.Paths() {
				if isBehind(name) {
					files = append(files, c.edited([]string{workspace.Unpinned(name)})...)
				}
			}
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(files))) {
			if !slices.ContainsFunc(all, func(w Withheld) bool { return w.File == name }) {
				all = append(all, Withheld{name, pin})
			}
		}
	}
	return all
}
