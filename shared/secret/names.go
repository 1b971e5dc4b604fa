package secret

import (
	"slices"
	"strings"
	"unicode"
)

// verdict is what a key's name says about its value.
type verdict struct {
	evidence
	// opens says that all below it is likely to be secret, as with credentials. closes ends that, as annotations does.
	opens, closes bool
	// isAddress is for a connection string, of which only the password is masked if that can be found.
	isAddress bool
}

// IsSensitive reports whether the names on a path say that the value at its end is secret.
func IsSensitive(path []string) bool { return verdicts{}.placeOf(path).evidence >= likely }

func isCredential(name string) bool { return judge(name).evidence >= likely }

// verdicts remembers the names that have been judged: a chart has thousands of keys, and few names.
type verdicts map[string]verdict

func (v verdicts) of(name string) verdict {
	known, ok := v[name]
	if !ok {
		known = judge(name)
		v[name] = known
	}
	return known
}

func (v verdicts) isCredential(name string) bool { return v.of(name).evidence >= likely }

// step moves down to a key. inside says that a key above it has opened.
func (v verdicts) step(name string, inside bool) (found evidence, nowInside bool) {
	known := v.of(name)
	if inside && name == "username" {
		return possible, true
	}
	if inside && !known.closes {
		return known.evidence + likely, true
	}
	return known.evidence, known.opens
}

func judge(name string) verdict {
	words := splitWords(name)
	if len(words) > 1 && isDigits(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return verdict{}
	}
	last, at, phrase := words[len(words)-1], credentialIndex(words), strings.Join(words, " ")
	switch {
	case oneOf(last, "annotations labels metadata ref refs selector image resources") ||
		oneOf(words[0], "existing checksum") || at >= 0 && namesAnObject(words, at):
		return verdict{evidence: nameOnly, closes: true}
	case oneOf(last, "name names namespace namespaces kind receiver") || strings.HasSuffix(phrase, "remote key"):
		return verdict{evidence: nameOnly}
	case strings.HasSuffix(phrase, " secret key") && oneOf(words[len(words)-3], entryWords):
		return verdict{evidence: possible}
	case strings.HasSuffix(phrase, "auth users"):
		return verdict{evidence: likely, opens: true}
	case at < 0:
		return verdict{evidence: judgeHints(words)}
	case last == "secret" && strings.Contains(name, "/"): // an annotation that names one
		return verdict{evidence: aboutSecret}
	case at == len(words)-1:
		return judgeCredential(words)
	case oneOf(last, "env envs vars data values files config"):
		return verdict{evidence: likely, opens: true}
	case oneOf(last, "keys mounts"):
		return verdict{evidence: aboutSecret, closes: true}
	case oneOf(last, settingWords) || oneOf(last, pointingWords):
		return verdict{evidence: aboutSecret}
	}
	return verdict{evidence: likely, isAddress: oneOf(words[at], "dsn string strings")}
}

// judgeCredential takes a name that ends in a word for a secret. It may still ask for a count or a switch.
func judgeCredential(words []string) verdict {
	last := words[len(words)-1]
	found := verdict{evidence: certain, opens: true, isAddress: oneOf(last, "dsn string")}
	if singularOf(last) != last || oneOf(words[0], "max min num use enable disable") {
		found.evidence = likely
	}
	return found
}

// judgeHints takes a name with no word for a secret in it.
func judgeHints(words []string) evidence {
	last := words[len(words)-1]
	switch {
	case oneOf(last, "jwt hmac pin") || len(words) == 1 && oneOf(last, "cookie community"):
		return likely // as text; as a map it also holds user names and switches
	case last == "auth" && !slices.Contains(words, "client") || len(words) == 1 && strings.HasSuffix(last, "auth"):
		return likely
	case oneOf(last, settingWords) || oneOf(last, "files mountpath subpath defaultmode apiversion") ||
		namesAnID(strings.Join(words, " ")):
		return aboutSecret
	case oneOf(last, "key keys login users seed code signature") || oneOf(last, usesOfKey):
		return possible
	}
	return none
}

func namesAnAccount(name string) bool {
	return hasSuffixOf(strings.ToLower(name), "user username database")
}

// namesAnID reports whether a name says that its value may look random and is no secret.
func namesAnID(name string) bool {
	words := splitWords(name)
	return len(words) > 0 && (oneOf(strings.TrimSuffix(words[len(words)-1], "s"), idWords) ||
		oneOf(words[0], "checksum encrypted sealed sops") || slices.Contains(words, "public"))
}

