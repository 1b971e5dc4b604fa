package engine

import (
	"errors"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// Read parses a values file of the user's. The values are Helm's, and the positions ours.
// The findings are keys that are given twice.
func Read(e Engine, file source.Span) (*values.Node, diag.List, error) {
	// Ours goes first, because it enforces the limits.
	placed, findings, err := positions(e, file)
	if finding, ok := errors.AsType[*diag.Finding](err); ok && finding.Rule != diag.RuleSyntax {
		return nil, nil, err
	}
	tree, err := e.Parse(file.Data)
	if err != nil {
		return nil, nil, explainRefusal(e, file, err)
	}
	return values.Bind(tree, placed, file.Origin), findings, nil
}

// positions reads a file as the parts that Helm reads, merged.
func positions(e Engine, file source.Span) (*values.Node, diag.List, error) {
	documents, findings, err := values.Dialect{Key: values.KeyInYAML11, MergeInPlace: true, Split: e.documents}.Parse(file)
	if err != nil {
		return nil, nil, err
	}
	var merged *values.Node
	for _, document := range documents {
		if document.Kind != values.Map {
			return nil, nil, diag.Errorf(document.Origin, "a values file holds a map, and this is %s", document.Kind).
				Under(diag.RuleSyntax, "").Fix("write key: value lines, with a space after the colon")
		}
		merged = values.Merge(merged, document)
	}
	return merged, findings, nil
}

// explainRefusal finds the place and the cause of an error of Helm's reader, whose text may quote a secret.
func explainRefusal(e Engine, file source.Span, refusal error) error {
	if e.Major() == 4 && source.IsUTF16(file.Data) {
		return diag.Errorf(file.Origin, "the file is saved as UTF-16, which Helm 4 cannot read").
			Under(diag.RuleSyntax, "").Fix("save it as UTF-8")
	}
	root, findings, err := positions(e, file)
	if err != nil {
		return err
	}
	findings = slices.DeleteFunc(findings, func(f *diag.Finding) bool { return f.Rule != diag.RuleSyntax })
	if len(findings) > 0 {
		return findings
	}
	if finding := unreadableValue(e, root); finding != nil {
		return finding.Under(diag.RuleSyntax, "")
	}
	// The libraries put the user's text in quotes or after "key:", so the message is cut there.
	cause, _, _ := strings.Cut(refusal.Error(), ", key:")
	if at := strings.IndexAny(cause, "`'\""); at >= 0 {
		cause = cause[:at]
	}
	if strings.Contains(cause, "separator") {
		cause = "text follows a --- on the same line"
	}
	return diag.Errorf(file.Origin, "Helm %d cannot read the file: %s", e.Major(), cause).
		Under(diag.RuleSyntax, "").Fix("quote keys and values that are meant as text")
}

// unreadableValue finds a scalar that is good YAML and that Helm refuses, such as .inf or !!int x.
func unreadableValue(e Engine, node *values.Node) *diag.Finding {
	if node == nil {
		return nil
	}
	isSuspect := node.Tag != "" || !node.Quoted && strings.Contains(node.Text, ".")
	if node.Kind == values.Scalar && isSuspect && !strings.ContainsAny(node.Text, "\n:#") {
		if _, err := e.Parse([]byte("key: " + node.Tag + " " + node.Text)); err != nil {
			return diag.Errorf(node.ValueAt, "Helm cannot turn this value into JSON").
				Fix("quote it, and remove its tag if it has one")
		}
	}
	for _, child := range node.Parts() {
		if finding := unreadableValue(e, child); finding != nil {
			return finding
		}
	}
	return nil
}
