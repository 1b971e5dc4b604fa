package bundle

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/workspace"
)

// AppIn reads a folder's record in any revision. The name is "" if the record does not tell it.
func AppIn(w *workspace.Workspace, dir string) (name string, holdsApp bool) {
	data, err := w.Bytes(path.Join(dir, RecordFile))
	var r record
	_ = json.Unmarshal(data, &r) // a damaged record still marks the folder
	return r.App, err == nil && r.App != allApps
}

// Differing lists the files that the bundle's folder lacks in some revision, or has with other content.
func (b *Bundle) Differing(w *workspace.Workspace) []string {
	return slices.DeleteFunc(lists.Keys(b.Files), func(name string) bool {
		old, err := w.Bytes(path.Join(filepath.ToSlash(b.dir), name))
		return err == nil && isCurrent(name, old, b.Files[name].Data)
	})
}

// isCurrent lets git have changed the line ends of a file that is no copy.
func isCurrent(name string, old, wanted []byte) bool {
	return bytes.Equal(old, wanted) || path.Dir(name) == "." && bytes.Equal(withLF(old), wanted)
}
