package secret

import (
	"slices"
	"strings"
	"unicode"
)

// verdict is what a key's name says about its value.
type verdict int

const (
	silent     verdict = iota // says nothing: the keys above it decide
	credential                // password, apiKey
	container                 // a credential, and so is all below it: secrets, credentials, stringData
	describes                 // is about a secret and not one itself: existingSecret, tokenPath, name
	metadata                  // ends the reach of a container: annotations, secretKeyRef
)

// IsCredential reports whether a name such as DB_PASSWORD or apiKey says that its value is secret.
func IsCredential(name string) bool {
	v := judge(name)
	return v == credential || v == container
}

// IsSensitive reports whether the names on a path say that the value at its end is secret.
func IsSensitive(path []string) bool { return verdicts{}.placeOf(path).sensitive }

// verdicts remembers the names that have been judged: a chart has thousands of keys, and few names.
type verdicts map[string]verdict

// step moves down to a key. inside says that a container lies above it.
func (v verdicts) step(name string, inside bool) (sensitive, nowInside bool) {
	if _, ok := v[name]; !ok {
		v[name] = judge(name)
	}
	switch v[name] {
	case container:
		return true, true
	case credential:
		return true, inside
	case describes:
		return false, inside
	case metadata:
		return false, false
	default:
		return inside, inside
	}
}

func judge(name string) verdict {
	words := splitWords(name)
	if len(words) == 0 {
		return silent
	}
	last, at := words[len(words)-1], credentialIndex(words)
	switch {
	case oneOf(last, "annotations labels metadata ref refs selector image resources") || words[0] == "existing":
		return metadata
	case at < 0 && oneOf(strings.Join(words, ""), "name names namespace kind type path files mountpath subpath defaultmode apiversion"):
		return describes
	case oneOf(strings.Join(words, ""), "auth basicauth"):
		return credential // as text; as a map it also holds user names and switches
	case at < 0:
		return silent
	case namesAnObject(words, at):
		return metadata
	case at == len(words)-1 || oneOf(last, "env envs vars data values files config"):
		return container
	case oneOf(last, "keys mounts"):
		return metadata
	case oneOf(last, "name names namespace key file filename path dir mount volume url uri endpoint header field "+
		"type mode policy length ttl lifetime duration timeout expiration expiry seconds interval enabled "+
		"provider class store manager backend engine prefix method version driver operator source"):
		return describes
	}
	return credential
}

// credentialIndex finds the last word that means a secret, or returns -1.
func credentialIndex(words []string) int {
	for i, word := range slices.Backward(words) {
		one, before := strings.TrimRight(strings.TrimSuffix(word, "s"), "0123456789"), ""
		if i > 0 {
			before = words[i-1]
		}
		switch {
		case oneOf(word, "pass pwd pw creds dsn bearer authorization dockerconfigjson dockercfg kubeconfig salt requirepass masterauth") && before != "proxy",
			// Suffixes catch names that are written as one word, such as PGPASSWORD.
			hasSuffixOf(one, "password passwd passphrase secret token credential apikey accesskey secretkey privatekey"),
			one == "key" && oneOf(before, "api app access secret private license licence encryption signing master "+
				"auth tls ssl ssh gpg client server account shared session routing service integration admin "+
				"root deploy hmac jwt aes fernet webhook write"),
			one == "string" && before == "connection",
			one == "data" && (before == "string" || before == "key" || words[0] == "secure"),
			one == "cookie" && before == "erlang",
			one == "team" && before == "honeycomb",
			one == "url" && oneOf(before, "webhook"),
			one == "url" && before == "api" && words[0] == "slack":
			if word == "keys" && before == "secret" {
				continue // lists the names inside a Secret
			}
			return i
		}
	}
	return -1
}

// namesAnObject spots existingSecret, imagePullSecrets and their like, which hold a Secret's name.
func namesAnObject(words []string, at int) bool {
	if slices.Contains(words, "existing") {
		return true
	}
	return at > 0 && strings.TrimSuffix(words[at], "s") == "secret" &&
		oneOf(words[at-1], "pull from tls ca cert certs certificate external sealed")
}

// splitWords cuts camelCase, snake_case, kebab-case and dotted names into lower-case words.
func splitWords(name string) []string {
	var words []string
	runes := []rune(name)
	start := 0
	cut := func(end, next int) {
		if end > start {
			words = append(words, strings.ToLower(string(runes[start:end])))
		}
		start = next
	}
	for i, r := range runes {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			cut(i, i+1)
		case i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])):
			cut(i, i)
		}
	}
	cut(len(runes), 0)
	return words
}

func oneOf(word, list string) bool {
	for choice := range strings.SplitSeq(list, " ") {
		if word == choice {
			return true
		}
	}
	return false
}

func hasSuffixOf(word, list string) bool {
	for choice := range strings.SplitSeq(list, " ") {
		if strings.HasSuffix(word, choice) {
			return true
		}
	}
	return false
}
