// Package secret decides what is secret, and masks it in values, messages and source lines.
package secret

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"kustz-valtrace/shared/values"
)

// Mask stands in for a secret.
const Mask = "<masked>"

// Masked is a value in a tree that has been hidden, whole or in part.
type Masked string

// Masker learns the secrets of a run and then hides them. Teach it all inputs before masking any:
// a password found in one place is masked in every other. The zero Masker is ready, and safe for concurrent use.
type Masker struct {
	// Off lets everything through, for --show-secrets.
	Off bool

	mu    sync.Mutex
	known dictionary
	// keys holds the keys that are secret because of their neighbours, as in a Secret's data.
	keys map[string]bool
	// items does the same inside lists, where a key stands for many values.
	items map[item]bool
	names verdicts
}

type item struct{ key, value string }

// rewrite is called with the lock held.
func (m *Masker) rewrite(path values.Path, value any, change func(place, any) any) any {
	if m.names == nil {
		m.names, m.keys, m.items = verdicts{}, map[string]bool{}, map[item]bool{}
	}
	return m.names.rewrite(m.names.placeOf(path), value, change)
}

// Add records text that is secret wherever it turns up.
func (m *Masker) Add(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.known.add(text)
}

// Learn records the secrets in the value at path.
func (m *Masker) Learn(path values.Path, value any) {
	if m.Off {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rewrite(path, value, func(at place, scalar any) any {
		text, isText := scalar.(string)
		switch {
		case at.sensitive && isText:
			m.known.add(text)
			if plain, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(plain) {
				m.known.add(string(plain))
			}
		case at.sensitive:
			m.known.add(numberText(scalar))
			m.known.add(fmt.Sprint(scalar)) // as a template prints it
		case isText:
			for _, found := range embedded(text, true) {
				m.known.add(text[found.start:found.end])
			}
		}
		if at.sensitive && !at.inList {
			m.keys[at.path.String()] = true
		} else if at.sensitive {
			m.items[item{at.path.String(), numberText(scalar)}] = true
		}
		return scalar
	})
}

// LearnNode records the secrets of a whole input: its values, those that lost within it,
// and numbers as they were typed, because 0123 is read as 83.
func (m *Masker) LearnNode(root *values.Node) {
	m.Learn(nil, root.Tree())
	root.Walk(func(path values.Path, field *values.Node) bool {
		for _, loser := range field.Replaced {
			m.Learn(path, loser.Plain())
		}
		switch field.Value.(type) {
		case float64, int64:
			if len(field.Text) >= minLength {
				m.Learn(path, field.Text)
			}
		}
		return true
	})
}

// Value returns a copy of the value at path with its secrets masked, and whether there were any.
func (m *Masker) Value(path values.Path, value any) (any, bool) {
	if m.Off {
		return value, false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	hidden := false
	masked := m.rewrite(path, value, func(at place, scalar any) any {
		text, isText := scalar.(string)
		if at.sensitive || m.learnedAt(at, scalar) {
			hidden = true
			return Masked(Mask)
		}
		if !isText {
			// A short number equals a port or a size by chance too often.
			if text = numberText(scalar); len(text) < 6 {
				return scalar
			}
		}
		if spans := slices.Concat(embedded(text, true), nestedValues(text), m.known.find(text)); len(spans) > 0 {
			hidden = true
			return Masked(cover(text, spans))
		}
		return scalar
	})
	return masked, hidden
}

// learnedAt reports whether Learn found this scalar secret by its neighbours. It is called with the lock held.
func (m *Masker) learnedAt(at place, scalar any) bool {
	if len(m.keys)+len(m.items) == 0 {
		return false
	}
	key := at.path.String()
	return m.keys[key] || !at.inList && len(m.items) > 0 && m.items[item{key, numberText(scalar)}]
}

// Tree is Value for a whole tree.
func (m *Masker) Tree(tree map[string]any) map[string]any {
	masked, _ := m.Value(nil, tree)
	return masked.(map[string]any)
}

// Text masks a message: known secrets, their base64 forms, passwords in URLs, and password=value.
func (m *Masker) Text(text string) string {
	if m.Off {
		return text
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return cover(text, slices.Concat(embedded(text, false), m.known.find(text), m.known.findParts(text)))
}

// Known masks only the secrets that have been learned, for a line whose values have been judged already.
func (m *Masker) Known(text string) string {
	if m.Off {
		return text
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return cover(text, m.known.find(text))
}

// Hidden reports whether a value that came from the Masker has a mask in it.
func Hidden(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), Hidden)
	case []any:
		return slices.ContainsFunc(value, Hidden)
	}
	_, masked := value.(Masked)
	return masked
}

func numberText(number any) string {
	if float, ok := number.(float64); ok {
		return strconv.FormatFloat(float, 'f', -1, 64)
	}
	return fmt.Sprint(number)
}
