package valuediff

import (
	"fmt"
	"slices"
	"strconv"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// item is one entry of a list.
type item struct {
	Version
	index int
	// nameField is the field that tells the item from the others in its list, or "".
	nameField string
}

// slot is one item across the versions.
type slot struct {
	// latest is the item in the last version that has it.
	latest   item
	versions []Version
}

// itemParts lines the items up, so that one new item is one part and not a shift of all that follow it.
func itemParts(key string, versions []Version) []Part {
	var slots []slot
	reordered := false
	for i, version := range versions {
		items := version.items()
		known := lists.Map(slots, func(s slot) item { return s.latest })
		matches := manifest.Match(known, items, areEqual, haveSameName, takeSamePlace)
		placed := make([]bool, len(items))
		for j, match := range matches {
			if match != manifest.NoMatch {
				slots[j].latest, slots[j].versions[i], placed[match] = items[match], items[match].Version, true
			}
		}
		reordered = reordered || changesOrder(known, matches)
		for j, one := range items {
			if !placed[j] {
				slots = append(slots, slot{latest: one, versions: make([]Version, len(versions))})
				slots[len(slots)-1].versions[i] = one.Version
			}
		}
	}
	parts := lists.FlatMap(slots, func(s slot) []Part { return partsOf(key+"["+s.latest.label()+"]", s.versions) })
	if reordered || len(parts) == 0 {
		parts = append(parts, orderPart(key, versions))
	}
	return parts
}

func (v Version) items() []item {
	plain, _ := v.Value.([]any)
	masked, _ := v.masked.([]any)
	nodes := v.Node.ItemsAt()
	items := make([]item, len(plain))
	for i := range plain {
		items[i] = item{Version: Version{Value: plain[i], Present: true, masked: masked[i]}, index: i}
		if len(nodes) == len(plain) {
			items[i].Node = nodes[i]
		}
	}
	for _, field := range []string{"name", "mountPath", "host", "key"} {
		if namesEach(field, items) {
			for i := range items {
				items[i].nameField = field
			}
			break
		}
	}
	return items
}

// namesEach reads the masked items, so a name that is secret names nothing.
func namesEach(field string, items []item) bool {
	seen := map[string]bool{}
	for _, one := range items {
		name, _ := one.field(field).masked.(string)
		if name == "" || seen[name] {
			return false
		}
		seen[name] = true
	}
	return true
}

func (i item) name() any { return i.field(i.nameField).masked }

func (i item) label() string {
	if i.nameField == "" {
		return strconv.Itoa(i.index)
	}
	return fmt.Sprint(i.nameField, "=", i.name())
}

func areEqual(a, b item) bool { return values.Equal(a.Value, b.Value) }

func haveSameName(a, b item) bool {
	return a.nameField != "" && a.nameField == b.nameField && a.name() == b.name()
}

// takeSamePlace pairs what is left over, unless their names tell the two apart.
func takeSamePlace(a, b item) bool { return a.nameField == "" || b.nameField == "" }

// changesOrder reports whether the items that a list keeps stand in another order than before.
func changesOrder(known []item, matches []int) bool {
	type move struct{ from, to int }
	var moves []move
	for j, match := range matches {
		if match != manifest.NoMatch {
			moves = append(moves, move{known[j].index, match})
		}
	}
	slices.SortFunc(moves, func(a, b move) int { return a.to - b.to })
	return !slices.IsSortedFunc(moves, func(a, b move) int { return a.from - b.from })
}

// orderPart lists the items by name, or else whole.
func orderPart(key string, versions []Version) Part {
	part := leaf(key+" (order)", versions)
	for i, version := range versions {
		if items := version.items(); len(items) > 0 && items[0].nameField != "" {
			part.Sides[i].Value = lists.Map(items, item.name)
		}
	}
	return part
}
