package sops

import (
	"regexp"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// A file's metadata holds one rule, which says the keys that sops encrypts: all but some, or only some.

// Check finds the values that were typed into the file without sops, which sops and Flux then refuse to decrypt.
func (f *File) Check() diag.List {
	var findings diag.List
	if f.rule("encrypted_comment_regex") != "" || f.rule("unencrypted_comment_regex") != "" {
		return nil // comments decide, and they are encrypted too
	}
	for _, document := range f.Documents {
		visitPlain(document, nil, func(path values.Path, node *values.Node) {
			if f.selects(path) && !f.exempts(path) {
				findings.Add(diag.Errorf(node.Origin, "this value is plain text in an encrypted file, so sops refuses the file").
					Under("sops", "").Fix("remove the line, and add the value with sops edit %s", f.Name))
			}
		})
	}
	return findings
}

// ShowsValues reports whether one of the file's documents has a readable value outside some top-level fields.
// A key that the file exempts by name, such as host_unencrypted, was declared public, and does not count.
func (f *File) ShowsValues(document *values.Node, except ...string) bool {
	found := false
	visitPlain(document, nil, func(path values.Path, _ *values.Node) {
		excepted := len(path) > 0 && slices.Contains(except, path[0])
		found = found || !excepted && !f.exempts(path)
	})
	return found
}

// HidesAll reports whether no document shows a value.
func (f *File) HidesAll() bool {
	return !slices.ContainsFunc(f.Documents, func(document *values.Node) bool { return f.ShowsValues(document) })
}

func visitPlain(node *values.Node, path values.Path, visit func(values.Path, *values.Node)) {
	if node.Kind == values.Scalar && node.Text != "" && !IsCiphertext(node.Text) {
		visit(path, node)
	}
	for _, item := range node.Items {
		visitPlain(item, path, visit)
	}
	for name, field := range node.Fields {
		visitPlain(field, path.Child(name), visit)
	}
}

func (f *File) rule(name string) string { return f.metadata.TextAt(name) }

func (f *File) selects(path values.Path) bool {
	suffix, pattern := f.rule("encrypted_suffix"), f.rule("encrypted_regex")
	return suffix == "" && pattern == "" || matches(path, suffix, pattern)
}

func (f *File) exempts(path values.Path) bool {
	return matches(path, f.rule("unencrypted_suffix"), f.rule("unencrypted_regex"))
}

// matches tries each key on the path, as sops does.
func matches(path values.Path, suffix, pattern string) bool {
	return slices.ContainsFunc(path, func(key string) bool {
		if pattern == "" {
			return suffix != "" && strings.HasSuffix(key, suffix)
		}
		matched, _ := regexp.MatchString(pattern, key) // to sops, too, a bad pattern matches nothing
		return matched
	})
}
