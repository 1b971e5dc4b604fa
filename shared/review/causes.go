package review

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/objectdiff"
	"kustz-valtrace/shared/kustomize"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// causeFinder looks for the edited line behind a change. Neither of its sides is nil.
type causeFinder struct {
	Builds
	from, to *Build
}

func (f causeFinder) explain(changed objectdiff.Object, object versions) objectdiff.Object {
	if changed.Change != values.Changed {
		changed.Causes = f.ofObject(object)
	}
	for i, field := range changed.Fields {
		if changed.Fields[i].Causes = changed.Causes; changed.Change == values.Changed {
			changed.Fields[i].Causes = f.ofField(object, field.Plain())
		}
	}
	if changed.Replaces != "" && len(changed.Fields) > 0 {
		changed.Causes = changed.Fields[0].Causes
	}
	return changed
}

// ofField takes the line that wrote the field, or that wrote it in the base. Where neither was edited, a variable has
// made the difference, or else a step beside them, such as a patch's target.
func (f causeFinder) ofField(object versions, change manifest.FieldChange) []manifest.Cause {
	now, _ := object.to.At(change.Path())
	old, _ := object.from.At(change.Path())
	if change.FromField != nil {
		old, _ = object.from.At(change.FromField)
	}
	var written, deleted []diag.Origin
	if remover := object.to.RemovedBy(change.Path()); change.Change == values.Removed && f.Sides.IsWritten(remover) {
		written = []diag.Origin{remover}
	} else if change.Change != values.Removed {
		written = EditedOrigins(now, f.Sides.IsWritten)
	}
	if remover := object.from.RemovedBy(change.Path()); change.Change == values.Added && f.Sides.IsDeleted(remover) {
		deleted = []diag.Origin{remover}
	} else if change.Change != values.Added {
		deleted = EditedOrigins(old, f.Sides.IsDeleted)
	}
	if len(written)+len(deleted) == 0 {
		written, deleted = EditedDefinitions(f.Sides,
			unless(change.Change == values.Added, old), unless(change.Change == values.Removed, now))
	}
	clues := []string{path.Base(now.Origin.Source), path.Base(old.Origin.Source), object.to.DeclaredName}
	return f.first(written, deleted, now.Origin, fmt.Sprint(change.To), clues)
}

func unless(isMissing bool, node *values.Node) *values.Node {
	if isMissing {
		return nil
	}
	return node
}

func (f causeFinder) ofObject(object versions) []manifest.Cause {
	side, own, isEdited := object.to, f.to.Origin, f.Sides.IsWritten
	if side.Node == nil {
		side, own, isEdited = object.from, f.from.Origin, f.Sides.IsDeleted
	}
	var lines []diag.Origin
	candidates := []diag.Origin{side.Origin, side.Find("metadata", "name").Origin, own}
	if namespace := side.Find("metadata", "namespace"); namespace != nil {
		candidates = append(candidates, namespace.Origin)
	}
	if i := slices.IndexFunc(candidates, func(at diag.Origin) bool { return at.Line > 0 && isEdited(at) }); i >= 0 {
		lines = candidates[i : i+1]
	}
	source := side.Origin.Source
	clues := []string{path.Base(source), path.Base(path.Dir(source)), side.DeclaredName}
	written, deleted, place := lines, []diag.Origin(nil), side.Origin
	if object.to.Node == nil {
		written, deleted, place = nil, lines, f.InBase(side.Origin)
	}
	if len(lines) == 0 {
		written, deleted = EditedRules(f.Sides, f.from.Rules, f.to.Rules, source)
	}
	for _, field := range [][]string{{"metadata", "name"}, {"metadata", "namespace"}, {"metadata"}} {
		if len(written)+len(deleted) == 0 {
			written, deleted = EditedDefinitions(f.Sides, object.from.Find(field...), object.to.Find(field...))
		}
	}
	return f.first(written, deleted, place, side.DeclaredName, clues)
}

