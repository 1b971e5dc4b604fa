package change

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// exists is for a path that the user has typed.
func (c *Change) exists(path string) bool {
	return c.After.Workspace.Unconfined().Exists(c.After.Workspace.Name(path))
}

// flagLayers returns the layers of the user's flags as each side has them.
func (c *Change) flagLayers(layers []target.Layer) (before, after []target.Layer) {
	for _, layer := range layers {
		old, isInBase, isKept := layer, true, true
		switch layer.Kind {
		case diag.File:
			old.File, isInBase = c.basePath(layer.File)
			isKept = !c.isDeleted(layer.File)
		case diag.SetFile:
			old.Assignment = c.baseAssignment(layer.Assignment)
			isInBase = old.Assignment != ""
		}
		if isInBase {
			before = append(before, old)
		}
		if isKept {
			after = append(after, layer)
		}
	}
	return before, after
}

// isDeleted spots a file that the change removes, which a flag may still name.
func (c *Change) isDeleted(path string) bool {
	name := c.After.Workspace.Name(path)
	if c.exists(path) || !c.inBase(name) {
		return false
	}
	c.note("%s is deleted, so only the base reads it.", name)
	return true
}

// baseAssignment is basePath for each KEY=PATH of a --set-file.
func (c *Change) baseAssignment(assignment string) string {
	var kept []string
	for part := range strings.SplitSeq(assignment, ",") {
		key, path, isPair := strings.Cut(part, "=")
		if !isPair {
			return assignment // for Helm to read, or to refuse
		}
		if old, ok := c.basePath(path); ok {
			kept = append(kept, key+"="+old)
		}
	}
	return strings.Join(kept, ",")
}

// basePath returns the path under which the base reads the file of a flag, or false if the change adds the file.
func (c *Change) basePath(path string) (string, bool) {
	if scheme, rest, isURL := strings.Cut(path, "://"); isURL {
		return c.baseAddress(scheme, rest)
	}
	name := c.After.Workspace.Name(path)
	if old, isVersioned := c.oldName(name); isVersioned && old == name {
		return path, true
	} else if isVersioned {
		c.renamed[name] = old
		return c.Before.Workspace.OnDisk(old), true
	}
	if c.isNew(path) {
		c.note("%s is new, so the base does without it.", name)
		return "", false
	}
	return path, true
}

// baseAddress points a getter plugin that opens a file of the repository, as in secrets://prod.yaml, at the base's.
func (c *Change) baseAddress(scheme, path string) (string, bool) {
	address, name := scheme+"://"+path, c.After.Workspace.Name(path)
	if scheme == "http" || scheme == "https" || !c.exists(path) {
		return address, true
	}
	old, isVersioned := c.oldName(name)
	switch {
	case !isVersioned:
		return address, !c.isNew(path)
	case c.renamed[address] != "":
		return c.renamed[address], true
	case old == name && workspace.Same(c.Before.Workspace, c.After.Workspace, name):
		return address, true
	}
	dir, remove, err := c.Before.Workspace.Export(old)
	if err != nil {
		c.Problems.Add(err)
		return "", false
	}
	c.exports[dir] = remove
	c.renamed[address] = scheme + "://" + filepath.Join(dir, old)
	return c.renamed[address], true
}

// oldName returns the name that a file has in the revision, or false if it has none.
func (c *Change) oldName(name string) (string, bool) {
	if c.sides == nil {
		return "", false
	}
	return c.sides.OldName(name)
}

// isNew is for a path that the revision lacks. It is false for one that can be in no commit.
func (c *Change) isNew(path string) bool {
	name := c.After.Workspace.Name(path)
	return c.sides != nil && filepath.IsLocal(name) && c.exists(path) && !c.After.Workspace.Ignores(name)
}

func (c *Change) note(format string, args ...any) {
	c.Notes = lists.AppendNew(c.Notes, fmt.Sprintf(format, args...))
}

// repeatable gives any number of readers of a stream, which is not read until one of them is.
func repeatable(stream io.Reader) func() io.Reader {
	content := sync.OnceValues(func() ([]byte, error) { return io.ReadAll(io.LimitReader(stream, source.MaxBytes+1)) })
	return func() io.Reader { return &lateReader{content: content} }
}

type lateReader struct {
	content func() ([]byte, error)
	rest    *bytes.Reader
}

func (r *lateReader) Read(into []byte) (int, error) {
	data, err := r.content()
	if err != nil {
		return 0, err
	}
	if r.rest == nil {
		r.rest = bytes.NewReader(data)
	}
	return r.rest.Read(into)
}
