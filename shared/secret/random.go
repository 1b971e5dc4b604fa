package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
)

const (
	// Shorter text is too little to judge. In one case it takes more, because generated names look like that.
	shortestRandom  = 12
	shortestOneCase = 16
	// Shorter hex is the id of a container, a volume or a commit.
	shortestHex     = 24
	commitDigits    = 40
	sha256Digits    = 64
	gibberishMargin = 7
)

var (
	uuid = lazily(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// publicData is random by nature and made to be shown: certificates, public keys, ciphertext, pictures, ARNs, hosts.
	publicData = lazily(`(?s)-----BEGIN [A-Z0-9 ]*(?:CERTIFICATE|PUBLIC KEY|CRL|PARAMETERS|MESSAGE|ENCRYPTED FILE)` +
		`[A-Z ]*-----.*?(?:-----END|\z)|\bAAAA(?:B3Nza|C3Nza|E2Vj)\S+|\bage1[a-z\d]{58}|\bENC\[[^\]]*\]|` +
		`\bvault:v\d+:\S+|\bdata:[\w/+.-]+;base64,\S+|\barn:aws\S+|\bsha\d+[:-]\S+|` +
		`(?:/subscriptions|microsoftonline\.com)/[\w-]+|(?:[a-z\d-]+\.){2,}(?:com|net|org|io|cloud)\b`)
	// ownedID is a UUID that stands for a template or an account. Under other names it may well be a token.
	ownedID = lazily(`(?i)(?:^template\w*|(?:user|role|member)s?)=[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$`)
	// nameBefore is the name to which a value is given, in a setting, a flag or an address.
	nameBefore = lazily(`([A-Za-z][\w./-]*)(?:\\?["']?[ \t]*[:=>][ \t]*|[ \t]+)\\?["']?(?:[\w.-]*[-/])?$`)
)

// randomValues returns the parts of a value that look random. Those that a name calls an id, a digest or the like
// are returned apart. label is the name of the whole value. A shape knows better where a secret starts.
func randomValues(label, text string, shapes []span) (secrets, ids []span) {
	const longestPrefix, longestName = 16, 80
	parts := slices.DeleteFunc(randomParts(text), func(part span) bool {
		isItsTail := func(s span) bool { return s.start <= part.start+longestPrefix && s.end >= part.end }
		return slices.ContainsFunc(shapes, isItsTail)
	})
	if isHexKey(label, text) {
		parts = []span{{0, len(text)}}
	}
	if len(parts) == 0 {
		return nil, nil
	}
	public := publicAround(text, parts)
	isID := namesAnID(label) || isOwnedID(label, text)
	for _, part := range parts {
		isPublic := slices.ContainsFunc(public, func(at span) bool { return at.start < part.end && part.start < at.end })
		name := nameBefore().FindStringSubmatch(text[max(0, part.start-longestName):part.start])
		word := text[part.start:part.end]
		if isID || isPublic || isCertificate(word) ||
			name != nil && (namesAnID(name[1]) || isOwnedID(name[1], word)) {
			ids = append(ids, part)
		} else {
			secrets = append(secrets, part)
		}
	}
	return secrets, ids
}

func isOwnedID(name, text string) bool {
	const lastGroup = len("-0123456789ab")
	return len(text) > lastGroup && text[len(text)-lastGroup] == '-' && ownedID().MatchString(name+"="+text)
}

// publicAround searches only the words that hold the parts, since a text may be a dashboard. PEM spans many words.
func publicAround(text string, parts []span) (public []span) {
	const space = " \t\r\n"
	isPEM, searched := strings.Contains(text, "-----BEGIN"), 0
	for _, part := range parts {
		if part.start < searched {
			continue
		}
		around := span{0, len(text)}
		if !isPEM {
			around = widened(text, part, space)
		}
		for _, at := range publicData().FindAllStringIndex(text[around.start:around.end], -1) {
			public = append(public, span{around.start + at[0], around.start + at[1]})
		}
		searched = around.end
	}
	return public
}

// isHexKey spots what openssl rand -hex 32 prints. It is as long as a digest, whose name or annotation says so.
func isHexKey(label, text string) bool {
	return len(text) == sha256Digits && isHex(text) && !isRepetitive(text) && label != "" &&
		!strings.Contains(label, "/") && !slices.ContainsFunc(splitWords(label), namesAnID)
}

func isCertificate(encoded string) bool {
	plain, _ := base64.StdEncoding.DecodeString(encoded) // as far as it goes
	return strings.HasPrefix(string(plain), "-----BEGIN CERTIFICATE") && !strings.Contains(string(plain), "PRIVATE")
}

// randomParts finds what looks random in a text, by its letters alone.
func randomParts(text string) (parts []span) {
	if isTypedPassword(text) {
		return []span{{0, len(text)}}
	}
	for start := 0; start+shortestRandom <= len(text); start++ {
		end := runEnd(text, start, "+/-_")
		if end-start >= shortestRandom {
			if part, ok := randomPart(text, span{start, end}); ok {
				parts = append(parts, part)
			}
		}
		start = end
	}
	return parts
}

// randomPart judges one run of the letters of base64. The words at its ends stay readable.
func randomPart(text string, run span) (span, bool) {
	core := withoutWords(text, run)
	word := text[core.start:core.end]
	if len(word) < shortestRandom || isRepetitive(word) {
		return span{}, false
	}
	pieces := strings.FieldsFunc(word, func(r rune) bool { return !isAlnum(byte(r)) })
	isRandom := isMixedCase(word) && isGibberish(word) && !isHex(strings.Join(pieces, "")) ||
		slices.ContainsFunc(pieces, isRandomPiece)
	if at := uuid().FindStringIndex(text[run.start:run.end]); at != nil && !isRandom {
		return span{run.start + at[0], run.start + at[1]}, true
	}
	if core.end == run.end || strings.HasPrefix(text[run.end:], "=") {
		padded := len(text) - len(strings.TrimLeft(text[run.end:], "="))
		if padded == len(text) || !isAlnum(text[padded]) {
			core = span{core.start, padded}
		}
	}
	return core, isRandom
}

// isRepetitive spots a stand-in such as xxxxxxxxxxxx.
func isRepetitive(word string) bool {
	const fewest = 7
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(word))))) < fewest
}

