package bundle

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"kustz-valtrace/internal/atomicfile"
)

// findLeftovers lists the temporary files of a render that was killed, as paths in the folder.
func findLeftovers(dir string) (names []string) {
	// A folder that cannot be read has none that could be removed.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && filepath.Dir(name) == "." && name != "." && name != "sources":
			return fs.SkipDir // render writes nothing there
		case entry.Type().IsRegular() && atomicfile.IsTemporary(entry.Name()):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// withUnfinished adds the files that a killed render has put in place. Its record is among the leftovers,
// because all files are prepared before the first is moved.
func (r record) withUnfinished(dir string, leftovers []string) record {
	files := map[string]string{}
	maps.Copy(files, r.Files)
	for _, name := range leftovers {
		if filepath.Dir(name) != "." {
			continue
		}
		var unfinished record
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || json.Unmarshal(data, &unfinished) != nil || unfinished.Version != recordVersion {
			continue
		}
		for file, sum := range unfinished.Files {
			if !filepath.IsLocal(file) {
				continue
			}
			if data, err := os.ReadFile(filepath.Join(dir, file)); err == nil && hash(data) == sum {
				files[file] = sum
			}
		}
	}
	r.Files = files
	return r
}
