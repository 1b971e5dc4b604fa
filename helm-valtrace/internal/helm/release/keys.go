package release

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Status says how a key of a release stands to its default.
type Status string

// The statuses.
const (
	Overridden Status = "overridden"
	Redundant  Status = "redundant"
	Added      Status = "added"
	Deleted    Status = "deleted"
	Default    Status = "default"
)

// Statuses lists them in the order of a summary.
func Statuses() []Status { return []Status{Overridden, Redundant, Added, Deleted, Default} }

// Key is one key of helm get values or of its --all.
type Key struct {
	Key    string      `json:"key" secret:"key"`
	Path   values.Path `json:"path"`
	Status Status      `json:"status"`
	// Value is that of --all.
	Value   any `json:"value"`
	Default any `json:"default"`
	// HasDefault tells a default of null from none.
	HasDefault bool `json:"-"`
	// Rendered is set where the templates were given something else than Value.
	Rendered *any `json:"rendered,omitempty"`
	// ReusedFrom is the revision whose override the release stores as this key's default.
	ReusedFrom int `json:"reusedFrom,omitempty"`
	// Origin is set when the chart and the values files are at hand.
	Origin *diag.Origin `json:"origin,omitempty"`
}

// Keys lays the user's values beside the computed ones. rendered may be All.
func (r *Release) Keys(defaults Defaults, rendered map[string]any) []Key {
	keys := []Key{}
	seen := map[string]bool{}
	add := func(path values.Path, _ any) {
		key := Key{Key: path.String(), Path: path}
		if seen[key.Key] {
			return
		}
		seen[key.Key] = true
		var kept bool
		key.Default, key.HasDefault = values.Lookup(defaults.Values, path)
		key.Value, kept = values.Lookup(r.All, path)
		key.ReusedFrom = defaults.Reused[key.Key]
		user, isSet := values.Lookup(r.User, path)
		given, _ := values.Lookup(rendered, path)
		switch {
		case isBranch(user) || !isSet && (isBranch(given) || isBranch(key.Default) && key.ReusedFrom == 0):
			return // an empty map here, whose keys are listed themselves
		case !isSet && key.ReusedFrom == 0:
			key.Status = Default
		case isSet && !kept:
			key.Status = Deleted
		case !key.HasDefault:
			key.Status = Added
		case values.Equal(key.Default, key.Value) || values.KindOf(user) == values.Map && isBranch(key.Default):
			key.Status = Redundant
		default:
			key.Status = Overridden
		}
		if !values.Equal(given, key.Value) && (kept || values.KindOf(given) != values.Map) {
			key.Rendered = &given
		} else if !kept && !isSet {
			return
		}
		keys = append(keys, key)
	}
	values.Walk(r.User, add)
	values.Walk(r.All, add)
	values.Walk(rendered, add)
	slices.SortFunc(keys, func(a, b Key) int { return slices.Compare(a.Path, b.Path) })
	return keys
}

func isBranch(value any) bool {
	branch, _ := value.(map[string]any)
	return len(branch) > 0
}

// CountStatuses has an entry for every status.
func CountStatuses(keys []Key) map[Status]int {
	counts := map[Status]int{}
	for _, status := range Statuses() {
		counts[status] = 0
	}
	for _, key := range keys {
		counts[key.Status]++
	}
	return counts
}
