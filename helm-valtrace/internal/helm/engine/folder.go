package engine

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workspace"
)

// folderReader finds a chart's files as Helm's loader does, which can read only from disk.
type folderReader struct {
	w     *workspace.Workspace
	top   string
	rules *ignore.Rules
	files []*File
	size  int64
}

// ReadFolder returns the files of a chart in the order in which Helm reads them. It leaves out git's own folder, and
// the private files, which a template could print. A downloaded chart or dependency is kept.
func ReadFolder(w *workspace.Workspace, dir string) ([]*File, error) {
	r := &folderReader{w: w, top: dir, rules: ignore.Empty()}
	if rules, err := w.Bytes(path.Join(dir, ignore.HelmIgnore)); err == nil {
		if r.rules, err = ignore.Parse(bytes.NewReader(rules)); err != nil {
			return nil, err
		}
	}
	r.rules.AddDefaults()
	err := r.folder("", nil, false)
	return r.files, err
}

// folder follows links. above holds the folders on the way, and isDownload says that the files are a chart's that
// no commit has.
func (r *folderReader) folder(dir string, above []string, isDownload bool) error {
	name := path.Join(r.top, dir)
	resolved, err := r.w.Resolve(name)
	if err != nil {
		return err
	}
	if slices.Contains(above, resolved) {
		return diag.Errorf(diag.InFile(name), "a symbolic link leads back into this folder").
			Under("unreadable", "").
			Fix("remove the link")
	}
	entries, err := r.w.ReadDir(name)
	if err != nil {
		return err
	}
	if chartfile := path.Join(name, "Chart.yaml"); r.w.IsFile(chartfile) {
		target, _ := r.w.Resolve(chartfile) // it has been found
		isDownload = r.w.IsPrivate(chartfile) && path.Dir(target) == resolved
	}
	for _, entry := range entries {
		below := path.Join(dir, entry.Name())
		info, err := r.w.Stat(path.Join(r.top, below))
		switch {
		case err != nil:
		case r.rules.Ignore(below, info):
		case info.IsDir():
			err = r.folder(below, append(slices.Clip(above), resolved), isDownload && !isLink(entry))
		case !info.Mode().IsRegular():
			err = fmt.Errorf("cannot load irregular file %s as it has file mode type bits set", below)
		case (isDownload || isPackedDependency(below)) && !isLink(entry), !r.w.IsPrivate(path.Join(r.top, below)):
			err = r.file(below)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }

func isPackedDependency(name string) bool {
	return path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts"
}

func (r *folderReader) file(name string) error {
	data, err := r.w.Bytes(path.Join(r.top, name))
	if err != nil {
		return fmt.Errorf("error reading %s: %w", name, err)
	}
	if r.size += int64(len(data)); r.size > archive.MaxDecompressedChartSize {
		return fmt.Errorf("the chart is larger than the maximum size %d", archive.MaxDecompressedChartSize)
	}
	r.files = append(r.files, &File{Name: name, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
	return nil
}
