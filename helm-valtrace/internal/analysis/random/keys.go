package random

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
)

// mostProbes bounds the renders that are spent on finding the keys.
const mostProbes = 12

// findKeys gives each empty key a marker, and looks for the markers in the fields. The keys that are named like a field
// go first, then those that sound like a password, and a chart's own before a global one.
func (s Search) findKeys(fields []Field) {
	var namesakes, likely, global, others []values.Path
	for _, key := range s.emptyKeys(fields) {
		switch {
		case !soundsMadeUp(key):
			others = append(others, key)
		case slices.Contains(key, "global"):
			global = append(global, key)
		case slices.ContainsFunc(fields, func(f Field) bool { return f.isNamedLike(key) }):
			namesakes = append(namesakes, key)
		default:
			likely = append(likely, key)
		}
	}
	probes := 0
	search := workers.Bisection[values.Path]{Settles: func(keys []values.Path, _ int) bool {
		if probes++; probes > mostProbes || !slices.ContainsFunc(fields, Field.lacksKey) {
			return true
		}
		// An empty key may also be a switch that takes a field away, and so hides the key beside it.
		return s.tryKeys(fields, keys) || !soundsMadeUp(keys[0])
	}}
	for _, group := range [][]values.Path{namesakes, likely, global, others} {
		search.Run(context.Background(), group) // mostProbes bounds it
	}
}

func (f Field) lacksKey() bool { return f.Key == nil && !f.isChecksum() }

// isNamedLike takes admin-password for adminPassword.
func (f Field) isNamedLike(key values.Path) bool {
	return diag.PlainSpelling(f.path[len(f.path)-1].Name) == diag.PlainSpelling(key[len(key)-1])
}

func marker(i int) string { return "zq" + strconv.Itoa(i) + "qz" }

// tryKeys reports false if the markers have stopped the render, or have taken away a field that has no key yet.
func (s Search) tryKeys(fields []Field, keys []values.Path) bool {
	user := s.Prober.User()
	for i, key := range keys {
		user = values.Put(user, key, marker(i))
	}
	var files []string
	for _, field := range fields {
		if field.lacksKey() {
			files = append(files, field.file)
		}
	}
	probe, err := s.Prober.Only(files, user, engine.FirstSeed)
	if err != nil {
		return false
	}
	areAllThere := true
	for i, field := range fields {
		if !field.lacksKey() {
			continue
		}
		objects := manifest.ObjectsIn(probe.Files[field.file])
		if field.document >= len(objects) || field.path.In(objects[field.document]) == nil {
			areAllThere = false
			continue
		}
		fields[i].Key = markedKey(fmt.Sprint(field.path.In(objects[field.document])), keys)
		if node := s.Trace.Find(fields[i].Key); node != nil && fields[i].Key != nil {
			fields[i].Origin = node.Origin
		}
	}
	return areAllThere
}

// markedKey returns the first key whose marker is in a text, or nil.
func markedKey(text string, keys []values.Path) values.Path {
	decoded, _ := base64.StdEncoding.DecodeString(text) // most fields are not base64
	for i, key := range keys {
		if strings.Contains(text+string(decoded), marker(i)) {
			return key
		}
	}
	return nil
}

// emptyKeys lists the empty and the missing keys that belong to the charts whose templates hold the fields.
func (s Search) emptyKeys(fields []Field) []values.Path {
	keys := slices.Clone(s.Keys)
	if keys == nil {
		keys = s.allKeys()
	}
	return slices.DeleteFunc(keys, func(key values.Path) bool {
		value, _ := values.Lookup(s.Trace.Values, key)
		owner := s.Trace.Owner(key)
		isOwner := func(f Field) bool { return s.Trace.Template(f.file).Subchart == owner }
		return !isEmpty(value) || namesAnother(key) || !slices.ContainsFunc(fields, isOwner)
	})
}

func isEmpty(value any) bool { return value == nil || value == "" }

// allKeys leaves out those that have a value.
func (s Search) allKeys() []values.Path {
	var keys []values.Path
	values.Walk(s.Trace.Values, func(key values.Path, value any) {
		if isEmpty(value) && (s.Reads == nil || s.Reads.Of(key) != references.Unread) {
			keys = append(keys, key)
		}
	})
	if s.Reads == nil {
		return keys
	}
	addMissing := func(parent values.Path, node *values.Node) bool {
		if node.Kind != values.Map {
			return true
		}
		for _, name := range s.Reads.Names(parent) {
			if node.Fields[name] != nil {
				continue
			}
			if key := parent.Child(name); soundsMadeUp(key) && len(s.Reads.Names(key)) == 0 {
				keys = append(keys, key)
			}
		}
		return true
	}
	addMissing(nil, s.Trace.Root)
	s.Trace.Root.Walk(addMissing)
	return keys
}

func soundsMadeUp(key values.Path) bool {
	return endsWithAny(key[len(key)-1], "password", "pass", "secret", "token", "key", "cookie", "salt", "seed")
}

// namesAnother reports whether a key holds the name of a Secret, or of a key in one, and no value of its own.
func namesAnother(key values.Path) bool {
	return strings.Contains(strings.ToLower(key.String()), "existing") || slices.Contains(key, "secretKeys") ||
		endsWithAny(key[len(key)-1], "name", "override", "passwordkey", "ref")
}

func endsWithAny(name string, endings ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
