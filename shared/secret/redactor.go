package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// A shorter number equals a port or a size by chance too often to be looked for.
const minDigits = 6

// Redactor masks what a Collector had learned when it was frozen, and whatever a key or a shape gives away.
// It is safe for concurrent use.
type Redactor struct {
	show  bool
	files *source.Set
	facts facts
	known dictionary
	looks *Looks

	// mu guards names, which only remembers earlier answers.
	mu    sync.Mutex
	names verdicts
}

func (r *Redactor) twin() *Redactor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Redactor{
		show: r.show, files: r.files, facts: r.facts, known: r.known, looks: r.looks, names: maps.Clone(r.names),
	}
}

// Shows reports whether the user has asked for the secrets.
func (r *Redactor) Shows() bool { return r.show }

// Value returns the value at path with its secrets masked, and whether there were any. It shares the other parts.
func (r *Redactor) Value(path values.Path, value any) (masked any, hidden bool) {
	if r.show {
		return value, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	masked, _ = r.names.rewrite(r.names.placeOf(path), value, r.name, func(at place, scalar any) any {
		scalar = r.scalar(at, scalar)
		hidden = hidden || Hidden(scalar)
		return scalar
	})
	return masked, hidden
}

func (r *Redactor) scalar(at place, scalar any) any {
	if _, done := scalar.(Masked); done {
		return scalar
	}
	text := scalarText(scalar)
	if r.names.hides(at, text) || r.learnedAt(at, text) {
		return Masked(Mask)
	}
	if _, isText := scalar.(string); !isText && len(text) < minDigits {
		return scalar
	}
	found := r.looks.of(r.names, at, text)
	spans := slices.Concat(r.withoutIDs(text, found.random), found.shapes, found.nested, r.known.find(text))
	if len(spans) == 0 {
		return scalar
	}
	return Masked(cover(text, spans))
}

// byLooks finds the parts of a line that have a known shape, or that look random and that no name calls an id.
func (r *Redactor) byLooks(line string) []span {
	shapes := r.names.shapes(line, inProse)
	parts, _ := randomValues("", line, shapes)
	return append(r.withoutIDs(line, parts), shapes...)
}

func (r *Redactor) withoutIDs(text string, parts []span) []span {
	return lists.Filter(parts, func(part span) bool { return !r.facts.ids[text[part.start:part.end]] })
}

// learnedAt reports whether the collector found this scalar secret at this key.
func (r *Redactor) learnedAt(at place, text string) bool {
	if len(r.facts.keys) > 0 && r.facts.keys[at.path.String()] {
		return true
	}
	if len(r.facts.used) > 0 && r.facts.used[fromGlobal(at.path)] && (at.evidence + likely).covers(text) {
		return true
	}
	if !r.facts.texts[text] {
		return false
	}
	isItem := !at.inList && r.facts.items[keyedValue{at.path.String(), text}]
	return isItem || r.facts.values[keyedValue{fromGlobal(at.path), text}]
}

// Tree is Value for a whole tree.
func (r *Redactor) Tree(tree map[string]any) map[string]any {
	masked, _ := r.Value(nil, tree)
	return masked.(map[string]any)
}

// Data masks the content of a file, or any other text that has no key.
func (r *Redactor) Data(text string) string {
	masked, _ := r.Value(nil, text)
	return fmt.Sprint(masked)
}

// Text masks a message: known secrets in any encoding, and the shapes that cannot be mistaken for prose.
func (r *Redactor) Text(text string) string {
	if r.show || text == "" {
		return text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known := withoutOwnWords(text, append(r.known.find(text), r.known.findParts(text)...))
	return cover(text, append(known, r.names.shapes(text, inProse)...))
}

// Known masks only the secrets that have been learned, for a name, or a line whose values have been judged already.
func (r *Redactor) Known(text string) string {
	return cover(text, withoutOwnWords(text, r.known.find(text)))
}

// Name masks the name of an object or a field if a secret was put into it. Any other is the same by chance.
func (r *Redactor) Name(name string) string {
	for text := range r.facts.filled {
		if strings.Contains(name, text) {
			return r.Known(name)
		}
	}
	return name
}

// KnownIn lists the parts of a text that hold a learned secret.
func (r *Redactor) KnownIn(text string) (parts []string) {
	return lists.Map(r.known.find(text), func(found span) string { return text[found.start:found.end] })
}

// Finds reports whether Known would mask this very secret in a text. If not, the text may hold it in another form.
func (r *Redactor) Finds(secret any, text string) bool {
	return r.Known(text) != text && newHaystack([]string{text}).holds(scalarText(secret))
}

// Comment masks a comment, in which an old password may stand with no sign before it.
func (r *Redactor) Comment(text string) string {
	if r.show {
		return text
	}
	text = r.Data(text)
	if !(verdicts{}).mentionsCredential(text) {
		return text
	}
	var spans []span
	for _, word := range splitArguments(text) {
		if typed := text[word.start:word.end]; looksRandom(typed) && !strings.ContainsAny(typed, "/<") {
			spans = append(spans, word)
		}
	}
	return cover(text, spans)
}

// name masks the name of a key. Scripts look keys up, so only those that were split off a secret are hidden.
func (r *Redactor) name(name string) string {
	if r.facts.names[name] {
		return Mask
	}
	return name
}

func (r *Redactor) path(path values.Path) values.Path {
	path = slices.Clone(path)
	for i, name := range path {
		path[i] = r.name(name)
	}
	return path
}

func (r *Redactor) key(key string) string {
	if len(r.facts.names) > 0 {
		if path := r.path(values.ParsePath(key)); slices.Contains(path, Mask) {
			return path.String()
		}
	}
	return key
}