// first returns the first of the written lines, or else of the deleted ones, or else a line that a step beside
// them has. Without any it returns the place of the value.
func (f causeFinder) first(
	written, deleted []diag.Origin, place diag.Origin, value string, clues []string,
) []manifest.Cause {
	if len(written)+len(deleted) == 0 {
		written, deleted = f.elsewhere(value, clues)
	}
	switch {
	case len(written) > 0:
		place = written[0]
	case len(deleted) > 0:
		place = f.InBase(deleted[0])
	}
	place.Via = "" // the line itself shows that
	return []manifest.Cause{{Kind: manifest.ByManifest, Origin: place}}
}

// elsewhere looks at the app's settings and at the other edited lines. One that holds the new value, or that
// names the object or its file, comes before one that does not.
func (f causeFinder) elsewhere(value string, clues []string) (written, deleted []diag.Origin) {
	// A kustomization decides which files are read at all.
	for _, isFirst := range []bool{true, false} {
		for _, name := range f.Files {
			if kustomize.IsFile(name) == isFirst {
				now, old := f.Sides.EditedLines(name)
				written, deleted = append(written, now...), append(deleted, old...)
			}
		}
	}
	// A comment counts only if nothing else was edited. It may hold a tool's marker.
	if now, old := withText(f.Sides.After, written, ""), withText(f.Sides.Before, deleted, ""); len(now)+len(old) > 0 {
		written, deleted = now, old
	}
	for _, clue := range append([]string{value}, clues...) {
		now, old := withText(f.Sides.After, written, clue), withText(f.Sides.Before, deleted, clue)
		if len(clue) > 1 && len(now)+len(old) > 0 {
			return now, old
		}
	}
	for _, leaf := range changedLeaves(f.to.Settings, f.from.Settings) {
		if lines := EditedOrigins(leaf, f.Sides.IsWritten); len(lines) > 0 {
			return lines, nil
		}
	}
	for _, leaf := range changedLeaves(f.from.Settings, f.to.Settings) {
		if lines := EditedOrigins(leaf, f.Sides.IsDeleted); len(lines) > 0 {
			return nil, lines
		}
	}
	return written, deleted
}

// withText keeps the lines that hold some text, and that are neither empty nor comments.
func withText(side *workspace.Workspace, lines []diag.Origin, text string) []diag.Origin {
	return lists.Filter(lines, func(at diag.Origin) bool {
		line := strings.TrimSpace(side.Files.Line(at))
		return line != "" && line[0] != '#' && strings.Contains(line, text)
	})
}

// EditedOrigins returns the edited lines of a value, in order, with those of the aliases that bring it in.
// Text of several lines, or a whole file, has many.
func EditedOrigins(node *values.Node, isEdited func(diag.Origin) bool) (lines []diag.Origin) {
	walkFields(node, nil, func(_ manifest.Field, part *values.Node) {
		at := part.ValueAt
		if part.Kind == values.Scalar || part.Kind == values.Null {
			for line := at.Line; line <= max(at.Line, int(at.EndLine)); line++ {
				isPastEnd := line > at.Line && line == int(at.EndLine) && at.EndColumn <= 1
				isKeysLine := line == part.Origin.Line && at.Source == part.Origin.Source
				if at.Source != "" && !isPastEnd && !isKeysLine && isEdited(at.At(line, at.Column)) {
					lines = append(lines, at.At(line, at.Column))
				}
			}
		}
		if part.Origin.Line > 0 && isEdited(part.Origin) {
			lines = append(lines, part.Origin)
		}
		for alias := part.Alias; alias != nil; alias = alias.Outer {
			if alias.At.Line != part.Origin.Line {
				lines = append(lines, ifEdited(alias.At, isEdited)...)
			}
		}
	})
	slices.SortStableFunc(lines, byPlace)
	return lines
}

// changedLeaves returns the single values of a tree that another does not have in the same place.
func changedLeaves(node, other *values.Node) (leaves []*values.Node) {
	if node == nil {
		return nil
	}
	walkFields(node, nil, func(field manifest.Field, part *values.Node) {
		if part.Kind != values.Scalar {
			return
		}
		if other == nil {
			leaves = append(leaves, part)
		} else if old, exists := (kustomize.Object{Node: other}).At(field); !exists || old.Text != part.Text {
			leaves = append(leaves, part)
		}
	})
	return leaves
}
