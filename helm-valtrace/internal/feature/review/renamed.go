package review

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// maxCandidates bounds the names that are tried for one key, at a render or two each.
const maxCandidates = 12

// trial is a value of a key, and what that value does to the manifests of the old chart.
type trial struct {
	value any
	does  facts
}

// renameFinder looks for the new names of keys. Likeness of names only chooses what to try: a name counts once
// a value under it does to the new manifests what it did to the old ones.
type renameFinder struct {
	c     *comparison
	index *references.Index
	// now gains each value that has found its new name. before and after are nil for a chart that does not render.
	old, now      inputs
	before, after *rendering
	shared        map[string]bool
	// moves are the names found so far. Keys tend to move with their neighbours.
	moves []move
}

type move struct{ from, to values.Path }

func newRenameFinder(c *comparison, old, now inputs, index *references.Index) *renameFinder {
	f := &renameFinder{c: c, index: index, old: old, now: now, shared: map[string]bool{}}
	f.before, f.after = renderOrNil(old, c.before), renderOrNil(now, c.after)
	if f.before == nil || f.after == nil {
		return f
	}
	before, after := f.before.all(), f.after.all()
	for i, j := range match(before, after) {
		f.shared[before[i].ID().String()] = j != manifest.NoMatch
	}
	return f
}

func renderOrNil(in inputs, like *rendering) *rendering {
	output, err := in.render(engine.FirstSeed, like)
	if err != nil {
		return nil
	}
	return output
}

func (f *renameFinder) isShared(id manifest.ID) bool { return f.shared[id.String()] }

// trials returns what the user's value does in the old chart, and what another value would. The second is needed
// where the user's value is the new chart's default.
func (f *renameFinder) trials(key values.Key) []trial {
	if f.before == nil {
		return nil
	}
	other := otherValue(key.Value)
	changed := renderOrNil(f.old.with(key.Path, other), f.before)
	if changed == nil {
		return nil
	}
	trials := []trial{{other, difference(f.before, changed, f.isShared)}}
	if _, isText := key.Value.(string); !isText {
		own := trial{key.Value, difference(changed, f.before, f.isShared)}
		trials = slices.Insert(trials, 0, own)
	}
	return slices.DeleteFunc(trials, func(t trial) bool { return len(t.does) == 0 })
}

// otherValue keeps the type and the look of a value, so that the templates still take it.
func otherValue(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 7
	case int64:
		return value + 7
	case string:
		if at := strings.IndexAny(value, "0123456789"); at >= 0 {
			return value[:at] + "7" + value[at:]
		}
		return "x" + value
	}
	return nil // which takes a list or a map away
}

// decidesNow reports whether a key has an effect once the keys before it have moved to their new names.
func (f *renameFinder) decidesNow(key *droppedKey) bool {
	if f.after == nil {
		return false
	}
	changed := renderOrNil(f.now.with(key.Path, otherValue(key.Value)), f.after)
	return changed == nil || !changed.sameObjects(f.after)
}

// find returns the new name of a key, or nil.
func (f *renameFinder) find(ctx context.Context, key *droppedKey) values.Path {
	if f.after == nil || len(key.trials) == 0 {
		return nil
	}
	for names := range slices.Chunk(f.candidates(key.Key), 2) {
		fits := make([]bool, len(names))
		if workers.Each(ctx, names, func(i int, name values.Path) { fits[i] = f.fits(name, key.trials) }) != nil {
			return nil
		}
		if i := slices.Index(fits, true); i >= 0 {
			f.move(key.Key, names[i])
			return names[i]
		}
	}
	return nil
}

func (f *renameFinder) fits(name values.Path, trials []trial) bool {
	return slices.ContainsFunc(trials, func(t trial) bool {
		if current, ok := values.Lookup(f.c.To.Trace.Values, name); ok && values.Equal(current, t.value) {
			return false
		}
		changed := renderOrNil(f.now.with(name, t.value), f.after)
		return changed != nil && t.does.mostlyIn(difference(f.after, changed, f.isShared))
	})
}

