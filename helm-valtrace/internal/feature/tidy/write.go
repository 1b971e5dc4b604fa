package tidy

import (
	"bytes"
	"os"

	"kustz-valtrace/internal/atomicfile"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// Write saves all the edits or none, and returns the names of the files.
func Write(w *workspace.Workspace, edits []*Edit) ([]string, error) {
	names, files := []string{}, []atomicfile.File{}
	for _, edit := range edits {
		name := edit.File.Name
		path := w.OnDisk(name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil, diag.Errorf(diag.InFile(name), "this is not a file on disk, so nothing was written").
				Fix("save it to a file first, or leave out --write")
		}
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, edit.File.Data) {
			return nil, diag.Errorf(diag.InFile(name), "the file has changed since it was read, so nothing was written").
				Fix("run tidy again")
		}
		names = append(names, name)
		files = append(files, atomicfile.File{Path: path, Data: edit.Data()})
	}
	return names, atomicfile.Write(files...)
}
