package secret

import (
	"strings"
)

var (
	// The password runs to the last @, because people do not escape the ones in it.
	urlPassword = lazily(`://[^\s/:]*:([^\s"']+)@`)
	// A user with no password, or with GitHub's stand-in for one, is often a token.
	urlUser = lazily(`://([\w.~%+=-]+)(?::|:x-oauth-basic)?@`)
	// Signed links and webhooks carry their key under names that mean nothing elsewhere.
	urlQuery = lazily(`(?i)[?&;](?:sig|signature|x-amz-signature|x-amz-credential|x-goog-signature|key|code|k|t)=` +
		`([\w%+/=.~-]{8,})`)
	// Go's MySQL driver takes user:password@tcp(host)/database, and Oracle's user/password@host.
	dsnPassword    = lazily(`\w:([^\s"']+)@(?:tcp|unix)?\(`)
	oraclePassword = lazily(`(?i)(?:jdbc:oracle:\w+:|\bsqlplus(?: -\w+)* )\w+/([^\s"']+)@`)
	telegramBot    = lazily(`\b(?:bot\d{6,}:([\w-]{20,})|\d{8,12}:(AA[\w-]{33}))`)
	webhookPath    = lazily(`(?:hooks\.slack(?:-gov)?\.com|discord(?:app)?\.com/api/webhooks|webhook\.office\.com` +
		`|outlook\.office\.com/webhook|hooks\.zapier\.com|hc-ping\.com|nosnch\.in|pagerduty\.com/integration` +
		`|/api/v1/heartbeat|maker\.ifttt\.com/trigger|gotifys?://[\w.:-]+)/([\w/@.%-]{10,})` +
		`|/(?:hooks|api/push|ping)/([\w-]{26,}[\w/-]*)|(\w+)\.[mx]\.pipedream\.net`)
)

// addresses finds the credentials in URLs and connection strings.
func (s *scanner) addresses() {
	if strings.Contains(s.text, "@") {
		s.userInfo()
		s.addMatches(dsnPassword, "(")
		s.addMatches(oraclePassword, "/")
	}
	if holdsAny(s.text, "://", ".com/") {
		s.addMatchesWithin(addressEnds, webhookPath,
			"hook", "ping", "/api/", "nosnch.in", "pagerduty", "ifttt", "gotify", "pipedream")
	}
	s.addMatchesWithin(addressEnds, telegramBot, "bot", ":AA")
	if holdsAny(s.text, "?", "sig=") {
		s.addMatchesWithin(addressEnds, urlQuery, "?", "&", ";")
	}
}

func (s *scanner) userInfo() {
	if !strings.Contains(s.text, "://") {
		return
	}
	for _, at := range urlPassword().FindAllStringSubmatchIndex(s.text, -1) {
		password := s.text[at[2]:at[3]]
		port, _, hasPath := strings.Cut(password, "/") // host:8080/a@b holds no password
		if (!hasPath || !isDigits(port)) && password != "x-oauth-basic" {
			s.add(at[2], at[3])
		}
	}
	const longestUserName = 19
	for _, at := range urlUser().FindAllStringSubmatchIndex(s.text, -1) {
		user := s.text[at[2]:at[3]]
		if len(user) > longestUserName || looksRandom(user) || strings.HasSuffix(s.text[:at[1]], "basic@") {
			s.add(at[2], at[3])
		}
	}
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
