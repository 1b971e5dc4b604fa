package engine

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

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
// the private files, which a template could print. It keeps the downloads of the declared dependencies, and a chart
// that is private as a whole if the view shows it.
func ReadFolder(w *workspace.Workspace, dir string) ([]*File, error) {
	chartfile := path.Join(dir, "Chart.yaml")
	if w.Hides(chartfile) {
		return nil, workspace.NotCloned(chartfile)
	}
	r := &folderReader{w: w.WithPrivate(), top: dir, rules: ignore.Empty()}
	if rules, err := w.Bytes(path.Join(dir, ignore.HelmIgnore)); err == nil {
		if r.rules, err = ignore.Parse(bytes.NewReader(rules)); err != nil {
			return nil, err
		}
	}
	r.rules.AddDefaults()
	err := r.folder("", nil, r.isPrivateChart(dir))
	return r.files, err
}

// IsHidden reports whether a view loads a chart otherwise than it would with its private files.
func IsHidden(w *workspace.Workspace, name string) bool {
	return w.Hides(name) || w.Hides(path.Join(name, "Chart.yaml")) || w.Hides(path.Join(name, ignore.HelmIgnore))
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
	for _, entry := range entries {
		below := path.Join(dir, entry.Name())
		isKept := !isLink(entry) && (isDownload || r.isDependency(resolved, name, entry.Name()))
		info, err := r.w.Stat(path.Join(r.top, below))
		switch {
		case err != nil:
		case r.rules.Ignore(below, info):
		case info.IsDir():
			err = r.folder(below, append(slices.Clip(above), resolved), isKept)
		case !info.Mode().IsRegular():
			err = fmt.Errorf("cannot load irregular file %s as it has file mode type bits set", below)
		case isKept || !r.w.IsPrivate(path.Join(r.top, below)):
			err = r.file(below)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }

// isPrivateChart takes an archive or a folder. A folder goes by its Chart.yaml, unless that is a link.
func (r *folderReader) isPrivateChart(name string) bool {
	if !r.w.IsDir(name) {
		return r.w.IsPrivate(name)
	}
	folder, _ := r.w.Resolve(name) // it has been found
	chartfile, _ := r.w.Resolve(path.Join(name, "Chart.yaml"))
	return path.Dir(chartfile) == folder && r.w.IsFile(chartfile) && r.w.IsPrivate(chartfile)
}

// isDependency reports whether a private entry of a charts/ folder is one that the chart above declares.
// resolved is the folder without its links.
func (r *folderReader) isDependency(resolved, folder, entry string) bool {
	isInCharts := path.Base(folder) == "charts" && path.Base(resolved) == "charts"
	if !isInCharts || !r.isPrivateChart(path.Join(folder, entry)) {
		return false
	}
	return slices.ContainsFunc(DependenciesIn(r.w, path.Dir(folder), "Chart.yaml", "requirements.yaml"),
		func(d Dependency) bool {
			return entry == d.Name || strings.HasPrefix(entry, d.Name) && path.Ext(entry) == ".tgz"
		})
}

// DependenciesIn lists the dependencies in some files of a chart. It passes over a file that cannot be read, which
// whoever loads the chart reports.
func DependenciesIn(w *workspace.Workspace, chart string, names ...string) (all []Dependency) {
	for _, name := range names {
		var content struct{ Dependencies []Dependency }
		if file, err := w.Read(path.Join(chart, name)); err == nil && yaml.Unmarshal(file.Data, &content) == nil {
			all = append(all, content.Dependencies...)
		}
	}
	return all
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
