package workspace

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"kustz-valtrace/shared/diag"
)

// edit holds the numbers of the lines that a change has deleted from a file, and of those that it has written.
// Both hold 0, which stands for the whole file, if it differs at all.
type edit struct{ deleted, written map[int]bool }

// IsWritten reports whether the change has added or edited the line, or the file, at an origin of the work tree.
func (s *Sides) IsWritten(at diag.Origin) bool { return s.editOf(at.Source).written[at.Line] }

// IsDeleted is IsWritten for an origin of the base.
func (s *Sides) IsDeleted(at diag.Origin) bool { return s.editOf(at.Source).deleted[at.Line] }

// IsEdited is for an origin of either side, as a report names it.
func (s *Sides) IsEdited(at diag.Origin) bool {
	if name, inBase := strings.CutPrefix(at.Source, s.Ref+":"); inBase {
		return s.editOf(name).deleted[at.Line]
	}
	return s.IsWritten(at)
}

func (s *Sides) editOf(name string) edit {
	return s.edits.Get(name, func() edit { return compareLines(textOf(s.Before, name), textOf(s.After, name)) })
}

// textOf is empty for a file that this side lacks.
func textOf(side *Workspace, name string) string {
	file, err := side.Read(name)
	if err != nil {
		return ""
	}
	return strings.Join(file.Lines(), "\n") + "\n"
}

func compareLines(old, now string) edit {
	if old == now {
		return edit{}
	}
	e := edit{deleted: map[int]bool{0: true}, written: map[int]bool{0: true}}
	oldLine, newLine, offset := 1, 1, 0
	for _, change := range udiff.Lines(old, now) {
		kept := strings.Count(old[offset:change.Start], "\n")
		oldLine = mark(e.deleted, oldLine+kept, old[change.Start:change.End])
		newLine = mark(e.written, newLine+kept, change.New)
		offset = change.End
	}
	return e
}

// mark records the lines of a text that starts at a line, and returns the next line.
func mark(lines map[int]bool, line int, text string) int {
	for range strings.Lines(text) {
		lines[line] = true
		line++
	}
	return line
}

// BaseOrigin names a place of the base as git does, as in main:values.yaml. See ShareBase.
func (s *Sides) BaseOrigin(at diag.Origin) diag.Origin {
	if at.Kind == diag.File {
		at.Source = s.Before.Cite(s.Ref, at.Source)
	}
	return at
}

// Cite is the name of a file in a report that has it from a base.
func (w *Workspace) Cite(base, name string) string {
	return base + ":" + strings.TrimPrefix(name, w.Dir+string(filepath.Separator))
}

// ShareBase lets a report quote the files that the base has read so far. One that is secret on one side is quoted
// on neither.
func (s *Sides) ShareBase() {
	for _, name := range s.Before.Files.Names() {
		old, now := s.Before.Files.Lookup(name), s.After.Files.Lookup(name)
		if now != nil && (old.IsSecret() || now.IsSecret()) {
			old.MarkSecret()
			now.MarkSecret()
		}
		s.After.Files.Share(s.Before.Cite(s.Ref, name), old)
	}
}

// EditedLines returns the lines of a file that the change has written, and those of the base that it has deleted.
func (s *Sides) EditedLines(name string) (written, deleted []diag.Origin) {
	origins := func(lines map[int]bool) (all []diag.Origin) {
		for _, line := range slices.Sorted(maps.Keys(lines)) {
			if line > 0 {
				all = append(all, diag.InFile(name).At(line, 0))
			}
		}
		return all
	}
	e := s.editOf(name)
	return origins(e.written), origins(e.deleted)
}

// DiffLines returns the numbers of the lines that a new text has written, and of those that it has deleted from an
// old one. The ends of lines do not count.
func DiffLines(old, now []byte) (written, deleted []int) {
	text := func(data []byte) string {
		if len(data) == 0 {
			return ""
		}
		return strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n") + "\n"
	}
	e := compareLines(text(old), text(now))
	delete(e.written, 0)
	delete(e.deleted, 0)
	return slices.Sorted(maps.Keys(e.written)), slices.Sorted(maps.Keys(e.deleted))
}
