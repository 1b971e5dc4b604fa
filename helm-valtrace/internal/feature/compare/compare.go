// Package compare lays the values of several environments side by side.
package compare

import (
	"maps"
	"slices"

	"kustz-valtrace/helm-valtrace/internal/analysis/provenance"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/valuediff"
	"kustz-valtrace/shared/values"
)

// Environment is a name, and the values under its files.
type Environment struct {
	Name string
	// Files are its own layers, weakest first, without those that all environments are given.
	Files  []string
	Target target.Target
	// Trace is set when the question is asked.
	Trace *provenance.Trace
}

// Key is one key in all environments.
type Key struct {
	Key    string           `json:"key" secret:"key"`
	Path   values.Path      `json:"path"`
	Values map[string]Value `json:"values"`
	// Switched says that the key differs only because its subchart is off somewhere.
	Switched bool `json:"switched,omitempty"`
	// Parts is filled when the key is redacted, for a list or a long text. Their sides are in the environments' order.
	Parts []valuediff.Part `json:"-"`

	versions []valuediff.Version
}

// Prepare looks inside the values.
func (k *Key) Prepare(r *secret.Redactor) {
	k.Parts = valuediff.Parts(r, k.Path, k.versions...)
}

// Value is a key in one environment.
type Value struct {
	Value   any         `json:"value"`
	Present bool        `json:"present"`
	Origin  diag.Origin `json:"origin"`
	// Inherited says that another environment sets the key, and this one takes what lies beneath its own files.
	Inherited bool `json:"inherited"`
	// From names the environment whose file that is, if it is another's.
	From string `json:"from,omitempty" secret:"none"`
}

// Keys returns the keys that differ, and those that are the same because one environment inherits another's file.
func Keys(environments []Environment) (differing, leaked []Key) {
	paths := map[string]values.Path{}
	for _, environment := range environments {
		values.Walk(environment.Trace.Values, func(path values.Path, _ any) { paths[path.String()] = path })
	}
	differing, leaked = []Key{}, []Key{}
	for _, path := range slices.SortedFunc(maps.Values(paths), slices.Compare) {
		key, same := across(environments, path)
		switch {
		case key.Values == nil:
		case !same:
			differing = append(differing, key)
		case slices.ContainsFunc(environments, func(e Environment) bool { return key.Values[e.Name].From != "" }):
			leaked = append(leaked, key)
		}
	}
	return differing, leaked
}

// across looks a key up in each environment. The key is zero if it is a map in all of them.
func across(environments []Environment, path values.Path) (key Key, same bool) {
	found := make([]Value, len(environments))
	allMaps, setSomewhere, off := true, false, false
	for i, environment := range environments {
		found[i].Origin.Kind = diag.Default
		found[i].Value, found[i].Present = values.Lookup(environment.Trace.Values, path)
		if node := environment.Trace.Find(path); node != nil {
			found[i].Origin = node.Origin
		}
		allMaps = allMaps && values.KindOf(found[i].Value) == values.Map
		setSomewhere = setSomewhere || owns(environments, i, found[i].Origin.Source)
		owner := environment.Trace.Owner(path)
		off = off || !found[i].Present && owner != nil && !owner.Enabled
	}
	if allMaps {
		return Key{}, true // where it is not empty, its keys are listed
	}
	key = Key{Key: path.String(), Path: path, Values: map[string]Value{}, Switched: off && !setSomewhere}
	same = true
	for i, value := range found {
		same = same && value.Present == found[0].Present && values.Equal(value.Value, found[0].Value)
		value.Inherited = setSomewhere && value.Present && !owns(environments, i, value.Origin.Source)
		from := slices.IndexFunc(environments, func(e Environment) bool { return e.endsIn(value.Origin.Source) })
		if value.Inherited && from >= 0 {
			value.From = environments[from].Name
		}
		key.Values[environments[i].Name] = value
		node := environments[i].Trace.Find(path)
		key.versions = append(key.versions, valuediff.Version{Value: value.Value, Present: value.Present, Node: node})
	}
	return key, same
}

func (e Environment) endsIn(file string) bool {
	return len(e.Files) > 0 && e.Files[len(e.Files)-1] == file
}

// owns reports whether a file is an environment's own: its last one, or one that no other has.
func owns(environments []Environment, i int, file string) bool {
	uses := func(environment Environment) bool { return slices.Contains(environment.Files, file) }
	return environments[i].endsIn(file) || uses(environments[i]) && lists.Count(environments, uses) == 1
}
