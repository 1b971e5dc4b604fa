package change

import (
	"bytes"
	"path/filepath"
	"strings"

	"kustz-valtrace/shared/diag"
)

// InBase names a place of the base as git does, as in main:values.yaml, and lets the report quote its line.
// A file that belongs to no revision keeps its name, unless today's side has another file of that name.
func (c *Change) InBase(at diag.Origin) diag.Origin {
	name, today := at.Source, c.After.Workspace.Files
	old := c.Before.Workspace.Files.Lookup(name)
	archive, _, _ := strings.Cut(name, "!")
	switch now := today.Lookup(name); {
	case name == "":
	case c.inBase(archive):
		at.Source = c.Before.Workspace.Cite(c.Base.Name(), name)
		if old == nil {
			old, _ = c.Before.Workspace.Read(name) // without it, no line is quoted
		}
	case c.exported(name) != "":
		at.Source = c.Before.Workspace.Cite(c.Base.Name(), c.exported(name))
	case old != nil && now != nil && !bytes.Equal(old.Data, now.Data):
		at.Source = c.Before.Workspace.Cite(c.Base.Name(), name)
	}
	if old != nil {
		today.Share(at.Source, old)
	}
	return at
}

// exported returns the name in the base of the copy that a getter plugin's address leads to, or "".
func (c *Change) exported(address string) string {
	for dir := range c.exports {
		if _, name, found := strings.Cut(address, dir+string(filepath.Separator)); found {
			return name
		}
	}
	return ""
}

// inBase reports whether the revision has a file or a folder of that name.
func (c *Change) inBase(name string) bool { return c.sides != nil && c.sides.InBase(name) }

// Renamed holds the base's name of each file of a flag that has another one there.
func (c *Change) Renamed() map[string]string { return c.renamed }
