package basediff

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// edit is how one file differs. Its lines are compared when a cause first points into it.
type edit struct {
	old, now string
	compared sync.Once
	// deleted holds line numbers of the base, and written those of the work tree.
	deleted, written map[int]bool
}

// findEdits goes through the files that either side has read.
func (c *comparison) findEdits() {
	c.edits = map[string]*edit{}
	for _, name := range slices.Concat(c.After.Files.Names(), c.Before.Files.Names()) {
		if filepath.IsAbs(name) {
			continue // it is part of a kustomization, into which no cause points
		}
		if old, now := textOf(c.Before, name), textOf(c.After, name); old != now {
			c.edits[name] = &edit{old: old, now: now}
		}
	}
}

// textOf is empty for a file that this side lacks.
func textOf(side *workspace.Workspace, name string) string {
	file, err := side.Read(name)
	if err != nil {
		return ""
	}
	return strings.Join(file.Lines(), "\n") + "\n"
}

func (e *edit) lines() *edit {
	e.compared.Do(func() {
		e.deleted, e.written = map[int]bool{}, map[int]bool{}
		oldLine, newLine, offset := 1, 1, 0
		for _, change := range udiff.Lines(e.old, e.now) {
			kept := strings.Count(e.old[offset:change.Start], "\n")
			oldLine = mark(e.deleted, oldLine+kept, e.old[change.Start:change.End])
			newLine = mark(e.written, newLine+kept, change.New)
			offset = change.End
		}
	})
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

// isWritten reports whether the change has added or edited the line, or the file, at an origin of the work tree.
func (c *comparison) isWritten(at diag.Origin) bool {
	e := c.edits[at.Source]
	return e != nil && (at.Line == 0 || e.lines().written[at.Line])
}

// isDeleted is isWritten for an origin of the base.
func (c *comparison) isDeleted(at diag.Origin) bool {
	e := c.edits[at.Source]
	return e != nil && (at.Line == 0 || e.lines().deleted[at.Line])
}

// baseName is a file of the base as git spells it.
func (c *comparison) baseName(name string) string {
	return c.ref + ":" + strings.TrimPrefix(name, c.Before.Dir+string(filepath.Separator))
}

func (c *comparison) baseOrigin(at diag.Origin) diag.Origin {
	if at.Kind == diag.File {
		at.Source = c.baseName(at.Source)
	}
	return at
}

// baseErrors returns the errors of the base as warnings, because the change cannot mend the past.
func (c *comparison) baseErrors(findings diag.List) diag.List {
	var warnings diag.List
	for _, finding := range findings.Sorted() {
		if finding.Severity == diag.Error {
			message := strings.ReplaceAll(finding.Message, c.Before.Dir+string(filepath.Separator), "")
			warnings.Add(diag.Warnf(c.baseOrigin(finding.Origin), "%s", message).Under(finding.Rule, finding.Key))
		}
	}
	return warnings
}

// shareBaseFiles lets the report quote the base. A file that is secret on one side is quoted on neither.
func (c *comparison) shareBaseFiles() {
	for _, name := range c.Before.Files.Names() {
		old := c.Before.Files.Lookup(name)
		shared := c.After.Files.Add(c.baseName(name), old.Data)
		now := c.After.Files.Lookup(name)
		if old.IsSecret() || now != nil && now.IsSecret() {
			shared.MarkSecret()
		}
		if old.IsSecret() && now != nil {
			now.MarkSecret()
		}
	}
}
