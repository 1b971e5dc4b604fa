package secret

import "maps"

// facts is what has been learned.
type facts struct {
	// texts are secret wherever they turn up.
	texts map[string]bool
	// random texts are too, unless a name somewhere says that they are ids.
	random, ids map[string]bool
	// keys are secret because of their neighbours, as in a Secret's data.
	keys map[string]bool
	// used are the keys whose values go only into a Secret.
	used map[string]bool
	// given are the values of the user's layers, to be judged again when their use is known.
	given map[givenValue]bool
	// items are values that are secret at a key inside a list, where one key stands for many values.
	items map[keyedValue]bool
	// values are secret at their key because of where they came from, however short they are.
	values map[keyedValue]bool
	// names are keys that are themselves part of a secret.
	names map[string]bool
	// filled are the texts that a tool has put into objects, and so perhaps into their names.
	filled map[string]bool
}

type keyedValue struct{ key, value string }

type givenValue struct {
	keyedValue
	evidence
}

// include copies all of other, and makes the maps of the zero facts.
func (f *facts) include(other facts) {
	union(&f.texts, other.texts)
	union(&f.random, other.random)
	union(&f.ids, other.ids)
	union(&f.keys, other.keys)
	union(&f.used, other.used)
	union(&f.given, other.given)
	union(&f.items, other.items)
	union(&f.values, other.values)
	union(&f.names, other.names)
	union(&f.filled, other.filled)
}

func union[Key comparable](set *map[Key]bool, other map[Key]bool) {
	if *set == nil {
		*set = map[Key]bool{}
	}
	maps.Copy(*set, other)
}

// concluded returns a copy with what follows from the facts, in whichever order they were learned.
func (f facts) concluded() (all facts) {
	all.include(f)
	for text := range f.random {
		if !f.ids[text] {
			all.texts[text] = true
		}
	}
	for one := range f.given {
		if f.used[one.key] && (one.evidence + likely).covers(one.value) {
			all.texts[one.value], all.values[one.keyedValue] = true, true
		}
	}
	return all
}
