// Package grammar parses the short strings of kustz.yml: ports, probes, routes, mounts, references and quantities.
//
// Each parser returns a *diag.Finding with no place, and with the right spelling as its fix.
package grammar

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"kustz-valtrace/shared/diag"
)

func errorf(format string, args ...any) *diag.Finding {
	return diag.Errorf(diag.Origin{}, format, args...)
}

// unknown complains about a word that is none of the choices. The fix shows a choice between before and after.
func unknown(what, word string, choices []string, before, after string) *diag.Finding {
	finding := errorf("%q is not %s", word, what)
	if near, ok := nearest(word, choices); ok {
		return finding.Fix("did you mean %s%s%s?", before, near, after)
	}
	return finding.Fix("choose one of %s", strings.Join(choices, ", "))
}

// nearest also takes swapped letters for a slip, as in upd, which is too short for two edits.
func nearest(word string, choices []string) (string, bool) {
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(strings.ToLower(text)))) }
	i := slices.IndexFunc(choices, func(choice string) bool {
		return slices.Equal(letters(choice), letters(word))
	})
	if i >= 0 {
		return choices[i], true
	}
	return diag.Nearest(word, choices)
}

// ObjectName checks the name of a ConfigMap, a Secret or their like.
func ObjectName(name string) error {
	if validation.IsDNS1123Subdomain(name) != nil {
		return errorf("%q is not a valid name", name).
			Fix("use lower-case letters, digits, dashes and dots, with a letter or digit at each end")
	}
	return nil
}

// ShortName checks the name of a container, a volume or a namespace.
func ShortName(name string) error { return checkLabel(name, "a valid name") }

// ServiceName checks the name of a Service.
func ServiceName(name string) error { return checkLabel(name, "a valid name for a Service") }

func checkLabel(name, what string) error {
	if validation.IsDNS1123Label(name) != nil {
		return errorf("%q is not %s", name, what).
			Fix("use up to 63 lower-case letters, digits and dashes, with a letter or digit at each end")
	}
	return nil
}

// DataKey checks a key of a ConfigMap or a Secret. It does not repeat the key, which may be a stray line of a secret.
func DataKey(key string) error {
	if validation.IsConfigMapKey(key) != nil {
		return errorf("this is not a valid key").Fix("use only letters, digits, dashes, underscores and dots")
	}
	return nil
}

// options reads a=b&c. Nothing is unescaped: the values are names and numbers.
func options(query string, known ...string) (map[string]string, error) {
	found := map[string]string{}
	for option := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(option, "=")
		_, repeated := found[name]
		switch {
		case option == "":
			continue
		case !slices.Contains(known, name):
			return nil, unknown("an option here", name, known, "", "")
		case repeated:
			return nil, errorf("the option %s is given twice", name).Fix("keep one of them")
		}
		found[name] = value
	}
	return found, nil
}

// switchedOn reads an option that may stand alone, as in ?optional.
func switchedOn(found map[string]string, name string) (bool, error) {
	value, given := found[name]
	if value != "" && value != "true" && value != "false" {
		return false, errorf("the option %s takes true or false", name).Fix("write ?%s", name)
	}
	return given && value != "false", nil
}
