package values

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"kustz-valtrace/shared/lists"
)

// Digest is the same for two plain trees only if a template cannot tell them apart, as it can 1 from 1.0.
func Digest(tree map[string]any) string {
	sum := sha256.Sum256(appendSpelled(nil, tree))
	return string(sum[:])
}

func appendSpelled(text []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		text = append(text, '{')
		for _, name := range lists.Keys(value) {
			text = appendSpelled(appendSpelled(text, name), value[name])
		}
		return append(text, '}')
	case []any:
		text = append(text, '[')
		for _, item := range value {
			text = appendSpelled(text, item)
		}
		return append(text, ']')
	case string:
		text = strconv.AppendInt(text, int64(len(value)), 10)
		return append(append(text, ':'), value...)
	}
	return fmt.Appendf(text, "(%T %[1]v)", value)
}
