package inputs

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

type entry struct {
	key  string
	node *values.Node
}

const toLiterals = "a generator under literals reads YAML, with quotes, escapes and values of several lines"

// parseEnvFile reads KEY=value lines as kustomize does, and reports those that would not mean
// what their author thinks. No message repeats any part of a line.
func parseEnvFile(file *source.File) ([]entry, diag.List) {
	var entries []entry
	var findings diag.List
	lines := strings.Split(file.Text(), "\n")
	for n := 0; n < len(lines); n++ {
		at := diag.InFile(file.Name).At(n+1, 0)
		line := strings.TrimLeftFunc(strings.TrimSuffix(lines[n], "\r"), unicode.IsSpace)
		if finding := unreadableLine(lines[n], at); finding != nil {
			return entries, append(firstOfEachKind(findings), finding.Under("env-file", ""))
		}
		if line == "" || line[0] == '#' {
			continue
		}
		key, value, hasValue := strings.Cut(line, "=")
		finding := lineProblem(key, value, hasValue, at)
		more := continuation(value, lines[n+1:])
		n += more
		if more > 0 {
			finding = diag.Errorf(at, "the value goes on in the next line, and an env file has one line for each key").
				Fix(toLiterals)
		}
		if finding != nil {
			findings.Add(finding.Under("env-file", ""))
		}
		if finding == nil || finding.Severity != diag.Error {
			entries = append(entries, entry{key, values.FromPlain(value, at)})
		}
	}
	return entries, firstOfEachKind(findings)
}

// firstOfEachKind keeps the first finding of each kind: a file that was written for a shell has the same on every line.
func firstOfEachKind(findings diag.List) diag.List {
	seen := map[string]int{}
	findings = slices.DeleteFunc(findings, func(f *diag.Finding) bool {
		seen[f.Message]++
		return seen[f.Message] > 1
	})
	for _, f := range findings {
		if n := seen[f.Message]; n > 1 {
			f.Message += fmt.Sprintf(" (the first of %d such lines)", n)
		}
	}
	return findings
}

func unreadableLine(line string, at diag.Origin) *diag.Finding {
	switch {
	case len(line) >= bufio.MaxScanTokenSize:
		return diag.Errorf(at,
			"the line is over the limit of 64 KiB; kustomize would drop it and all later lines, silently").
			Fix("carry the value with a generator under files or literals")
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		return diag.Errorf(at, "the line is not UTF-8 text").Fix("save the file as UTF-8")
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		return diag.Errorf(at, "a carriage return stands inside the line").
			Fix("save the file with LF or CRLF line ends")
	}
	return nil
}

func lineProblem(key, value string, hasValue bool, at diag.Origin) *diag.Finding {
	switch words := strings.Fields(key); {
	case len(words) > 1 && words[0] == "export":
		return diag.Errorf(at, "export would become part of the key").Fix("remove it: this is no shell script")
	case len(words) == 1 && words[0] != key:
		return diag.Errorf(at, "the space would become part of the key").
			Fix("write KEY=value, with no space around the =")
	case len(words) > 1 && strings.HasSuffix(words[0], ":"):
		return diag.Errorf(at, "this line is YAML, and the file takes KEY=value").Fix(toLiterals)
	case !hasValue:
		return diag.Warnf(at, "the line has no =, so its key gets an empty value").
			Fix("write KEY=value, or KEY= for an empty one")
	case strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'"):
		return diag.Warnf(at, "the quotes are kept as part of the value").Fix("remove them; %s", toLiterals)
	case strings.Contains(value, `\n`):
		return diag.Warnf(at, `\n is kept as two characters`).Fix(toLiterals)
	case strings.Contains(value, " #"):
		return diag.Warnf(at, "what follows the # is kept as part of the value").
			Fix("put a comment on a line of its own")
	case strings.TrimSpace(value) != value:
		return diag.Warnf(at, "the space around the value is kept as part of it").Fix("remove it")
	}
	return nil
}

// continuation counts the later lines that a shell would take as part of the value.
func continuation(value string, later []string) int {
	if value != "" && (value[0] == '"' || value[0] == '\'') && strings.Count(value, value[:1]) == 1 {
		// The first line with that quote closes it, unless it has a pair of its own.
		i := slices.IndexFunc(later, func(line string) bool { return strings.Contains(line, value[:1]) })
		if i >= 0 && strings.Count(later[i], value[:1])%2 == 1 {
			return i + 1
		}
	}
	n := 0
	for ; strings.HasSuffix(value, `\`) && n < len(later) && strings.TrimSpace(later[n]) != ""; n++ {
		value = strings.TrimSuffix(later[n], "\r")
	}
	return n
}
