package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/helm-valtrace/internal/analysis/references"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

const setRule = "set-syntax"

// setLinter finds the characters that --set has taken for its own syntax.
type setLinter struct{ *linter }

func (l *linter) assignments() {
	s := &setLinter{l}
	layers := l.User.Layers
	for i := 0; i < len(layers); i++ {
		if layers[i].Typed.Key == "" {
			continue
		}
		s.dots(layers[i])
		if flag := layers[i].Typed.Flag; flag != diag.Set && flag != diag.SetString {
			continue
		}
		s.backslashes(layers[i])
		first := i
		for layers[i].Typed.Continued && i+1 < len(layers) && s.isRestOfValue(layers[i+1]) {
			i++
		}
		if i > first {
			s.commas(layers[first : i+1])
		}
	}
}

func (s *setLinter) warn(at layer.Layer, key values.Path, format string, args ...any) *diag.Finding {
	return s.report(diag.Warning, setRule, key, at.Root.Find(at.Typed.Path...).Origin, format, args...)
}

// isRestOfValue reports whether the chart has no use for an assignment's key, nor for one that is spelled like it.
func (s *setLinter) isRestOfValue(l layer.Layer) bool {
	top := l.Typed.Path[:1]
	if s.words.knows(top) || s.words.useOf(top) == accepted || s.dottedKey(l.Typed.Path) != nil {
		return false
	}
	_, isMisspelt := s.words.known(nil).slipOf(top[0])
	return !isMisspelt && len(s.words.siblingsWith(nil, top[0])) == 0
}

// commas reports one value that Helm has cut into these assignments.
func (s *setLinter) commas(parts []layer.Layer) {
	first := parts[0].Typed
	pieces := []string{first.Value}
	for _, part := range parts[1:] {
		pieces = append(pieces, part.Typed.Key+"="+part.Typed.Value)
	}
	hint := "if the comma is part of the value, " + s.instead(parts, first.Key, strings.Join(pieces, `\,`))
	for _, part := range parts[1:] {
		s.warn(part, part.Typed.Path, "a comma ends the value of %s, and Helm takes %s for a key of its own",
			first.Key, part.Typed.Key).Fix("%s", hint)
	}
}

// escape matches a backslash and the character that it protects.
var escape = regexp.MustCompile(`(?s)\\.?`)

// isNeedless reports whether an escape protects no character that people escape for --set, and so was meant as text.
func isNeedless(escaped string) bool { return !strings.ContainsAny(escaped[1:], `,\.={}[]"' :/`) }

func (s *setLinter) backslashes(l layer.Layer) {
	if !slices.ContainsFunc(escape.FindAllString(l.Typed.Value, -1), isNeedless) {
		return
	}
	finding := s.warn(l, l.Typed.Path, "--%s drops the backslashes in the value of %s", l.Typed.Flag, l.Typed.Key)
	if value := l.Root.Find(l.Typed.Path...); !l.ByIndex && !s.holdsSecret([]layer.Layer{l}) {
		finding.Message += ", which becomes " + s.Show(l.Typed.Path, value.Plain())
	}
	// Someone who types one backslash for one also means two by two.
	literal := strings.ReplaceAll(l.Typed.Value, `\,`, ",")
	if isDeclared(l) || strings.Contains(l.Typed.Key, `\`) || strings.HasPrefix(literal, "{") {
		doubled := strings.ReplaceAll(strings.ReplaceAll(l.Typed.Value, `\`, `\\`), `\\,`, `\,`)
		finding.Fix("%s", s.instead([]layer.Layer{l}, l.Typed.Key, doubled))
		return
	}
	l.Typed.Flag = diag.SetLiteral
	finding.Fix("%s", s.instead([]layer.Layer{l}, l.Typed.Key, literal))
}

func (s *setLinter) dots(l layer.Layer) {
	meant := s.dottedKey(l.Typed.Path)
	if meant == nil {
		return
	}
	name := meant[slices.IndexFunc(meant, func(name string) bool { return strings.Contains(name, ".") })]
	finding := s.warn(l, l.Typed.Path, "--%s cuts a key at each dot, but %s is one name", l.Typed.Flag, name)
	key := meant.String()
	if _, indexes, ok := strings.Cut(l.Typed.Key, "["); ok && l.ByIndex {
		key += "[" + indexes
	}
	value := l.Typed.Value
	_, isText := l.Root.Find(l.Typed.Path...).Value.(string)
	switch {
	case l.Typed.Flag == diag.SetLiteral: // it has no escapes, not even in the key
		l.Typed.Flag, value = diag.SetString, strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(value)
	case l.Typed.Flag == diag.Set && !isText && len(meant) > 1 && holdsLabels(meant[len(meant)-2]):
		l.Typed.Flag = diag.SetString
	}
	finding.Fix("%s", s.instead([]layer.Layer{l}, key, value))
}

// dottedKey returns the path with the names joined that the chart knows as one, or nil if there are none.
func (s *setLinter) dottedKey(path values.Path) values.Path {
	var meant values.Path
	for rest := path; len(rest) > 0; {
		count := s.lengthOfName(meant, rest)
		meant, rest = meant.Child(strings.Join(rest[:count], ".")), rest[count:]
	}
	if len(meant) == len(path) {
		return nil
	}
	return meant
}

// lengthOfName returns how many of the next parts make up one name in the map at parent.
func (s *setLinter) lengthOfName(parent, parts values.Path) int {
	if len(parts) == 1 || s.words.knows(parent.Child(parts[:2]...)) {
		return 1
	}
	for count := len(parts); count > 1; count-- {
		if s.words.knows(parent.Child(strings.Join(parts[:count], "."))) {
			return count
		}
	}
	// The value of a label is never a map, unless the chart has a form of its own.
	first := parent.Child(parts[0])
	isLabel := len(parent) > 0 && holdsLabels(parent[len(parent)-1]) && s.reads.Of(first) != references.Unread
	if isLabel && !s.words.knows(first) && !s.reads.NamesAny(first) {
		return len(parts)
	}
	return 1
}

func holdsLabels(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "annotations") || strings.HasSuffix(name, "labels") || name == "nodeselector"
}

func isDeclared(l layer.Layer) bool { return l.Root.Find(l.Typed.Path...).Origin.Line > 0 }

// instead says what to type in place of some assignments. It leaves out a value that is a secret.
func (s *setLinter) instead(parts []layer.Layer, key, value string) string {
	advice := ""
	if s.holdsSecret(parts) {
		if strings.Contains(value, `\`) && parts[0].Typed.Flag != diag.SetLiteral {
			advice = ", with a backslash before each comma and each backslash of the value"
		}
		value = "…"
	}
	if isDeclared(parts[0]) {
		return fmt.Sprintf("write the name %s and the value %s%s", key, value, advice)
	}
	quoted := strings.ReplaceAll(key+"="+value, "'", `'\''`)
	return fmt.Sprintf("write --%s '%s'%s", parts[0].Typed.Flag, quoted, advice)
}

// holdsSecret asks about the values both as they were typed and as Helm has read them.
func (s *setLinter) holdsSecret(parts []layer.Layer) bool {
	whole := ""
	for _, l := range parts {
		whole += l.Typed.Key + "=" + l.Typed.Value + ","
		read := l.Root.Find(l.Typed.Path...).Plain()
		if strings.Contains(s.Show(l.Typed.Path, l.Typed.Value)+s.Show(l.Typed.Path, read), secret.Mask) {
			return true
		}
	}
	return strings.Contains(s.Show(parts[0].Typed.Path, whole), secret.Mask)
}
