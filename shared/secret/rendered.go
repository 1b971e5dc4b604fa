package secret

import (
	"encoding/base64"
	"maps"
	"strings"

	"kustz-valtrace/shared/values"
)

var secretKind = lazily(`kind"?: *["']?Secret\b`)

// rendering is what a chart's templates print, taken apart.
type rendering struct {
	entries []entry
	// inside is the text of the entries, and open that of all else.
	inside, open haystack
}

// entry is one key of a Secret.
type entry struct{ secret, name, text string }

func takeApart(manifests []string) (r rendering) {
	var inside, open []string
	for _, text := range manifests {
		for document := range strings.SplitSeq(text, "\n---") {
			object := secretIn(document)
			if object == nil {
				open = append(open, document)
				continue
			}
			for _, one := range entriesOf(object) {
				r.entries, inside = append(r.entries, one), append(inside, one.text)
			}
		}
	}
	r.inside, r.open = newHaystack(inside), haystack{plain: strings.Join(open, "\n")}
	return r
}

func entriesOf(object *values.Node) (entries []entry) {
	for _, section := range []string{"data", "stringData"} {
		if object.Find(section) == nil {
			continue
		}
		for name, field := range object.Find(section).Fields {
			text := field.Text
			if plain, err := base64.StdEncoding.DecodeString(text); section == "data" && err == nil {
				text = string(plain)
			}
			entries = append(entries, entry{object.TextAt("metadata", "name"), name, text})
		}
	}
	return entries
}

// MayLearn reports whether the Secrets among some manifests hold a value of the user's that is not masked yet.
// If none does, the other templates need not be rendered.
func (c *Collector) MayLearn(manifests []string, user map[string]any) (may bool) {
	r := takeApart(manifests)
	c.visitUsed(r, user, func(place, string) { may = true })
	return may
}

// LearnManifests records what a chart's templates have put into Secrets. Charts keep public words there too, such as
// "admin" or the release's name, so publish those first. A value of the user's that turns up inside a Secret's entry,
// and in no other manifest, is secret by that use, and so are the other values of its key.
func (c *Collector) LearnManifests(manifests []string, user map[string]any) {
	if c.Show {
		return
	}
	r := takeApart(manifests)
	var used []keyedValue
	shown := map[string]bool{}
	c.visitUsed(r, user, func(at place, text string) {
		if r.open.holds(text) {
			shown[fromGlobal(at.path)] = true
		} else {
			used = append(used, keyedValue{fromGlobal(at.path), text})
		}
	})
	c.hideAt(used)
	c.change(func() {
		for _, one := range used {
			if !shown[one.key] { // in a list, one key stands for many values
				c.facts.used[one.key] = true
			}
		}
	})
	for _, one := range r.entries {
		c.learnEntry(one, r.open)
	}
}

// visitUsed calls found for each value that stands in a Secret, and that this use alone would mask. Of a chart's own
// defaults it takes those that look like a password, as in a chart that only wraps another.
func (c *Collector) visitUsed(r rendering, user map[string]any, found func(place, string)) {
	if len(r.entries) == 0 {
		return
	}
	names := verdicts{}
	c.change(func() { maps.Copy(names, c.names) })
	visit := func(tree map[string]any, isSecret func(place, string) bool) {
		names.visit(place{}, tree, func(at place, scalar any) {
			text := scalarText(scalar)
			if len(text) >= minLength && isSecret(at, text) && !names.hides(at, text) && r.inside.holds(text) {
				found(at, text)
			}
		})
	}
	// What is given as a name is one wherever it is referred to, as a receiver is by a route.
	isName := map[string]bool{}
	names.visit(place{}, user, func(at place, scalar any) {
		if text := scalarText(scalar); at.evidence == nameOnly && isPlainWord(text) {
			isName[text] = true
		}
	})
	visit(user, func(at place, text string) bool {
		return (at.evidence + likely).covers(text) && !isName[text] && !c.IsPublic(text)
	})
	var defaults []*publicTree
	c.change(func() { defaults = c.public.trees })
	for _, one := range defaults {
		visit(one.tree, func(at place, text string) bool { return (at.evidence + possible).covers(text) })
	}
}

func (c *Collector) learnEntry(one entry, open haystack) {
	byName := judge(one.name)
	switch text := one.text; {
	case byName.evidence >= likely && !byName.isAddress:
		if byName.covers(text) {
			c.Add(text)
		}
	case strings.Contains(strings.TrimSpace(text), "\n"):
		c.Learn(nil, text) // a config file, most of whose lines are no secret
	case isLabel(text) || c.IsPublic(text) || strings.Contains(one.secret, text):
	case open.holds(text):
		c.Learn(values.Path{one.name}, text)
		if (byName.evidence + possible).covers(text) {
			c.Add(text)
		}
	case (byName.evidence + likely).covers(text):
		c.Add(text)
	}
}

// secretIn returns the Secret that a document holds, or nil. Most documents need no parsing to tell.
func secretIn(document string) *values.Node {
	if !strings.Contains(document, "Secret") || !secretKind().MatchString(document) {
		return nil
	}
	objects, _ := values.ParseRendered(document) // a broken one is never printed
	if len(objects) == 0 || objects[0].TextAt("kind") != "Secret" {
		return nil
	}
	return objects[0]
}

// isLabel spots what is left of an entry such as "user:{{ .Values.password }}" when the value is empty.
func isLabel(text string) bool {
	word := strings.Trim(text, ":=@/ ")
	return word != text && isPlainWord(word)
}
