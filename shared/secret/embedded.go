package secret

import (
	"regexp"
	"strings"
)

var (
	// The password runs to the last @, because people do not escape the ones in it.
	urlPassword = regexp.MustCompile(`://[^\s/:]*:([^\s"']+)@`)
	// A long user name with no password is a token.
	urlToken = regexp.MustCompile(`://([\w.~%-]{20,})@`)
	// Go's MySQL driver takes user:password@tcp(host)/database.
	dsnPassword   = regexp.MustCompile(`\w:([^\s"']+)@(?:tcp|unix)?\(`)
	redisPassword = regexp.MustCompile(`(?m)^[ \t]*(?:requirepass|masterauth)[ \t]+(\S.*)`)
	xmlElement    = regexp.MustCompile(`<([A-Za-z][\w.:-]*)[^<>]*>\s*((?:<!\[CDATA\[.*?\]\]>)|[^<]*[^<\s])\s*</`)
	privateKey    = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)`)
	// The name and sign of key=value, "key": value, and --flag value.
	setting     = regexp.MustCompile(`(--[A-Za-z][\w.-]*) +|([A-Za-z_][\w.-]*)["']?(?:[ \t]*=[ \t]*|:[ \t]+|":)`)
	settingText = regexp.MustCompile(`^(?:"((?:[^"\\\n]|\\.)*)"?|'([^'\n]*)'?|([^\s&;]+))`)
	// In YAML or XML that is held as text: a name, then its value.
	namedValue = regexp.MustCompile(`(?:name|key)"?[:=] *["']?([\w.-]+)["']?,?\s+"?value"?[:=] *`)
	tokenText  = regexp.MustCompile(`^[\w/@.%-]*`)
	// What a template or a shell will fill in later is not the secret itself.
	placeholder = regexp.MustCompile(`^(?:\{\{.*|\$\{.*\}|\$\(.*\)|\$__\w+\{.*|\$[A-Z_]+|true|false|null|\{\}?|\[\]?|` + Mask + `.*)$`)
)

// embedded finds the secrets inside a longer text, such as a URL, a command line or a config file.
// In a message, "password: must be set" is prose, so "key: value" counts only where isData is set.
func embedded(text string, isData bool) []span {
	var spans []span
	add := func(start, end int) {
		if start < end && !placeholder.MatchString(text[start:end]) {
			spans = append(spans, span{start, end})
		}
	}
	if strings.Contains(text, "://") {
		for _, at := range append(urlPassword.FindAllStringSubmatchIndex(text, -1), urlToken.FindAllStringSubmatchIndex(text, -1)...) {
			if !isPortAndPath(text[at[2]:at[3]]) {
				add(at[2], at[3])
			}
		}
	}
	addMatches := func(sign string, pattern *regexp.Regexp) {
		if strings.Contains(text, sign) {
			for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
				add(at[2], at[3])
			}
		}
	}
	addMatches("@", dsnPassword)
	addMatches("requirepass", redisPassword)
	addMatches("masterauth", redisPassword)
	spans = append(spans, issuedTokens(text)...)
	if strings.Contains(text, "</") {
		for _, at := range xmlElement.FindAllStringSubmatchIndex(text, -1) {
			if IsCredential(text[at[2]:at[3]]) {
				add(at[4], at[5])
			}
		}
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, at := range privateKey.FindAllStringIndex(text, -1) {
			add(at[0], at[1])
		}
	}
	if strings.ContainsAny(text, "=: ") {
		settings(text, isData, add)
	}
	return spans
}

// settings finds the values that follow a telling name.
func settings(text string, isData bool, add func(start, end int)) {
	for _, at := range setting.FindAllStringSubmatchIndex(text, -1) {
		sign := strings.TrimSpace(text[max(at[3], at[5]):at[1]])
		switch name := text[max(at[2], at[4]):max(at[3], at[5])]; {
		case !IsCredential(name), !isData && sign != "=", sign == "" && strings.HasPrefix(text[at[1]:], "-"):
		default:
			add(valueAfter(text, at[0], at[1], sign == ":" || startsLine(text, at[0])))
		}
	}
	if isData && strings.Contains(text, "value") {
		for _, at := range namedValue.FindAllStringSubmatchIndex(text, -1) {
			if IsCredential(text[at[2]:at[3]]) {
				add(valueAfter(text, at[1]-1, at[1], true))
			}
		}
	}
}

// issuedTokens finds what a service's own prefix gives away: webhook addresses and access tokens.
func issuedTokens(text string) (spans []span) {
	const shortest = 16
	for prefix := range strings.FieldsSeq("hooks.slack.com/ discord.com/api/webhooks/ webhook.office.com/ ghp_ ghs_ github_pat_ glpat- xoxb- xoxp- sk_live_") {
		for at := 0; strings.Contains(text[at:], prefix); {
			start := at + strings.Index(text[at:], prefix) + len(prefix)
			if at = start + len(tokenText.FindString(text[start:])); at-start >= shortest {
				spans = append(spans, span{start, at})
			}
		}
	}
	return spans
}

// isPortAndPath tells host:8080/a@b, which holds no password, from user:pass@host.
func isPortAndPath(text string) bool {
	port, _, hasPath := strings.Cut(text, "/")
	return hasPath && strings.Trim(port, "0123456789") == ""
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// startsLine reports whether at begins a line of a text that has several, as in a properties file.
func startsLine(text string, at int) bool {
	return strings.Contains(text, "\n") && strings.TrimSpace(text[lineStart(text, at):at]) == ""
}

// valueAfter returns the extent of the value at start, whose key begins at key.
func valueAfter(text string, key, start int, toLineEnd bool) (from, to int) {
	line, rest, _ := strings.Cut(text[start:], "\n")
	if strings.HasPrefix(line, "|") || strings.HasPrefix(line, ">") {
		from = min(len(text), start+len(line)+1)
		to = from
		for next := range strings.Lines(rest) {
			if strings.TrimSpace(next) != "" && indentOf(next) <= key-lineStart(text, key) {
				break
			}
			to += len(next)
		}
		if to > from {
			return from, from + len(strings.TrimRight(text[from:to], "\n"))
		}
	}
	at := settingText.FindStringSubmatchIndex(line)
	switch {
	case at == nil:
		return start, start
	case at[6] >= 0 && toLineEnd:
		return start, start + len(strings.TrimSpace(line))
	}
	return start + max(at[2], at[4], at[6]), start + max(at[3], at[5], at[7])
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
