package secret

import (
	"strings"

	"kustz-valtrace/shared/values"
)

// place is a position in a tree, and what the way there says about secrecy.
type place struct {
	path      values.Path
	sensitive bool
	inside    bool // below a container of secrets
	inList    bool
	data      bool // in a Secret's data, where even "name" is secret
}

func (v verdicts) placeOf(path values.Path) place {
	at := place{path: path}
	for _, name := range path {
		at.sensitive, at.inside = v.step(name, at.inside)
	}
	return at
}

// rewrite copies a value, passing each scalar that could be a secret through change.
// Nulls, booleans and empty strings give nothing away, and are what one needs to see when a password is missing.
func (v verdicts) rewrite(at place, value any, change func(place, any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for name, field := range value {
			below := place{path: at.path.Child(name), inList: at.inList, data: at.data || secretByNeighbour(value, name)}
			below.sensitive, below.inside = v.step(name, at.inside)
			below.sensitive = below.sensitive || below.data || name == "key" && holdsKey(at.path, value)
			copied[name] = v.rewrite(below, field, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			below := at
			below.inList = true
			below.sensitive = at.sensitive || i > 0 && isCredentialFlag(value[i-1]) && !isFlag(item)
			copied[i] = v.rewrite(below, item, change)
		}
		return copied
	case nil, bool:
		return value
	}
	if value == "" {
		return value
	}
	return change(at, value)
}

// secretByNeighbour spots {name: DB_PASSWORD, value: …} and the data of a Secret.
func secretByNeighbour(parent map[string]any, name string) bool {
	switch name {
	case "value":
		variable, _ := parent["name"].(string)
		key, _ := parent["key"].(string)
		return IsCredential(variable) || IsCredential(key)
	case "data", "stringData":
		return parent["kind"] == "Secret"
	case "kubectl.kubernetes.io/last-applied-configuration":
		return true // repeats the whole object
	}
	return false
}

// holdsKey spots api: {key: …} and tls: {key: …}, unless that names a file or an entry of a Secret.
func holdsKey(path values.Path, parent map[string]any) bool {
	key, _ := parent["key"].(string)
	return len(path) > 0 && IsCredential(path[len(path)-1]+"_key") && judge(path[len(path)-1]) != metadata && !strings.HasSuffix(key, ".key") && !strings.HasSuffix(key, ".pem") &&
		parent["name"] == nil && parent["secretName"] == nil
}

func isFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "--")
}

// isCredentialFlag spots the first half of [--password, …].
func isCredentialFlag(item any) bool {
	text, _ := item.(string)
	return strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") && IsCredential(text)
}