const (
	// settingWords end the name of a plain setting, whatever else the name holds.
	settingWords = "type path dir file filename mount volume mode policy length ttl lifetime lifespan duration timeout " +
		"expiration expiry seconds minutes hours days interval schedule rotation enabled provider class backend " +
		"engine prefix suffix method version driver strategy region zone host hostname domain port algorithm issuer " +
		"audience scope scopes profile format level size count limit threshold channel store property encoding " +
		"reload project validity algo"
	// pointingWords do so only after a word for a secret, as in tokenUrl. Alone, a URL or a key may well be one.
	pointingWords = "key url uri endpoint header field manager operator source encryption hint"
	idWords       = "id uid uuid guid fsid sha sha1 sha256 sha512 md5 sum digest checksum hash etag commit rev revision " +
		"ref tag version release build image fingerprint thumbprint serial arn pub pubkey cert certificate crt ca " +
		"bundle tenant subscription project zone name namespace host hostname bucket handle model class recipient " +
		"group organization audience issuer sku family"
	// entryWords say what an entry of a Secret holds, so that passwordSecretKey is the name of that entry.
	entryWords = "password user username url uri file id key"
	// secretWords mean a secret where they stand alone.
	secretWords = "pass pwd pw psw pswd creds dsn bearer authorization dockerconfigjson dockercfg kubeconfig salt " +
		"pepper requirepass masterauth psk pat passcode pincode phrase mnemonic keytab"
	// secretEndings also catch names that are written as one word, such as PGPASSWORD and bindpw.
	secretEndings = "password passwd passwort passphrase secret token credential pwd " +
		"bindpw rootpw adminpw userpw dbpw dbpass rootpass adminpass userpass bindpass keypass storepass sshpass " +
		"authpass smtppass redispass pgpass apikey accesskey secretkey privatekey privkey authkey appkey masterkey " +
		"licensekey sharedkey signingkey encryptionkey"
	// kindsOfKey and usesOfKey make a secret of the word key, which otherwise names an entry of a map.
	kindsOfKey = "api app secret master auth tls ssl ssh client server account session routing service integration " +
		"admin root deploy hmac jwt webhook write consumer subscription ingest ingestion insert agent cookie cipher " +
		"application age instrumentation sdk functions genie"
	// usesOfKey hint at one even without that word.
	usesOfKey = "access private priv license licence activation encryption encrypt decryption signing gpg pgp shared " +
		"preshared aes fernet gossip unseal recovery registration enrollment join"
)

// credentialIndex finds the last word that means a secret, or returns -1.
func credentialIndex(words []string) int {
	for i, word := range slices.Backward(words) {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		// secretKeys lists the names inside a Secret.
		if meansSecret(words[0], before, word) && (word != "keys" || before != "secret") {
			return i
		}
	}
	return -1
}

func meansSecret(first, before, word string) bool {
	switch singular := strings.TrimRight(singularOf(word), "0123456789"); singular {
	case "key":
		return oneOf(before, kindsOfKey) || oneOf(before, usesOfKey)
	case "string":
		return oneOf(before, "connection conn community")
	case "data":
		return before == "string" || before == "key" || first == "secure"
	case "cookie":
		return oneOf(before, "erlang erl release")
	case "team":
		return before == "honeycomb"
	case "url":
		return before == "webhook" || before == "api" && first == "slack"
	case "seed":
		return oneOf(before, "recovery totp otp nkey")
	case "pass":
		return !oneOf(before, "proxy fastcgi uwsgi grpc scgi") // nginx passes a request on
	case "onepassword":
		return false
	default:
		return oneOf(strings.TrimRight(word, "0123456789"), secretWords) || hasSuffixOf(singular, secretEndings)
	}
}

func singularOf(word string) string {
	if strings.HasSuffix(word, "ss") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// namesAnObject spots existingSecret, imagePullSecrets and their like, which hold a Secret's name.
func namesAnObject(words []string, at int) bool {
	return slices.Contains(words, "existing") || at > 0 && strings.TrimSuffix(words[at], "s") == "secret" &&
		oneOf(words[at-1], "pull from tls ca cert certs certificate external sealed inject target")
}

// isName spots the name of a Secret or of its entry, where the key alone would allow the secret itself. The words
// must say what is kept there: my-secret-key is as likely to be a password.
func isName(label, text string) bool {
	if oneOf(label, "key secretKey") || strings.HasSuffix(label, "SecretKey") {
		return (entryName().MatchString(text) || label == "key" && text == "password") && !isGibberish(text)
	}
	return hasSuffixOf(label, "secret Secret SECRET") && isObjectName(text) &&
		objectWords().MatchString(strings.Join(splitWords(label), " ")+" -"+text+"-")
}

func isObjectName(text string) bool {
	return objectName().MatchString(text) && !slices.ContainsFunc(strings.Split(text, "-"), isGibberish)
}

var (
	entryName = lazily(`^(?:[a-z]+[._-])+(?:password|token|user|url|id)$|^(?:token|username|host|port|database)$|` +
		`^(?:[A-Z]+_)+(?:PASSWORD|TOKEN|USER|URL|ID)$|^[\w/-]+\.(?:key|pem)$`)
	objectName  = lazily(`^(?:(?:[a-z][a-z\d]{0,11}|\$\{\w+\})-)+[a-z][a-z\d]{0,11}$`)
	objectWords = lazily(`\b(?:config|ssh|certificates|credentials|password|env) secret |-(?:tls|ssh|certs?|creds)-`)
)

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
		case i == 0 || !unicode.IsUpper(r):
		case !unicode.IsUpper(runes[i-1]), i+1 < len(runes) && unicode.IsLower(runes[i+1]):
			cut(i, i)
		}
	}
	cut(len(runes), 0)
	return words
}

// oneOf reports whether a word is in a list of words with spaces between them.
func oneOf(word, list string) bool {
	if word == "" || !strings.Contains(list, word) { // which is quick, and settles most
		return false
	}
	for choice := range strings.SplitSeq(list, " ") {
		if choice == word {
			return true
		}
	}
	return false
}

// hasSuffixOf takes a list of words that have two letters or more.
func hasSuffixOf(word, list string) bool {
	if len(word) < 2 || !strings.HasSuffix(list, word[len(word)-2:]) && !strings.Contains(list, word[len(word)-2:]+" ") {
		return false
	}
	for choice := range strings.SplitSeq(list, " ") {
		if strings.HasSuffix(word, choice) {
			return true
		}
	}
	return false
}
