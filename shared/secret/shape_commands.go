package secret

import (
	"path"
	"strings"

	"kustz-valtrace/shared/lists"
)

// commandLine reads the words of a command, in a list of arguments or in a script, and spots its passwords.
type commandLine struct {
	names verdicts
	// passwordFlags are the short flags with which the last known program takes a password.
	passwordFlags string
	program       string
	previous      string
	// followsAddress says that the previous word came after a URL.
	followsAddress bool
}

// passwordFlagsOf knows the programs that take a password under a flag which means other things elsewhere.
func passwordFlagsOf(program string) string {
	switch program {
	case "mongo", "mongosh", "mongodump", "mongorestore", "mongoimport", "mongoexport", "sshpass", "login", "cqlsh",
		"cypher-shell", "rabbitmqadmin":
		return "-p"
	case "redis-cli", "valkey-cli", "keydb-cli", "redis-benchmark":
		return "-a"
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd":
		return "-w"
	case "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "ipmitool", "zip", "unzip":
		return "-P"
	case "openssl":
		return "-k -passin -passout"
	}
	return ""
}

func isMySQL(name string) bool {
	return strings.HasPrefix(name, "mysql") || strings.HasPrefix(name, "mariadb")
}

// next takes one word. If it holds a secret, it returns where in the word that starts.
func (c *commandLine) next(word string) (start int, isSecret bool) {
	flag := c.previous
	c.previous = word
	followsUser := c.followsAddress
	c.followsAddress = c.program == "mc" && strings.Contains(flag, "://") && !isFlag(word)
	switch {
	case word == "":
	case followsUser && !oneOf(word, "&& || | ;"): // mc alias set NAME URL USER PASSWORD
		return 0, true
	case isFlag(flag) && !isSurelyFlag(word) && c.takesPassword(flag, word):
		if c.program == "sshpass" {
			c.passwordFlags = "" // what follows is another command
		}
		return 0, true
	case oneOf(flag, "-u --user -U --proxy-user -a"):
		return passwordInLogin(word)
	case strings.HasPrefix(word, "--user="):
		return passwordInLogin(word)
	case strings.HasPrefix(word, "-p") && len(word) > 2 && !strings.Contains(word, "="):
		return 2, isMySQL(c.program) || looksRandom(word[2:])
	case oneOf(word, "&& || | ;"):
		c.program, c.passwordFlags = "", ""
	case !isFlag(word) && flag != "-u":
		if name := path.Base(word); passwordFlagsOf(name) != "" || isMySQL(name) || name == "mc" {
			c.program, c.passwordFlags = name, passwordFlagsOf(name)
		}
	}
	return 0, false
}

func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && !strings.ContainsAny(word, "=$ \n")
}

// isSurelyFlag leaves room for a password that starts with a dash.
func isSurelyFlag(word string) bool {
	return strings.HasPrefix(word, "--") || len(word) == 2 && word[0] == '-'
}

func (c *commandLine) takesPassword(flag, word string) bool {
	return oneOf(flag, c.passwordFlags) || c.names.of(flag).covers(word) && !strings.HasSuffix(flag, "-stdin")
}

// passwordInLogin takes user:password, and leaves the user:group of a container and the host:port of an address.
func passwordInLogin(word string) (start int, isSecret bool) {
	user, password, _ := strings.Cut(word, ":")
	isPort := isDigits(password) && len(password) < minDigits
	return len(user) + 1, !isPort && !strings.HasPrefix(password, "//") && !oneOf(password, "root nogroup nobody")
}

// commandLines finds the passwords among the arguments of a command or a script.
func (s *scanner) commandLines() {
	start, end := 0, 0
	for line := range strings.Lines(s.text) {
		end += len(line)
		isContinued := strings.HasSuffix(strings.TrimSpace(line), `\`)
		if isContinued && end < len(s.text) {
			continue
		}
		if text := s.text[start:end]; holdsFlag(text) || holdsAny(text, "mc alias set", "mc config host") {
			s.command(span{start, end})
		}
		start = end
	}
}

// holdsFlag spares most lines the splitting into words, and with them dashboards, which are one very long line.
func holdsFlag(text string) bool {
	for at := range len(text) {
		startsWord := text[at] == '-' && (at == 0 || strings.IndexByte(" \t\n\"'[,", text[at-1]) >= 0)
		if startsWord && runEnd(strings.TrimLeft(text[at:], "-"), 0, "") > 0 {
			return true
		}
	}
	return false
}

func (s *scanner) command(line span) {
	command, text := commandLine{names: s.names}, s.text[line.start:line.end]
	// A command that speaks of a secret may take it by its position, or from a pipe.
	takesSecret := s.names.mentionsCredential(text)
	for _, at := range splitArguments(text) {
		word := text[at.start:at.end]
		isOperand := !isFlag(command.previous) && !isFlag(word) && !strings.ContainsAny(word, "=/$(")
		if start, isSecret := command.next(word); isSecret {
			from := line.start + at.end - len(strings.TrimLeft(word[start:], `"'`))
			s.add(from, from+len(strings.Trim(word[start:], `"'`)))
		} else if takesSecret && isOperand && possible.covers(word) {
			s.add(line.start+at.start, line.start+at.end)
		}
	}
}

// A word in quotes counts as one, if it holds no further flag: then it is a command of its own, as after sh -c.
var argument = lazily(`"((?:[^"\s]|[ \t][^"\s-])+)"|'((?:[^'\s]|[ \t][^'\s-])+)'|` +
	`(\{\{.*?\}\}|\$\([^)\n]*\)|[^\s"'\\,\[\]](?:\S*[^\s"',;\]])?)`)

// splitArguments finds the words of a text, without the quotes and commas around them.
func splitArguments(text string) (words []span) {
	return lists.Map(argument().FindAllStringSubmatchIndex(text, -1), firstGroup)
}
