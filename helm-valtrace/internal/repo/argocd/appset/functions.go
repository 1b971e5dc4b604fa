package appset

import (
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// functions are those of Argo CD's Go templates. As there, none reads the environment or the network.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	all["normalize"] = normalize
	all["slugify"] = slugify
	all["fromYaml"] = fromYAML[map[string]any]
	all["fromYamlArray"] = fromYAML[[]any]
	all["toYaml"] = func(value any) (string, error) {
		data, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	return all
}

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var (
	notInDNSName = regexp.MustCompile(`[^a-z0-9.-]`)
	separators   = regexp.MustCompile(`[.-]+`)
)

// normalize makes text a DNS name.
func normalize(text string) string {
	name := notInDNSName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

// slugify takes [LENGTH [AT-A-DASH]] TEXT. An argument of another type panics, which a template reports as an error.
func slugify(arguments ...any) string {
	length, atDash := 50, true
	if len(arguments) > 1 {
		length = arguments[0].(int)
	}
	if len(arguments) > 2 {
		atDash = arguments[1].(bool)
	}
	slug := normalize(arguments[len(arguments)-1].(string))
	if !atDash {
		slug = slug[:min(len(slug), length)]
	}
	slug = strings.Trim(separators.ReplaceAllString(slug, "-"), "-")
	if length <= 0 || len(slug) <= length {
		return slug
	}
	if dash := strings.LastIndexByte(slug[:length+1], '-'); dash >= 0 {
		return slug[:dash]
	}
	return slug[:length]
}
