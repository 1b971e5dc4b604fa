package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

// RuleQuotedArgument marks quotes that were written for a shell, where none reads them.
const RuleQuotedArgument = "quoted-argument"

var (
	// A comma is left out, because a flag that takes a list is often read as CSV, which does remove quotes.
	// So are brackets, which show a text in the program's own syntax.
	quotedArgument = regexp.MustCompile(`^(--?\w[\w.-]*=)?("[^",{}\[\]]*"|'[^'{}\[\]]*')$`)
	shell          = regexp.MustCompile(`^(.*/)?(a|ba|da|k|z|pw)?sh$|(?i)^(powershell|cmd)(\.exe)?$`)
)

// QuotedArguments returns the arguments of an object's containers whose quotes reach the program.
func QuotedArguments(object *values.Node) (found []*values.Node) {
	manifest.WalkNodes(object, func(field manifest.Field, container *values.Node) {
		if len(field) < 2 || !strings.HasSuffix(strings.ToLower(field[len(field)-2].Name), "containers") {
			return
		}
		words := slices.Concat(container.ItemsAt("command"), container.ItemsAt("args"))
		if slices.ContainsFunc(words, func(word *values.Node) bool { return shell.MatchString(word.Text) }) {
			return
		}
		found = append(found, lists.Filter(words, func(w *values.Node) bool { return quotedArgument.MatchString(w.Text) })...)
	})
	return found
}

// QuotedArgument is the finding for one of those, at the line that wrote it. It holds no value.
func QuotedArgument(at diag.Origin, key string, object manifest.ID) *diag.Finding {
	return diag.Warnf(at, "these quotes become part of an argument in %s, because no shell reads it", object).
		Under(RuleQuotedArgument, key).
		Fix("take them out, or put them around the whole item")
}

func (o Object) quotedArguments() (findings diag.List) {
	for _, word := range QuotedArguments(o.Node) {
		flag, _, _ := strings.Cut(word.Text, "=")
		if !strings.HasPrefix(flag, "-") {
			flag = "args"
		}
		findings.Add(QuotedArgument(word.Origin, o.ID().String()+" "+flag, o.ID()))
	}
	return findings
}
