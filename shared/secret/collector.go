package secret

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Collector learns the secrets of one target, so that a password found in one place is masked in every other.
// The zero Collector is ready, and safe for concurrent use.
type Collector struct {
	// Show lets everything through, for --show-secrets.
	Show bool
	// Files are the target's, from which findings quote lines. It may be nil.
	Files *source.Set
	// Looks may be nil.
	Looks *Looks

	// inputs holds the nodes that have been learned, which the two sides of a change often share.
	inputs sync.Map
	mu     sync.Mutex
	facts  facts
	public publicText
	names  verdicts
	// frozen is the Redactor for the facts as they are, or nil. last is the one before, whose dictionary may still do.
	frozen, last *Redactor
}

// change runs an edit of the facts under the lock.
func (c *Collector) change(edit func()) {
	if c.Show {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		c.names = verdicts{}
		c.facts.include(facts{})
	}
	c.frozen = nil
	edit()
}

// Add records text that is secret wherever it turns up.
func (c *Collector) Add(texts ...string) {
	c.change(func() {
		for _, text := range texts {
			c.facts.texts[text] = true
		}
	})
}

// AddFilled is Add for the secrets that a tool has put into objects, as Flux does with variables.
func (c *Collector) AddFilled(texts ...string) {
	c.change(func() {
		for _, text := range texts {
			c.facts.texts[text], c.facts.filled[text] = true, true
		}
	})
}

// Learn records the secrets in the value at path: those that a key, a neighbour or a shape gives away.
func (c *Collector) Learn(path values.Path, value any) {
	c.change(func() { c.names.visit(c.names.placeOf(path), value, c.learnScalar) })
}

func (c *Collector) learnScalar(at place, scalar any) {
	text := scalarText(scalar)
	if !c.names.hides(at, text) {
		if _, isText := scalar.(string); isText {
			c.learnParts(at, text)
		}
		return
	}
	if c.isSecretElsewhere(at, text) {
		c.learnWhole(scalar)
	}
	switch {
	case at.inList:
		c.facts.items[keyedValue{at.path.String(), text}] = true
	case !c.names.hides(c.names.placeOf(at.path), text):
		c.facts.keys[at.path.String()] = true
	}
}

// isSecretElsewhere is false for the ports, hosts and users that stand among secrets. They are masked in that place,
// which tells nothing about the same text in another.
func (c *Collector) isSecretElsewhere(at place, text string) bool {
	if plain, err := base64.StdEncoding.DecodeString(text); at.evidence >= total && err == nil && utf8.Valid(plain) {
		text = string(plain)
	}
	if isPlainWord(text) && namesAnAccount(at.label) {
		return false
	}
	return at.evidence < total || (c.names.of(at.label).evidence + likely).covers(text)
}

// learnParts records the secrets inside a text.
func (c *Collector) learnParts(at place, text string) {
	found := c.Looks.of(c.names, at, text)
	for _, part := range found.shapes {
		c.learnDecoded(text[part.start:part.end])
	}
	for _, part := range found.random {
		c.facts.random[text[part.start:part.end]] = true
	}
	for _, part := range found.ids {
		c.facts.ids[text[part.start:part.end]] = true
	}
}

// learnWhole records a secret scalar, and the secrets that it is made of.
func (c *Collector) learnWhole(scalar any) {
	text, isText := scalar.(string)
	if !isText {
		c.facts.texts[scalarText(scalar)] = true
		c.facts.texts[fmt.Sprint(scalar)] = true // as a template prints it
		return
	}
	c.learnDecoded(text)
	for _, found := range c.names.shapes(text, inData) {
		c.learnDecoded(text[found.start:found.end])
	}
}

// learnDecoded records a secret and, if it is base64, its content, which is often user:password.
func (c *Collector) learnDecoded(text string) {
	c.facts.texts[text] = true
	plain, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(plain) {
		return
	}
	c.facts.texts[string(plain)] = true
	if _, password, ok := strings.Cut(string(plain), ":"); ok && !strings.ContainsAny(password, " \n/") {
		c.facts.texts[password] = true
	}
}

// LearnNode records the secrets of a whole input: its values, those that lost within it,
// and numbers as they were typed, because 0123 is read as 83.
func (c *Collector) LearnNode(root *values.Node) {
	if _, isKnown := c.inputs.LoadOrStore(root, true); isKnown || c.Show {
		return
	}
	c.LearnFrom(root.Origin, nil, root.Tree())
	root.Walk(func(path values.Path, field *values.Node) bool {
		for _, loser := range field.Replaced {
			c.LearnFrom(root.Origin, path, loser.Plain())
		}
		switch field.Value.(type) {
		case float64, int64:
			if len(field.Text) >= minLength {
				c.LearnFrom(root.Origin, path, field.Text)
			}
		}
		return true
	})
}

