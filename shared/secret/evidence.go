package secret

import (
	"slices"
	"strings"
	"unicode"
)

// evidence adds up what speaks for a secret: the name of its key, where it goes, and where it came from.
// The more there is, the less the value itself must look like one.
type evidence int

const (
	// nameOnly and aboutSecret speak against: existingSecret, and tokenTTL.
	nameOnly    evidence = -2
	aboutSecret evidence = -1
	// none leaves only the parts that look random or have a known shape.
	none evidence = 0
	// possible takes a value that looks like a password.
	possible evidence = 1
	// likely takes all but a plain setting.
	likely evidence = 2
	// certain takes all but a switch or a reference to a variable or a file.
	certain evidence = 3
	// total is for a Secret's data, and outweighs any name.
	total evidence = 100
)

// covers reports whether the evidence is enough to mask the whole of a value.
func (e evidence) covers(text string) bool {
	switch {
	case e <= none:
		return false
	case e == possible:
		return looksLikePassword(text) && !isSetting(text)
	case e == likely:
		return !isSetting(text)
	}
	return e >= total || !isSwitch(text) && !reference().MatchString(text)
}

var setting = lazily(`^(?:` + strings.Join([]string{
	`-?\d{1,5}(?:\.\d{1,3})?(?:%|[kKMGT]i?B?|[kmg]b?)?,?`,     // a small number or a size
	`(?:\d{1,5}(?:\.\d+)?(?:ms|[smhdwy]))+`,                   // a duration
	`P(?:\d{1,3}[YMWD])*(?:T(?:\d{1,4}[HMS])+)?`,              // the same in ISO 8601
	`v?\d{1,4}(?:\.\d{1,4}){2,3}(?:[/:]\d{1,5})?`,             // a version or an IP address
	`[a-z]{2}-(?:gov-)?[a-z]{4,9}-\d[a-z]?`,                   // a region
	`[\d*][\d*/,-]*(?: [\w*/,?-]{1,9}){3} [\d*?A-Z][\w*/,-]*`, // a schedule
	`[a-z][a-z\d-]*(?:\.[a-z\d-]+)+\.[a-z]{2,7}(?::\d{2,5})?`, // a host
	`X(?:-[A-Z][A-Za-z]+)+`,                                   // a header's name
	`\.?(?:/[a-z.][a-z._-]*\d?)+/?`,                           // a path
}, "|") + `)$`)

func isSwitch(text string) bool {
	return len(text) <= len("disabled") && oneOf(strings.ToLower(text), "true false yes no on off none enabled disabled")
}

// isSetting spots the values that nobody chooses as a password.
func isSetting(text string) bool {
	const modes = "auto required optional anonymous basic bearer oidc oauth oauth2 saml ldap jwt tls mtls kerberos " +
		"debug info warn warning error"
	return isSwitch(text) || oneOf(strings.ToLower(text), modes) || reference().MatchString(text) ||
		setting().MatchString(text) && len(randomParts(text)) == 0
}

var wordAndDigits = lazily(`^[A-Za-z]{4,}[_.]?\d+$`)

// looksLikePassword takes a word that is no name, alone or after a user's name. A URL is left to the shapes.
func looksLikePassword(text string) bool {
	if strings.ContainsFunc(text, unicode.IsSpace) || strings.Contains(text, "://") {
		return false
	}
	if isTypedPassword(text) || len(text) >= shortestOneCase && (isHex(text) || isGibberish(text)) {
		return true
	}
	return slices.ContainsFunc(strings.Split(text, ":"), func(word string) bool {
		return len(word) >= wordLength && wordAndDigits().MatchString(word) || isTypedPassword(word) ||
			looksRandom(word) && !strings.ContainsAny(word, "-./") || uuid().MatchString(word)
	})
}

// looksRandom is the quick test for a word that stands where a secret would: it mixes its letters with digits.
func looksRandom(word string) bool {
	const longWord = 16
	has := func(class func(rune) bool) bool { return strings.ContainsFunc(word, class) }
	if len(word) < wordLength || !has(unicode.IsDigit) || !has(unicode.IsLetter) || has(unicode.IsSpace) {
		return false
	}
	return isMixedCase(word) || len(word) >= longWord && !strings.ContainsAny(word, "-./:_")
}

func isMixedCase(text string) bool {
	return strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
}
