package secret

import (
	"encoding/base64"
	"strings"
)

var (
	// What may follow a name: its closing quote and bracket, and then one of the signs of the many config languages.
	settingSign = lazily(`^(\\*["'])?\]?(?:[ \t]*(=>|:=|==?|,)[ \t]*|(:)[ \t]*|[ \t]+)`)
	settingText = lazily(`^(?:"((?:[^"\\\n]|\\.)*)"?|'((?:[^'\n]|'')*)'?|\\+"([^"\n]*?)\\+"|([^\s&;]+))`)
	// The scheme of an Authorization header is no secret. What follows it is.
	authScheme = lazily(`(?i)^(?:basic|bearer|token|digest|oauth|api-?key|geniekey|splunk|ssws|negotiate)(?: +|%20)`)
	bareScheme = lazily(`\b(?:Basic|[Bb]earer)(?: +|%20)([\w.~+/%-]{8,}=*)`)
	cookies    = lazily(`(?i)\bcookie(?:: *|=)([\w.-]+=[^\n"']+)`)
	// A tag or a port, as in vault-token:1.2 or secrets:8200, or the empty default of ${TOKEN:-}.
	tagOrPort = lazily(`^(?:v?\d+(?:[./-].*)?|latest|-?\}.*)$`)
)

// settings finds the values that follow a telling name.
func (s *scanner) settings() {
	if !strings.ContainsAny(s.text, "=:, \t") {
		return
	}
	least := possible
	if s.kind == inProse {
		least = likely
	}
	for start := 0; start < len(s.text); start++ {
		end := runEnd(s.text, start, "_.-")
		if strings.HasPrefix(s.text[end:], "/") && s.startsLine(start) { // an annotation's name
			end = runEnd(s.text, end, "_.-/")
		}
		isName := end > start+1 && end < len(s.text) && s.mayBeSetting(start, end)
		if isName && s.names.of(s.text[start:end]).evidence >= least {
			s.setting(span{start, end})
		}
		start = end
	}
}

// mayBeSetting saves judging every word of a sentence.
func (s *scanner) mayBeSetting(start, end int) bool {
	rest := strings.TrimLeft(s.text[end:], " \t")
	if rest != "" && strings.IndexByte(`=:"'\`, rest[0]) >= 0 {
		return true
	}
	return s.kind == inData && s.startsLine(start)
}

// startsLine reports whether only indentation comes before at.
func (s *scanner) startsLine(at int) bool {
	before := strings.TrimRight(s.text[:at], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func (s *scanner) setting(name span) {
	match := settingSign().FindStringSubmatch(s.text[name.end:])
	if match == nil {
		return
	}
	start := name.end + len(match[0])
	quoted, sign := match[1] != "", match[2]+match[3]
	ownLine := s.startsLine(name.start) && strings.Contains(s.text, "\n")
	isHeader := strings.HasSuffix(strings.ToLower(s.text[name.start:name.end]), "authorization")
	switch {
	case sign == "=" && isPattern(s.text[start:]):
	case sign == "=" || sign == "=>" || sign == ":=":
		s.addValue(name, start, ownLine)
	case sign == "," && quoted:
		if strings.HasSuffix(strings.TrimRight(s.text[:name.start], `"' `), "(") { // define('DB_PASSWORD', '…')
			s.addValue(name, start, false)
		}
	case sign == ":" && isHeader && authScheme().MatchString(s.text[start:]):
		s.addValue(name, start, false)
	case s.kind == inProse:
	case sign == ":" && (quoted || len(match[0]) > 1):
		s.addValue(name, start, true)
	case sign == ":":
		s.addUnspaced(name, start)
	case sign == "" && !quoted && ownLine:
		s.addDirective(name, start)
	}
}

