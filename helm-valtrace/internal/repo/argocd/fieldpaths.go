package argocd

import (
	"cmp"
	"regexp"
	"strings"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/lists"
)

// pointerSteps cuts a JSON pointer (RFC 6901).
func pointerSteps(pointer string) []string {
	rest, isPointer := strings.CutPrefix(pointer, "/")
	if !isPointer {
		return nil
	}
	return lists.Map(strings.Split(rest, "/"), strings.NewReplacer("~1", "/", "~0", "~").Replace)
}

var jqStep = regexp.MustCompile(`^(?:\.(\w+)|\."([^"\\]+)"|\.?\["([^"\\]+)"\]|\.?\[(\d*)\])\??`)

// jqSteps cuts a jq expression that is only a path. It returns nil for any other, whose fields then count as applied.
func jqSteps(expression string) (steps []string) {
	for rest := strings.TrimSpace(expression); rest != ""; {
		match := jqStep.FindStringSubmatch(rest)
		if match == nil {
			return nil
		}
		steps, rest = append(steps, cmp.Or(append(match[1:], deploy.AnyItem)...)), rest[len(match[0]):]
	}
	return steps
}
