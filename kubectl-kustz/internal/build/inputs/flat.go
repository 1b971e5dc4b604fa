package inputs

import (
	"maps"
	"strings"

	"kustz-valtrace/kubectl-kustz/internal/format/spec"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/sops"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// layered lays flat YAML files over each other, and pairs over them all. A pair that deletes stays, as a Null.
func (r *reader) layered(files []*source.File, pairs map[string]spec.Text, isSecret bool) Entries {
	entries := Entries{}
	for _, file := range files {
		for key, node := range r.flatFile(file) {
			r.learn(key, node, isSecret)
			entries[key] = values.Merge(entries[key], node)
		}
	}
	for key, pair := range pairs {
		if sops.IsCiphertext(pair.Value) {
			r.findings.Add(pair.Errorf("sops", "this value is encrypted, and sops can decrypt it only in its own file").
				Fix("name that file in a generator under secrets"))
		}
		entries[key] = values.Merge(entries[key], pair.Node)
	}
	return entries
}

// DropDeleted removes the keys that a null has deleted, and warns of a null that met nothing.
func (e Entries) DropDeleted(section spec.Place) diag.List {
	var findings diag.List
	maps.DeleteFunc(e, func(_ string, node *values.Node) bool {
		if node.Kind == values.Null && len(node.Replaced) == 0 {
			findings.Add(diag.Warnf(node.Origin, "null deletes a key, and nothing sets this one").
				Under("null", section.Key.String()).Fix(`remove it, or write "null" or "" for text`))
		}
		return node.Kind == values.Null
	})
	return findings
}

func (r *reader) learn(key string, node *values.Node, isSecret bool) {
	if isSecret {
		r.secrets.Add(node.Text)
	} else {
		r.secrets.LearnFrom(node.Origin, values.Path{key}, node.Text)
	}
}

// flatFile reads a YAML map of scalars. Each is exactly its text, even null.
func (r *reader) flatFile(file *source.File) Entries {
	root, findings := spec.ReadYAML(file)
	r.findings = append(r.findings, findings...)
	if root == nil {
		return nil
	}
	if root.Kind != values.Map {
		finding := diag.Errorf(root.ValueAt.At(root.ValueAt.Line, 0), "the file must be a YAML map, and is %s",
			root.Kind).
			Under("type", "").Fix("write KEY: value lines")
		if strings.Contains(root.Text, "=") {
			finding.Hint += "; a generator under envs reads KEY=value lines"
		}
		r.findings.Add(finding)
	}
	root = sops.Content(root)
	entries := Entries{}
	for key, node := range root.Fields {
		at := spec.Place{Node: node, Origin: node.Origin}
		if finding := spec.CheckScalar(at); finding != nil {
			r.findings.Add(finding)
		} else if node.Kind == values.Map || node.Kind == values.List {
			r.findings.Add(at.Errorf("type", "the file must be flat, and this value is %s", node.Kind).
				Fix("quote the value, or write it as a block after |"))
		} else {
			node.Kind = values.Scalar
			node.Value = node.Text
			entries[key] = node
		}
	}
	return entries
}
