package secret

import (
	"regexp"
	"slices"
	"strings"
)

// textKind says what is searched.
type textKind int

const (
	// In prose, "password: must be set" holds no secret.
	inProse textKind = iota
	inData
)

// scanner finds the secrets that their shape gives away inside a longer text,
// such as a URL, a header, a command line or a config file.
type scanner struct {
	names verdicts
	text  string
	kind  textKind
	spans []span
}

func (v verdicts) shapes(text string, in textKind) []span {
	if len(text) < minLength {
		return nil
	}
	s := scanner{names: v, text: text, kind: in}
	s.issuedTokens()
	s.addresses()
	s.formats()
	s.settings()
	s.headers()
	if in == inData {
		s.commandLines()
		s.patches()
	}
	return s.spans
}

func (s *scanner) add(start, end int) {
	if start < end && !placeholder().MatchString(s.text[start:end]) {
		s.spans = append(s.spans, span{start, end})
	}
}

// addNamed adds a value if the name that it is given makes it a secret.
func (s *scanner) addNamed(name string, start, end int) {
	if start < end && s.names.hides(place{label: name, evidence: s.names.of(name).evidence}, s.text[start:end]) {
		s.add(start, end)
	}
}

// addMatches adds the group that took part in each match, if the text holds one of the signs that any match must.
func (s *scanner) addMatches(pattern func() *regexp.Regexp, signs ...string) {
	s.addMatchesIn(span{0, len(s.text)}, pattern, signs)
}

// addLineMatches is addMatches for a pattern that stays within a line. The signs spare it most lines of a file.
func (s *scanner) addLineMatches(pattern func() *regexp.Regexp, signs ...string) {
	start := 0
	for line := range strings.Lines(s.text) {
		s.addMatchesIn(span{start, start + len(line)}, pattern, signs)
		start += len(line)
	}
}

func (s *scanner) addMatchesIn(part span, pattern func() *regexp.Regexp, signs []string) {
	if text := s.text[part.start:part.end]; holdsAny(text, signs...) {
		for _, at := range pattern().FindAllStringSubmatchIndex(text, -1) {
			found := firstGroup(at)
			s.add(part.start+found.start, part.start+found.end)
		}
	}
}

func holdsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

func firstGroup(match []int) span {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{match[i], match[i+1]}
		}
	}
	return span{match[0], match[1]}
}
