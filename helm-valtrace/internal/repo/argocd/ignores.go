package argocd

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// ignores follows Normalize in Argo CD's util/argo/normalizers.
func (t *tree) ignores(spec *values.Node) (all []deploy.Ignore) {
	for _, item := range spec.ItemsAt("ignoreDifferences") {
		selects := func(id manifest.ID) bool {
			isGroup, _ := path.Match(item.TextAt("group"), id.Group) // a bad glob matches nothing
			isKind, _ := path.Match(item.TextAt("kind"), id.Kind)
			return isGroup && isKind && cmp.Or(item.TextAt("name"), id.Name) == id.Name &&
				cmp.Or(item.TextAt("namespace"), id.Namespace) == id.Namespace
		}
		for _, pointer := range item.ItemsAt("jsonPointers") {
			field := values.ParsePointer(pointer.Text)
			all = append(all, deploy.Ignore{Selects: selects, Field: field, Origin: t.placeOf(pointer)})
		}
		for _, jq := range item.ItemsAt("jqPathExpressions") {
			all = append(all, deploy.Ignore{Selects: selects, Field: jqSteps(jq.Text), Origin: t.placeOf(jq)})
		}
	}
	return all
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
