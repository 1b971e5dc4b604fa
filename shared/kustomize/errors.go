package kustomize

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// Rule marks what kustomize refuses.
const Rule = "kustomize"

func refusal(at diag.Origin, format string, args ...any) *diag.Finding {
	return diag.Errorf(at, format, args...).Under(Rule, "")
}

var errNotHere = errors.New("this field takes only local ones")

func notFetched(origin diag.Origin, reason error) error {
	return refusal(origin, "this file is remote, and is not fetched: %v", reason).
		Fix("download it into the repository")
}

var unknownField = regexp.MustCompile(`unknown field "([\w.-]+)"`)

func (f *folder) explainDecoding(err error) error {
	match := unknownField.FindStringSubmatch(err.Error())
	if match == nil {
		return refusal(f.node.Origin, "kustomize cannot read this file: %s", withoutValues(err.Error()))
	}
	origin := f.node.Origin
	f.node.Each(func(n *values.Node) {
		if field := n.Fields[match[1]]; field != nil && (origin == f.node.Origin || field.Origin.Line < origin.Line) {
			origin = field.Origin
		}
	})
	return refusal(origin, "kustomize knows no field %s", match[1]).Fix("check its spelling")
}

// kustomize's errors are text, which quotes whole patches and literals. These find what is safe to repeat.
var (
	wrappers     = regexp.MustCompile(`(?s)^.*(of path '[^']*'|from path '[^']*'|accumulating \w+|err='.*'): \\*"?`)
	missingPatch = regexp.MustCompile(`no matches for Id (\w+)\.[^/\s]*/(\S+)\.[^.\s]+;`)
	missingPath  = regexp.MustCompile(`(?:doc is missing (?:path|key): \\*"?|testing value )(/[^\s:"\\]*)`)
	duplicateID  = regexp.MustCompile(`already registered id: (\w+)\.[^/\s]*/(\S+)\.[^.\s]+`)
)

func withoutValues(message string) string {
	message = wrappers.ReplaceAllString(message, "")
	if end := strings.IndexAny(message, "\"'`\n{["); end >= 0 {
		message = message[:end]
	}
	return strings.TrimRight(message, ` :\`)
}

// explain finds the line behind an error of kustomize's.
func (t *Trace) explain(err error) error {
	message := err.Error()
	finding := refusal(t.origin, "kustomize cannot build %s: %s", t.dir, withoutValues(message)).
		Fix("run kustomize build on it for the whole message")
	if match := missingPatch.FindStringSubmatch(message); match != nil {
		finding.Message = "this patch is for " + match[1] + " " + match[2] + ", and there is no such object"
		finding.Hint = "check its apiVersion, name and namespace, or give it a target"
		blame(finding, t.patchParts, isNamed(match[1], match[2]))
	} else if match := missingPath.FindStringSubmatch(message); match != nil {
		finding.Message = "this operation does not apply at " + match[1]
		finding.Hint = "check the path; add makes only its last key"
		blame(finding, t.patchParts, func(operation *values.Node) bool { return operation.TextAt("path") == match[1] })
	} else if match := duplicateID.FindStringSubmatch(message); match != nil {
		finding.Message = match[1] + " " + match[2] + " is declared twice in " + t.dir
		finding.Hint = "keep one of them, or make the other a patch"
		blame(finding, t.declared, isNamed(match[1], match[2]))
	}
	return finding
}

// blame moves a finding to the last of the nodes that passes a test.
func blame(finding *diag.Finding, nodes []*values.Node, test func(*values.Node) bool) {
	for _, node := range slices.Backward(nodes) {
		if test(node) {
			finding.Origin = node.Origin
			return
		}
	}
}

func isNamed(kind, name string) func(*values.Node) bool {
	return func(object *values.Node) bool {
		return object.TextAt("kind") == kind && object.TextAt("metadata", "name") == name
	}
}
