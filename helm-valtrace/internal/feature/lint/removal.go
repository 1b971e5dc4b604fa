package lint

import (
	"maps"
	"regexp"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// orRemove is the only way in which a fix calls a line needless. A render must have proved it.
const orRemove = ", or remove the key"

// maxHalvings is how often a group of keys is halved to find those that the render does not need.
const maxHalvings = 6

// effect is what a render shows of the removal of a line.
type effect int

const (
	notKnown effect = iota
	noEffect
	// onlyChecksums is for a digest over all values, which changes with any key, and may restart pods.
	onlyChecksums
	changesOutput
)

// removal is a finding about a line that seems to do nothing.
type removal struct {
	key     values.Path
	finding *diag.Finding
	effect  effect
}

// tryRemovals renders without the keys, and fills in each effect.
func (l *linter) tryRemovals(removals []*removal) {
	removals = lists.Filter(removals, func(one *removal) bool { return l.IsOld == nil || !l.IsOld(one.key) })
	if r := l.rendered; r != nil && r.Pinned != nil && len(r.objects) > 0 && len(removals) > 0 {
		workers.Bisection[*removal]{Settles: l.tryTogether}.Run(l.ctx, removals)
	}
}

func (l *linter) tryTogether(group []*removal, halvings int) (isSettled bool) {
	keys := lists.Map(group, func(one *removal) values.Path { return one.key })
	r, found := l.rendered, changesOutput
	render := r.prober.Render
	if halvings == 0 { // which mostly settles all
		render = r.prober.Once
	}
	switch without, err := render(l.User.Without(r.user, keys...), engine.FirstSeed); {
	case err != nil || without.Excused != r.Excused:
	case maps.Equal(without.Files, r.Files):
		found = noEffect
	case maps.EqualFunc(without.Files, r.Files, sameButForChecksums):
		found = onlyChecksums
	}
	if found == changesOutput && len(group) > 1 {
		return halvings == maxHalvings
	}
	for _, one := range group {
		one.effect = found
	}
	return true
}

var checksum = regexp.MustCompile(`\b[0-9a-f]{32,}\b`)

func sameButForChecksums(a, b string) bool {
	return a == b || checksum.ReplaceAllString(a, "") == checksum.ReplaceAllString(b, "")
}

// adviseRemovals offers the removal of each line that was tried to no effect. That proves nothing if a layer or a
// template is missing from the render, if another line hides this one, or if other keys share it through an anchor.
func (l *linter) adviseRemovals(removals []*removal) {
	for _, one := range removals {
		node := l.User.Root.Find(one.key...)
		if one.effect != noEffect || len(l.rendered.stops)+len(l.User.Unread) > 0 || node == nil {
			continue
		}
		isShared := node.Origin.Via == diag.ViaAnchor || l.User.InAnchor(one.key)
		if node.Origin.Position() == one.finding.Origin.Position() && !isShared {
			one.finding.Hint += orRemove
		}
	}
}

// referToSOPS keeps a fix from damaging an encrypted file, whose checksum covers the readable values too.
func referToSOPS(findings diag.List, user *layer.Stack) {
	encrypted := map[string]bool{}
	for _, one := range user.Layers {
		if one.File != nil && sops.IsEncryptedFile(one.File.Data) {
			encrypted[one.File.Name] = true
		}
	}
	for _, f := range findings {
		if encrypted[f.Origin.Source] && f.Hint != "" {
			f.Hint += " (edit this file only with sops)"
		}
	}
}