// LearnFrom is Learn for a value that the user gave at an origin. That git ignores its file speaks for a secret.
func (c *Collector) LearnFrom(origin diag.Origin, path values.Path, value any) {
	c.change(func() {
		c.names.visit(c.names.placeOf(path), value, func(at place, scalar any) {
			c.learnScalar(at, scalar)
			c.facts.given[givenValue{keyedValue{fromGlobal(at.path), scalarText(scalar)}, at.evidence}] = true
		})
	})
	if c.Show || c.Files == nil {
		return
	}
	// Git is asked last, because that starts a process.
	suspects := suspectsIn(path, value)
	if file := c.Files.Lookup(origin.Source); len(suspects) > 0 && file != nil && file.IsIgnored() {
		c.hideAt(suspects)
	}
}

// Suspect records the values that look like a password, in a tree whose use cannot be seen.
func (c *Collector) Suspect(tree map[string]any) { c.hideAt(suspectsIn(nil, tree)) }

// suspectsIn lists the values that a little more evidence would mask.
func suspectsIn(path values.Path, value any) (suspects []keyedValue) {
	names := verdicts{}
	names.visit(names.placeOf(path), value, func(at place, scalar any) {
		if text := scalarText(scalar); at.evidence < likely && (at.evidence + possible).covers(text) {
			suspects = append(suspects, keyedValue{fromGlobal(at.path), text})
		}
	})
	return suspects
}

func (c *Collector) hideAt(secrets []keyedValue) {
	c.change(func() {
		for _, one := range secrets {
			c.facts.values[one] = true
			c.learnWhole(one.value)
		}
	})
}

// In returns the values in a tree of variables that their names give away, for a provider to pass on.
func In(variables map[string]any) []string { return Variables{}.In(variables) }

// Variables judges each name once, for many trees. It is for one goroutine.
type Variables verdicts

// In is the function of that name.
func (v Variables) In(variables map[string]any) (secrets []string) {
	names := verdicts(v)
	names.visit(place{}, variables, func(at place, scalar any) {
		if text := scalarText(scalar); names.hides(at, text) {
			secrets = append(secrets, text)
		}
	})
	return lists.Unique(secrets)
}

// LearnObject records the secrets of a Kubernetes object, and not the keys that hold them, which other objects share.
func (c *Collector) LearnObject(object map[string]any) { c.Learn(nil, []any{object}) }

// Hide records that all of the value at path is secret, whatever its keys, as what was decrypted is.
func (c *Collector) Hide(path values.Path, value any) {
	c.change(func() {
		c.names.visit(place{path: path}, value, func(at place, scalar any) {
			c.facts.values[keyedValue{fromGlobal(at.path), scalarText(scalar)}] = true
			c.learnWhole(scalar)
		})
	})
}

// fromGlobal spells a key so that a global has one spelling in every subchart that it is handed down to.
func fromGlobal(path values.Path) string { return path[max(0, slices.Index(path, "global")):].String() }

// HideNames records keys that are themselves part of a secret, such as the half of a password after a comma.
func (c *Collector) HideNames(names ...string) {
	c.change(func() {
		for _, name := range names {
			c.facts.names[name], c.facts.texts[name] = true, true
		}
	})
}

// Include takes over all that another collector has learned, such as that of a chart which many targets share.
func (c *Collector) Include(other *Collector) {
	other.mu.Lock()
	defer other.mu.Unlock()
	c.change(func() {
		c.facts.include(other.facts)
		maps.Copy(c.names, other.names)
		c.public.names = append(c.public.names, other.public.names...)
		c.public.trees = append(c.public.trees, other.public.trees...)
		c.public.files = append(c.public.files, other.public.files...)
	})
}

// Freeze returns a Redactor for all that has been learned. What the collector learns later does not reach it.
func (c *Collector) Freeze() *Redactor {
	files := cmp.Or(c.Files, &source.Set{})
	if c.Show {
		return &Redactor{show: true, files: files}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.frozen == nil {
		c.frozen = &Redactor{files: files, facts: c.facts.concluded(), names: verdicts{}, looks: c.Looks}
		maps.Copy(c.frozen.names, c.names)
		if c.last != nil && c.last.known.public == c.public.size() && maps.Equal(c.last.facts.texts, c.frozen.facts.texts) {
			c.frozen.known = c.last.known
		} else {
			c.frozen.known = newDictionary(c.frozen.facts.texts, &c.public, c.frozen.names)
		}
		c.last = c.frozen
	}
	return c.frozen
}
