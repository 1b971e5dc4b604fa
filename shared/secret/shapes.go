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
	if holdsAny(s.text, signs...) {
		s.addMatchesIn(span{0, len(s.text)}, pattern)
	}
}

// The signs at which a line or an address ends.
const (
	lineEnds    = "\n"
	addressEnds = "\n \""
)

// addMatchesWithin is addMatches for a pattern that takes none of the ends. It searches only around the signs, which
// spares it most of a file or a dashboard.
func (s *scanner) addMatchesWithin(ends string, pattern func() *regexp.Regexp, signs ...string) {
	for _, sign := range signs {
		for done := 0; ; {
			at := strings.Index(s.text[done:], sign)
			if at < 0 {
				break
			}
			part := widened(s.text, span{done + at, done + at + len(sign)}, ends)
			s.addMatchesIn(part, pattern)
			done = part.end
		}
	}
}

// widened grows a span to the nearest of the ends on each side.
func widened(text string, s span, ends string) span {
	rest := strings.IndexAny(text[s.end:], ends)
	if rest < 0 {
		rest = len(text) - s.end
	}
	return span{strings.LastIndexAny(text[:s.start], ends) + 1, s.end + rest}
}

func (s *scanner) addMatchesIn(part span, pattern func() *regexp.Regexp) {
	for _, at := range pattern().FindAllStringSubmatchIndex(s.text[part.start:part.end], -1) {
		found := firstGroup(at)
		s.add(part.start+found.start, part.start+found.end)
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