// withoutWords trims the pieces at both ends that are words or short numbers, as in /api/v3/ and claim-.
func withoutWords(text string, run span) span {
	const longestWord, longestNumber = 15, 3
	isWord := func(piece string) bool {
		letters := strings.TrimRight(piece, "0123456789")
		odd, _ := countPairs(letters)
		return len(piece)-len(letters) <= longestNumber && len(piece) <= longestWord && odd <= len(letters)/4
	}
	for run.start < run.end {
		piece := wholeWord(text, span{run.start, run.start})
		if !isWord(text[run.start:piece.end]) {
			break
		}
		run.start = min(piece.end+1, run.end)
	}
	for run.start < run.end {
		piece := wholeWord(text, span{run.end, run.end})
		if !isWord(text[piece.start:run.end]) {
			break
		}
		run.end = max(piece.start-1, run.start)
	}
	return run
}

func isRandomPiece(piece string) bool {
	switch {
	case len(piece) < shortestRandom || isDigits(piece):
		return false
	case isHex(piece):
		return len(piece) >= shortestHex && len(piece) != commitDigits && len(piece) != sha256Digits
	}
	return (len(piece) >= shortestOneCase || isMixedCase(piece)) && isGibberish(piece)
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// isGibberish weighs the pairs of neighbours. Three in four are odd in random text, and one in ten in names.
func isGibberish(text string) bool { return oddness(text) >= gibberishMargin }

func oddness(text string) int {
	odd, usual := countPairs(text)
	return 2*odd - usual
}

// countPairs counts the neighbours that are seldom seen in words, and those that often are.
func countPairs(text string) (odd, usual int) {
	// The letters that often follow a, b, c and so on.
	followers := [...]string{
		"bcdfgiklmnprstuvwxyz", "aeilorsuy", "acehiklorstuy", "abdeilmnorsuy", "abcdefgilmnpqrstuvwxy", "aefilorstuy",
		"aeghilnorsu", "aeimortuy", "abcdefgklmnoprstvxz", "aeosu", "aeinsu", "adeilostuy", "abeimopsu",
		"acdefgiklnostuvy", "abcdfgiklmnoprstuvwxy", "aehiloprstu", "lu", "acdegiklmnoprstuvy", "acehiklmopqstuwy",
		"acehilmoprstuy", "abcdefgilmnprst", "aeio", "aehinors", "aceipt", "acelmnopst", "aeio",
	}
	isLower := func(i int) bool { return i < len(text) && 'a' <= text[i] && text[i] <= 'z' }
	isDigit := func(i int) bool { return text[i] <= '9' }
	for i := 1; i < len(text); i++ {
		const toLower = 'a' - 'A'
		switch {
		case !isAlnum(text[i-1]) || !isAlnum(text[i]) || isDigit(i-1) && isDigit(i):
		case !isLower(i) && !isDigit(i) && isLower(i+1) && isLower(i+2) && isLower(i+3): // a word of camelCase
		case isDigit(i-1) || isDigit(i) || isLower(i-1) && !isLower(i):
			odd++
		case strings.IndexByte(followers[(text[i-1]|toLower)-'a'], text[i]|toLower) < 0:
			odd++
		default:
			usual++
		}
	}
	return odd, usual
}

var (
	withSigns = lazily(`^[\w!@#$%^&*+=?~()\[\]{}<>:;-]+$`)
	// People add a capital, a count or a sign to a word because a rule asks for it.
	byRule = lazily(`^[A-Za-z]{4,}[_-]?(?:1234?5?6?|\d*!+|\d+[!#$]+|[!#$]\d+)$|` +
		`^[A-Z][a-z]{3,}@\d+$|^[A-Z][a-z]{5,}_?\d{2,4}$|^[Pp]@[s$5]{2}w`)
)

// isTypedPassword spots a whole value that is spelled as names are not.
func isTypedPassword(text string) bool {
	const longest, signs = 64, "!@#$%^&*?"
	if len(text) < wordLength || len(text) > longest || !strings.ContainsAny(text, signs+"0123456789") {
		return false
	}
	isMixed := isMixedCase(text) && strings.ContainsAny(text, signs) ||
		strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsAny(text, "!#$^")
	return byRule().MatchString(text) ||
		isMixed && oddness(text) > minLength && withSigns().MatchString(text) && !placeholder().MatchString(text)
}
