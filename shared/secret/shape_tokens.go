package secret

import (
	"strings"
	"sync"
)

// issuer is the prefix that a service gives its tokens, and the least that follows it.
type issuer struct {
	prefix string
	length int
}

// issuers holds the prefixes that secret scanners know, by their first two bytes.
// A short prefix needs a long tail to be told from a name.
var issuers = sync.OnceValue(func() map[string][]issuer {
	byStart := map[string][]issuer{}
	for length, prefixes := range map[int]string{
		10: "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xoxe.xoxb- " +
			"xoxe.xoxp- xapp- FLWSECK_TEST- FLWSECK-",
		16: "ghp_ gho_ ghr_ ghs_ ghu_ github_pat_ glpat- glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glrt- " +
			"glsoat- GR1348941 AKIA ASIA ABIA ACCA LTAI sm_aat_ sm_pat_ sm_sat_ whsec_ tskey- dckr_pat_ dckr_oat_ " +
			"sq0atp- sq0csp- GOCSPX- AGE-SECRET-KEY-1 bedrock-api-key- NRAK- NRII- NRJS- EAAA hvs. hvb. hvr.",
		26: "API- A3- sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- AIza ya29. glc_ glsa_ doo_v1_ dop_v1_ dor_v1_ " +
			"dp.pt. dp.st. dp.sa. dp.ct. dt0c01. duffel_test_ duffel_live_ pscale_tkn_ pscale_oauth_ pscale_pw_ " +
			"shpat_ shpca_ shppa_ shpss_ shippo_live_ shippo_test_ sntrys_ sntryu_ xkeysib- lin_api_ api_org_ " +
			"rubygems_ rdme_ pypi-AgE CLOJARS_ PMAK- HRKU- ATATT ops_eyJ eyJrIjoi s-s4t2 sha256~ fio-u- tk-us- " +
			"ntn_ pnu_ sgp_ npm_ hf_ fo1_ fm1a_ fm1r_ fm2_ gsk_ sbp_ p8e- pplx- SG. ZXlKaGJHY2lP",
		32: "dapi ico- pul- EZAK EZTK AKCp cmVmd ABSK 4b1d v1.0- EAAC EAAM sk- SK",
	} {
		for prefix := range strings.FieldsSeq(prefixes) {
			byStart[prefix[:2]] = append(byStart[prefix[:2]], issuer{prefix, length})
		}
	}
	return byStart
})

var jsonWebToken = lazily(`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)

// issuedTokens finds the access tokens that a service's own format gives away. The prefix stays, to tell whose it is.
func (s *scanner) issuedTokens() {
	const shortest = 15
	for start := 0; start+shortest <= len(s.text); start++ {
		if isAlnum(s.text[start]) && (start == 0 || !isAlnum(s.text[start-1])) {
			s.tokenAt(start)
		}
	}
	s.addMatches(jsonWebToken, "eyJ")
}

func (s *scanner) tokenAt(start int) {
	for _, known := range issuers()[s.text[start:start+2]] {
		rest, ok := strings.CutPrefix(s.text[start:], known.prefix)
		if !ok {
			continue
		}
		tail := rest[:runEnd(rest, 0, "_-.+/=")]
		if len(tail) >= known.length && !isWords(tail) {
			s.add(start+len(known.prefix), start+len(known.prefix)+len(tail))
		}
	}
}

// isWords tells a name such as npm_config_registry or ASIA_PACIFIC from a token.
func isWords(text string) bool {
	const longestWord = 14
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlnum(byte(r)) }) {
		if len(run) > longestWord || len(run) >= wordLength && isDigits(run) {
			return false
		}
	}
	return !looksRandom(text) && !isGibberish(text)
}
