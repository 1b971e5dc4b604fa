// Package valuediff looks inside a value that differs between revisions or environments. A list is one key, and so is
// a long text, so a table of keys alone would hide the item or the line that differs.
package valuediff

import (
	"fmt"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/output"
	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// Version is one side of a comparison, not masked yet.
type Version struct {
	Value   any
	Present bool
	// Node is optional, and gives each part its line.
	Node *values.Node

	masked any
}

// Part is one place that differs, such as env[name=LOG_LEVEL].value. All of it is masked.
type Part struct {
	Key string `secret:"none"`
	// Sides has an entry for each version.
	Sides []Side
}

// Side is a part in one version.
type Side struct {
	Value   any `secret:"none"`
	Present bool
	Origin  diag.Origin
	// Lines is set for a text of several lines, and compares it with the first version that has the part.
	Lines []string `secret:"none"`
}

// Parts lists the places in which the versions of a key differ. It is nil if the values say it best as they are.
// The values are masked whole, because only its neighbours may tell that an item is secret.
func Parts(r *secret.Redactor, path values.Path, versions ...Version) []Part {
	versions = slices.Clone(versions)
	for i := range versions {
		versions[i].masked, _ = r.Value(path, versions[i].Value)
	}
	present := presentOf(versions)
	isLongList := allOfKind(present, values.List) && slices.ContainsFunc(present, Version.isAbridged)
	if !differ(present) || !isLongList && !areTexts(present) {
		return nil
	}
	// A version without the key would make a part of every item.
	parts := partsOf(r.Known(path.String()), present)
	for i, version := range versions {
		for j := range parts {
			if !version.Present {
				parts[j].Sides = slices.Insert(parts[j].Sides, i, Side{})
			}
		}
	}
	return parts
}

func partsOf(key string, versions []Version) []Part {
	present := presentOf(versions)
	switch {
	case !differ(versions):
		return nil
	case differ(present) && allOfKind(present, values.List):
		return itemParts(key, versions)
	case differ(present) && allOfKind(present, values.Map):
		return fieldParts(key, versions)
	}
	return []Part{leaf(key, versions)}
}

func fieldParts(key string, versions []Version) []Part {
	spellings := map[string]string{}
	for _, version := range presentOf(versions) {
		for name := range version.Value.(map[string]any) {
			spellings[name] = values.Path{name}.String()
			if _, isShown := version.masked.(map[string]any)[name]; !isShown {
				spellings[name] = secret.Mask
			}
		}
	}
	var parts []Part
	for _, name := range lists.Keys(spellings) {
		fields := lists.Map(versions, func(version Version) Version { return version.field(name) })
		parts = append(parts, partsOf(key+"."+spellings[name], fields)...)
	}
	return parts
}

func leaf(key string, versions []Version) Part {
	part := Part{Key: key}
	present := presentOf(versions)
	byLines := differ(present) && areTexts(present)
	for _, version := range versions {
		side := Side{Value: version.masked, Present: version.Present}
		if version.Node != nil {
			side.Origin = version.Node.Origin
		}
		if first := present[0]; byLines && version.Present && version.Value != first.Value {
			diff := output.NewTextDiff(first.Value.(string), version.Value.(string))
			diff.From, diff.To = fmt.Sprint(first.masked), fmt.Sprint(version.masked)
			side.Lines = diff.Lines()
		}
		part.Sides = append(part.Sides, side)
	}
	return part
}

func (v Version) field(name string) Version {
	plain, _ := v.Value.(map[string]any)
	masked, _ := v.masked.(map[string]any)
	field := Version{Node: v.Node.Find(name)}
	field.Value, field.Present = plain[name]
	var isShown bool
	if field.masked, isShown = masked[name]; field.Present && !isShown {
		field.masked = secret.Masked(secret.Mask)
	}
	return field
}

// isAbridged reports whether a table would only count the value's items.
func (v Version) isAbridged() bool { return output.Value(v.masked) != output.Whole(v.masked) }

func presentOf(versions []Version) []Version {
	return slices.DeleteFunc(slices.Clone(versions), func(v Version) bool { return !v.Present })
}

func differ(versions []Version) bool {
	return slices.ContainsFunc(versions, func(v Version) bool {
		return v.Present != versions[0].Present || !values.Equal(v.Value, versions[0].Value)
	})
}

func allOfKind(versions []Version, kind values.Kind) bool {
	return !slices.ContainsFunc(versions, func(v Version) bool { return values.KindOf(v.Value) != kind })
}

// areTexts reports whether all versions are text that may be shown, and one of them has several lines.
func areTexts(versions []Version) bool {
	severalLines := false
	for _, version := range versions {
		text, isText := version.Value.(string)
		if !isText || version.masked == secret.Masked(secret.Mask) {
			return false
		}
		severalLines = severalLines || strings.Contains(strings.TrimSuffix(text, "\n"), "\n")
	}
	return severalLines
}
