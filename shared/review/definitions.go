package review

import (
	"slices"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// EditedDefinitions returns the edited lines behind the variables and the inputs that differ between two sides of a
// value, through every level. A side may be nil.
func EditedDefinitions(sides *workspace.Sides, from, to *values.Node) (written, deleted []diag.Origin) {
	before, after := from.AllUses(), to.AllUses()
	isListed := map[string]bool{}
	for _, use := range slices.Concat(after, before) {
		old, now := useOf(before, use.Name), useOf(after, use.Name)
		isSame := old.Definition != nil && now.Definition != nil &&
			values.Equal(old.Definition.Plain(), now.Definition.Plain())
		if isSame || isListed[use.Name] {
			continue
		}
		isListed[use.Name] = true
		writtenAbove, deletedAbove := EditedDefinitions(sides, old.Definition, now.Definition)
		written = slices.Concat(written, editedUse(now, sides.IsWritten), writtenAbove)
		deleted = slices.Concat(deleted, editedUse(old, sides.IsDeleted), deletedAbove)
	}
	return written, deleted
}

func useOf(uses []values.Use, name string) values.Use {
	return lists.Find(uses, func(use values.Use) bool { return use.Name == name })
}

func editedUse(use values.Use, isEdited func(diag.Origin) bool) []diag.Origin {
	if use.Definition == nil {
		return nil
	}
	return append(EditedOrigins(use.Definition, isEdited), ifEdited(use.Through, isEdited)...)
}

// Rules holds, by a file's name, the line of an ignore list that decides whether the file is read.
type Rules = map[string]diag.Origin

// EditedRules returns the rule for a file on each side, if it was edited.
func EditedRules(sides *workspace.Sides, from, to Rules, file string) (written, deleted []diag.Origin) {
	return ifEdited(to[file], sides.IsWritten), ifEdited(from[file], sides.IsDeleted)
}

func ifEdited(at diag.Origin, isEdited func(diag.Origin) bool) []diag.Origin {
	if at.Line > 0 && isEdited(at) {
		return []diag.Origin{at}
	}
	return nil
}