// isPattern spots the rest of a matcher in a query, as in code=~"5..".
func isPattern(afterSign string) bool {
	rest, isMatcher := strings.CutPrefix(afterSign, "~")
	return isMatcher && strings.HasPrefix(strings.TrimLeft(rest, `\`), `"`)
}

func (s *scanner) addValue(name span, start int, toLineEnd bool) {
	isObject := strings.HasPrefix(s.text[start:], `{"`)
	if isObject && credentialIndex(splitWords(s.text[name.start:name.end])) < 0 {
		return // under a mere hint such as auth, each of the object's own names has its say
	}
	from, to := valueAfter(s.text, name.start, start, toLineEnd || isObject)
	if scheme := authScheme().FindString(s.text[from:]); scheme != "" {
		from += len(scheme)
		token := strings.TrimLeftFunc(s.text[from:], func(r rune) bool { return !strings.ContainsRune(" \r\n\"',", r) })
		to = max(to, len(s.text)-len(token))
	}
	// The whole setting may stand in quotes, as a header does on a command line.
	if name.start > 0 && strings.IndexByte(`"'`, s.text[name.start-1]) >= 0 {
		to = from + len(strings.TrimSuffix(s.text[from:to], s.text[name.start-1:name.start]))
	}
	s.addNamed(s.text[name.start:name.end], from, to)
}

// addUnspaced takes password:text, where YAML wanted a space, and the same in a header. It leaves addresses and images.
func (s *scanner) addUnspaced(name span, start int) {
	from, to := valueAfter(s.text, name.start, start, false)
	value := s.text[from:to]
	standsAlone := name.start == 0 || strings.IndexByte(" \t\n\"'#{[,", s.text[name.start-1]) >= 0
	isLiteral := !strings.HasPrefix(value, "/") && !tagOrPort().MatchString(value)
	isLongNumber := len(value) >= minDigits && isDigits(value)
	if standsAlone && (isLiteral || isLongNumber) && !strings.HasSuffix(s.text[name.start:name.end], "secrets") {
		s.addValue(name, start, false)
	}
}

// addDirective takes a line of one name and one value with no sign, as in Fluent Bit, nginx and msmtp.
func (s *scanner) addDirective(name span, start int) {
	from, to := valueAfter(s.text, name.start, start, false)
	rest, _, _ := strings.Cut(s.text[to:], "\n")
	value := s.text[from:to]
	if strings.Trim(rest, "\"'; \t\r") == "" && s.text[name.start] != '-' && !strings.HasSuffix(value, ".") &&
		!oneOf(strings.ToLower(value), `plain login required \`) {
		s.addNamed(s.text[name.start:name.end], from, to)
	}
}

// valueAfter returns the extent of the value at start, whose key begins at key.
func valueAfter(text string, key, start int, toLineEnd bool) (from, to int) {
	line, rest, _ := strings.Cut(text[start:], "\n")
	if strings.HasPrefix(line, "|") || strings.HasPrefix(line, ">") {
		from = min(len(text), start+len(line)+1)
		to = from
		for next := range strings.Lines(rest) {
			indent := len(next) - len(strings.TrimLeft(next, " \t"))
			if strings.TrimSpace(next) != "" && indent < key-strings.LastIndexByte(text[:key], '\n') {
				break
			}
			to += len(next)
		}
		if to > from {
			return from, from + len(strings.TrimRight(text[from:to], "\n"))
		}
	}
	match := settingText().FindStringSubmatchIndex(line)
	if match == nil {
		return start, start
	}
	value := firstGroup(match)
	if isBare := value.start == 0; isBare && toLineEnd {
		value.end = len(strings.TrimSpace(line))
	}
	return start + value.start, start + value.end
}

// headers finds credentials that need no name before them.
func (s *scanner) headers() {
	s.addMatches(cookies, "ookie")
	if !holdsAny(s.text, "Basic", "earer") {
		return
	}
	for _, at := range bareScheme().FindAllStringSubmatchIndex(s.text, -1) {
		token := s.text[at[2]:at[3]]
		plain, err := base64.StdEncoding.DecodeString(token)
		if !isWords(token) || err == nil && strings.Contains(string(plain), ":") {
			s.add(at[2], at[3])
		}
	}
}
