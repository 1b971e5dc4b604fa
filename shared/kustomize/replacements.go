package kustomize

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

func (f *folder) replace() {
	var applied []types.ReplacementField
	skipped := len(f.result.Skipped)
	apply := func(replacement types.Replacement, written *values.Node) {
		if f.lacksObjects && replacement.Source != nil && f.sourceOf(replacement.Source) == nil {
			f.result.Skipped = append(f.result.Skipped, written.Origin)
		} else if replacement.Targets != nil {
			applied = append(applied, types.ReplacementField{Replacement: replacement})
			f.applyReplacement(replacement, written)
		}
	}
	for i, entry := range f.spec.Replacements {
		item := f.item("replacements", i)
		if entry.Path == "" {
			apply(entry.Replacement, item)
			continue
		}
		name, err := f.file(entry.Path, item.Origin)
		if f.problems.Add(err); err != nil {
			continue
		}
		documents, _ := f.builder.Declared(name) // kustomize reports what it cannot read
		f.result.Steps = append(f.result.Steps, documents...)
		for _, document := range documents {
			for _, written := range slices.Concat([]*values.Node{document}, document.Items) {
				var replacement types.Replacement
				if data, err := json.Marshal(written.Plain()); err == nil && yaml.Unmarshal(data, &replacement) == nil {
					apply(replacement, written)
				}
			}
		}
	}
	if len(f.result.Skipped) > skipped {
		f.spec.Replacements = applied
	}
}

// applyReplacement gives each target the line of the value that is copied into it.
func (f *folder) applyReplacement(replacement types.Replacement, written *values.Node) {
	value := cmp.Or(written.Find("sourceValue"), f.sourceOf(replacement.Source))
	if value == nil {
		value = textAt("", written)
	}
	value = values.Rewrite(viaPatch(value), func(n *values.Node) { n.Replaced = nil })
	f.result.Copied = append(f.result.Copied, value)
	if from := replacement.Source; from != nil && value.Text != "" && f.isSecretData(from) {
		f.result.Secrets = append(f.result.Secrets, value.Text) // the Secret itself may be left out of the output
	}
	for _, target := range replacement.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		options := cmp.Or(target.Options, &types.FieldOptions{})
		paths := target.FieldPaths
		if len(paths) == 0 {
			paths = []string{types.DefaultReplacementFieldPath}
		}
		for _, o := range f.replacedIn(target) {
			for _, path := range paths {
				for _, field := range o.matching(path, options.Create) {
					o.write(field, splice(o.get(field), value, options))
				}
			}
		}
	}
}

func (f *folder) isSecretData(source *types.SourceSelector) bool {
	isSecret := func(id resid.ResId) bool { return id.IsSelectedBy(source.ResId) && id.Kind == "Secret" }
	section, _, _ := strings.Cut(strings.TrimPrefix(source.FieldPath, "."), ".")
	return (section == "data" || section == "stringData") && len(f.having(isSecret)) > 0
}

func (f *folder) sourceOf(source *types.SourceSelector) *values.Node {
	if source == nil {
		return nil
	}
	for _, o := range f.having(func(id resid.ResId) bool { return id.IsSelectedBy(source.ResId) }) {
		if fields := o.existing(cmp.Or(source.FieldPath, types.DefaultReplacementFieldPath)); len(fields) > 0 {
			value := o.get(fields[0])
			if options := source.Options; options != nil && options.Delimiter != "" {
				parts := strings.Split(value.Text, options.Delimiter)
				return textAt(parts[max(0, min(options.Index, len(parts)-1))], value)
			}
			return value
		}
	}
	return nil
}

func (f *folder) replacedIn(target *types.TargetSelector) []*object {
	if slices.Contains(target.Reject, nil) {
		return nil
	}
	pattern, err := types.NewTargetSelectorRegex(target)
	if err != nil {
		return nil // kustomize reports it
	}
	return slices.DeleteFunc(f.having(pattern.Selects), func(o *object) bool {
		isRejected := slices.ContainsFunc(target.Reject, func(reject *types.Selector) bool {
			return reject.LabelSelector+reject.AnnotationSelector != "" && o.matchesMetadata(reject)
		})
		return isRejected || pattern.RejectsAny(o.ids) || !o.matchesMetadata(target.Select)
	})
}

// splice returns the value, or with a delimiter the old text with the value as one of its parts.
func splice(old, value *values.Node, options *types.FieldOptions) *values.Node {
	if options.Delimiter == "" {
		return value
	}
	parts := strings.Split(old.TextAt(), options.Delimiter)
	switch i := options.Index; {
	case i < 0:
		parts = slices.Insert(parts, 0, value.Text)
	case i >= len(parts):
		parts = append(parts, value.Text)
	default:
		parts[i] = value.Text
	}
	return textAt(strings.Join(parts, options.Delimiter), value)
}

func (o *object) existing(path string) []manifest.Field { return o.matching(path, false) }

// matching returns the fields that a path such as spec.containers.[name=web].args.* leads to. With create, they need
// not exist. A path that goes on inside a text ends at the text.
func (o *object) matching(path string, create bool) []manifest.Field {
	fields := []manifest.Field{nil}
	for _, token := range utils.SmarterPathSplitter(path, ".") {
		var below []manifest.Field
		for _, field := range fields {
			node := o.get(field)
			_, notIndex := strconv.Atoi(token)
			switch {
			case node != nil && node.Kind == values.Scalar:
				below = append(below, field)
			case notIndex == nil || token == "*" || kyaml.IsListIndex(token):
				below = append(below, matchingItems(field, node.ItemsAt(), token, create)...)
			case create || node.Find(token) != nil:
				below = append(below, field.Key(token))
			}
		}
		fields = below
	}
	return fields
}

func matchingItems(list manifest.Field, items []*values.Node, token string, create bool) (fields []manifest.Field) {
	key, wanted, hasKey := strings.Cut(strings.Trim(token, "[]"), "=")
	for i, item := range items {
		text := item.TextAt(key)
		if key == "" {
			text = item.Text
		}
		isWanted := token == "*" || token == strconv.Itoa(i)
		if hasKey {
			isWanted, _ = regexp.MatchString(wanted, text) // kustomize reports a bad pattern
		}
		if isWanted {
			fields = append(fields, list.Item(i))
		}
	}
	if fields == nil && create && token != "*" {
		return []manifest.Field{list.Item(len(items))}
	}
	return fields
}