func (f *renameFinder) move(key values.Key, name values.Path) {
	from, to := key.Path, name
	for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	f.moves = append(f.moves, move{from, to})
	if _, isSwitch := key.Value.(bool); isSwitch {
		moved := f.now.with(name, key.Value)
		if output := renderOrNil(moved, f.after); output != nil {
			f.now, f.after = moved, output
		}
	}
}

// candidate is a name worth trying.
type candidate struct {
	path  values.Path
	score float64
}

// candidates lists the likeliest names first: new defaults of the same shape, and the end of the old name in each
// map of the new chart.
func (f *renameFinder) candidates(key values.Key) []values.Path {
	scores := map[string]candidate{}
	offer := func(path values.Path, bonus float64) {
		isRead := f.index.Of(path) > references.Unread || f.c.To.Trace.IsSwitch(path)
		if score := bonus + likeness(key.Path, path); isRead && !path.Equal(key.Path) {
			scores[path.String()] = candidate{path, max(score, scores[path.String()].score)}
		}
	}
	offerBelow := func(parent values.Path, bonus float64) {
		for start := max(0, len(key.Path)-3); start < len(key.Path); start++ {
			path := parent.Child(key.Path[start:]...)
			if f.index.Of(path) == references.Named {
				offer(path, bonus+0.5)
			} else if start == len(key.Path)-1 || f.index.Of(path) == references.Passed {
				offer(path, bonus-0.1*float64(len(key.Path)-start))
			}
		}
	}
	for _, m := range f.moves {
		if len(m.from) > 0 && key.Path.HasPrefix(m.from) {
			offer(m.to.Child(key.Path[len(m.from):]...), 3)
		}
	}
	suspects := f.c.suspects(key)
	offerBelow(nil, 0)
	f.c.To.Trace.Root.Walk(func(path values.Path, node *values.Node) bool {
		bonus := suspects[path.String()]
		if _, had := values.Lookup(f.c.From.Trace.Values, path); !had {
			bonus += 0.5
		}
		if node.Kind == values.Map {
			offerBelow(path, bonus-0.25)
		} else if hasSameType(node.Value, key.Value) && (node.Kind == values.List) == isList(key.Value) {
			offer(path, bonus)
		}
		return f.c.To.Trace.Source(path).Equal(path)
	})
	return best(scores)
}

func best(scores map[string]candidate) []values.Path {
	all := slices.SortedFunc(maps.Values(scores), func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), slices.Compare(a.path, b.path))
	})
	return lists.Map(all[:min(len(all), maxCandidates)], func(one candidate) values.Path { return one.path })
}

func isList(value any) bool { return values.KindOf(value) == values.List }

// hasSameType parts switches from all else. A chart may well take a number as text, and a default may be null.
func hasSameType(known, given any) bool {
	_, isSwitch := known.(bool)
	_, isGivenSwitch := given.(bool)
	return known == nil || isSwitch == isGivenSwitch
}

// suspects scores the changed defaults that now decide a field in which the key's value used to stand.
func (c *comparison) suspects(key values.Key) map[string]float64 {
	scores := map[string]float64{}
	for _, o := range c.objects {
		for _, one := range o.effects {
			_, isSwitch := key.Value.(bool)
			if isSwitch && o.isWhole() || one.field.From != nil && shows(one.field.From, key.Value) {
				for _, e := range slices.Concat(one.restoredBy, one.movedBy) {
					scores[e.path.String()] = 1
				}
			}
		}
	}
	return scores
}

// likeness is the share of words that two keys have in common, and as much again for those of their last names.
func likeness(a, b values.Path) float64 {
	return sharedWords(a, b) + sharedWords(a[len(a)-1:], b[len(b)-1:])
}

func sharedWords(a, b values.Path) float64 {
	first, second := wordsOf(a), wordsOf(b)
	shared := lists.Count(first, func(one string) bool { return slices.Contains(second, one) })
	return float64(shared) / float64(max(1, len(first)+len(second)-shared))
}

// wordsOf cuts names at capitals and signs, and takes a plural for its singular.
func wordsOf(path values.Path) []string {
	var spaced strings.Builder
	for _, letter := range strings.Join(path, " ") {
		if unicode.IsUpper(letter) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(letter))
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := range words {
		words[i] = strings.TrimSuffix(words[i], "s")
	}
	return lists.Unique(words)
}
