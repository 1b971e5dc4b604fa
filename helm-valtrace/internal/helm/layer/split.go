package layer

import (
	"encoding/json"
	"strconv"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// assignment is one KEY=VALUE of a flag.
type assignment struct {
	// text keeps its final comma, without which Helm reads "a[0].b=" differently.
	text string
	// key is as it was typed, or "" if there is no = sign.
	key string
	// path leads to the value, or to the first list on the way there. index is the item of that list, or -1.
	path  values.Path
	index int
}

func secretKey(one assignment) bool { return secret.IsSensitive(one.path) }

// split cuts a flag where Helm's parser starts on a new key.
func split(kind diag.Kind, argument string) []assignment {
	var all []assignment
	for argument != "" {
		one := assignment{text: argument, index: -1}
		sign := indexUnescaped(argument, "=,")
		if kind == diag.SetLiteral {
			sign = strings.IndexByte(argument, '=')
		}
		if sign >= 0 && argument[sign] == '=' {
			one.key = argument[:sign]
			one.text = argument[:sign+1+valueLength(kind, argument[sign+1:])]
			one.path, one.index = parseKey(kind, one.key)
		}
		all = append(all, one)
		argument = argument[len(one.text):]
	}
	return all
}

func parseKey(kind diag.Kind, key string) (values.Path, int) {
	if kind == diag.SetLiteral {
		key = strings.ReplaceAll(key, `\`, `\\`) // this flag has no escapes
	}
	bracket := indexUnescaped(key, "[")
	if bracket < 0 {
		return values.ParsePath(key), -1
	}
	digits, _, _ := strings.Cut(key[bracket+1:], "]")
	index, _ := strconv.Atoi(digits) // Helm's parser reports a bad one
	return values.ParsePath(key[:bracket]), index
}

// valueLength is the length of the value that rest starts with, and of its comma.
func valueLength(kind diag.Kind, rest string) int {
	end := indexUnescaped(rest, ",")
	switch {
	case kind == diag.SetLiteral:
		return len(rest)
	case kind == diag.SetJSON && !strings.HasPrefix(strings.TrimSpace(rest), ","):
		decoder := json.NewDecoder(strings.NewReader(rest))
		if decoder.Decode(new(json.RawMessage)) != nil {
			return len(rest)
		}
		return len(rest) - len(strings.TrimPrefix(strings.TrimLeft(rest[decoder.InputOffset():], " \t\r\n"), ","))
	case strings.HasPrefix(rest, "{"):
		end = indexUnescaped(rest, "}")
		if end >= 0 && strings.HasPrefix(rest[end+1:], ",") {
			end++
		}
	}
	if end < 0 {
		return len(rest)
	}
	return end + 1
}

func indexUnescaped(text, signs string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(signs, text[i]) >= 0 {
			return i
		}
	}
	return -1
}
