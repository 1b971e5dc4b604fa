package secret

import (
	"regexp"
	"strings"
	"sync"
)

// lazily compiles a pattern when a text first needs it, so that it costs no start-up time.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const thenValue = `"?[:=] *["']?([\w.-]+)["']?,?\s+"?value"?[:=] *`

var (
	privateKey = lazily(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*-----|\z)`)
	xmlElement = lazily(`<([A-Za-z][\w.:-]*)[^<>]*>\s*((?:<!\[CDATA\[.*?\]\]>)|[^<]*[^<\s])\s*</`)
	// In YAML or XML that is held as text: a name, then its value.
	// They are two, because a pattern that starts with a choice is slow to search a dashboard.
	namedValues = [...]func() *regexp.Regexp{lazily(`name` + thenValue), lazily(`key` + thenValue)}
	// CREATE USER and ALTER USER, in the dialects of PostgreSQL, MySQL, Oracle, SQL Server and ClickHouse.
	sqlPassword = lazily(`(?i)\b(?:password|secret|identified(?:\s+(?:with|via)\s+'?\w+'?)?\s+(?:by|as|using))` +
		`\s*\(?\s*[EN]?(?:'((?:[^'\n]|'')+)'|\$\$(.+?)\$\$)|\bidentified\s+by\s+(?:"([^"\n]+)"|([\w#$]+)\s*(?:;|$))`)
	// What htpasswd and crypt write. A hash can be cracked, so it is kept like the password.
	passwordHash = lazily(`\$(?:2[abxy]?|apr1|[156y]|argon2i?d?|pbkdf2[\w-]*|scrypt)\$([\w./$=,+-]{16,})`)
	// A line of .pgpass is host:port:database:user:password.
	pgpassLine = lazily(`^[ \t]*[\w.*-]+:(?:\d{2,5}|\*):[\w*-]+:[A-Za-z_*][\w.*@-]*:(\S+)\s*$`)
	netrcLogin = lazily(`\bmachine\s+\S+\s+login\s+\S+\s+password[ \t]+(\S+)`)
	// PgBouncer's list of users, and the servers and users of Redis and HAProxy.
	userListLine = lazily(`(?m)^[ \t]*"[\w.@-]+"[ \t]+"([^"\n]+)"[ \t\r]*$`)
	redisSetting = lazily(`(?m)^[ \t]*(?:requirepass|masterauth|sentinel auth-pass[ \t]+\S+)[ \t]+(\S.*)`)
	userSetting  = lazily(`(?m)^[ \t]*(?:user[ \t]+\S+[ \t](?:.*[ \t])?(?:>|(?:insecure-)?password[ \t]+)` +
		`|stats auth[ \t]+[^\s:]+:|.*\brabbitmqctl (?:add_user|change_password) \S+ )(\S+)`)
)

// formats finds the secrets in the formats of keys, SQL, XML and well-known config files.
func (s *scanner) formats() {
	s.addMatches(privateKey, "PRIVATE KEY")
	s.addMatches(passwordHash, "$")
	if strings.Count(s.text, ":") >= 4 {
		s.addMatchesWithin(lineEnds, pgpassLine, ":")
	}
	if !strings.ContainsAny(s.text, " <") {
		return
	}
	s.addMatches(netrcLogin, "machine ")
	s.addMatches(userListLine, `" "`)
	s.addMatches(redisSetting, "requirepass", "auth-pass", "masterauth")
	s.addMatches(userSetting, "user ", "stats auth", "rabbitmqctl")
	if s.mayHoldSQL() {
		s.addMatches(sqlPassword, "")
	}
	if strings.Contains(s.text, "</") {
		for _, at := range xmlElement().FindAllStringSubmatchIndex(s.text, -1) {
			s.addNamed(s.text[at[2]:at[3]], at[4], at[5])
		}
	}
	if s.kind == inData && strings.Contains(s.text, "value") {
		s.namedValues()
	}
}

func (s *scanner) namedValues() {
	for _, pattern := range namedValues {
		for _, at := range pattern().FindAllStringSubmatchIndex(s.text, -1) {
			from, to := valueAfter(s.text, at[1]-1, at[1], true)
			s.addNamed(s.text[at[2]:at[3]], from, to)
		}
	}
}

// mayHoldSQL keeps prose such as "the secret 'db' is missing" from being read as a statement.
func (s *scanner) mayHoldSQL() bool {
	text := strings.ToLower(s.text)
	return holdsAny(text, "identified ", "set password") || holdsAny(text, "password", "secret") &&
		holdsAny(text, "create ", "alter ") && holdsAny(text, "user", "role", "login", "credential")
}
