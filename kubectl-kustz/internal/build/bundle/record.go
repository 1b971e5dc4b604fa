package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"kustz-valtrace/shared/diag"
)

const (
	// RecordFile marks a rendered folder. It has no .json ending, so that kubectl apply -f passes over it.
	RecordFile    = ".kustz-record"
	recordVersion = 1
)

// record says which files of a folder are ours.
type record struct {
	Version int `json:"version"`
	// App is the app's name, where the record has it.
	App string `json:"app,omitempty"`
	// Files maps paths to the SHA-256 of what was written.
	Files map[string]string `json:"files"`
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// owns reports whether a file is as we wrote it, or as git checks that out on Windows.
func (r record) owns(name string, data []byte) bool {
	return r.Files[name] == hash(data) || r.Files[name] == hash(withLF(data))
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

// readRecord returns an empty record for a folder without one. Under force it does the same for a damaged one.
func readRecord(dir string, force bool) (record, error) {
	var r record
	path := filepath.Join(dir, RecordFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, unusable(path, err)
	}
	damaged := json.Unmarshal(data, &r) != nil || r.Version < 1
	if r.Version > recordVersion {
		return r, diag.Errorf(diag.InFile(path),
			"a newer release rendered this folder: its record has version %d, and this release reads %d", r.Version,
			recordVersion).
			Under("version", "").Fix("upgrade kubectl kustz")
	}
	for name := range r.Files {
		damaged = damaged || !filepath.IsLocal(name) // nothing outside the folder is ever removed
	}
	if damaged && !force {
		return r, diag.Errorf(diag.InFile(path), "the record of rendered files is damaged").Under("output", "").
			Fix("restore it, or render with --force, which starts a new one and discards any edits")
	} else if damaged {
		return record{}, nil
	}
	return r, nil
}

func (b *Bundle) record(app string) []byte {
	r := record{Version: recordVersion, App: app, Files: map[string]string{}}
	for name, file := range b.Files {
		r.Files[name] = hash(file.Data)
	}
	data, _ := json.MarshalIndent(r, "", "  ") // strings and a number
	return append(data, '\n')
}

func unusable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return diag.Errorf(diag.InFile(path), "cannot use this path for output: %v", err).Under("output", "").
		Fix("move it away, or choose another --output-dir")
}
