package engine

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"kustz-valtrace/helm-valtrace/internal/helm/replay"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Load reads a chart that lies on disk, such as a download, and that the user knows as name.
func Load(e Engine, path, name string, files *source.Set) (*Chart, error) {
	disk := workspace.Current()
	disk.Files = files
	return LoadIn(e, disk, path, name)
}

// LoadIn reads a folder or an archive of a workspace, and records its YAML files there for excerpts.
func LoadIn(e Engine, w *workspace.Workspace, path, name string) (*Chart, error) {
	chart, prefix, err := loadFrom(e, w, path, name)
	if _, isExplained := errors.AsType[*diag.Finding](err); isExplained {
		return nil, err
	}
	if err != nil {
		if chart != nil {
			if cause := findBroken(e, folder{prefix, chart.Raw}, w.Files); cause != nil {
				return nil, cause
			}
		}
		return nil, diag.Errorf(diag.InFile(name), "Helm %d cannot load the chart: %v", e.Major(), err).
			Fix("name a folder with a valid Chart.yaml, or an archive from helm package")
	}
	if version := chart.Metadata.APIVersion; e.Major() == 4 && version != "v1" && version != "v2" {
		at := diag.InFile(prefix + "Chart.yaml")
		return nil, diag.Errorf(at, "Helm 4 does not install charts with apiVersion %q", version).
			Fix("write apiVersion: v2")
	}
	locate(chart, prefix)
	chart.cache, chart.roles = &replay.Cache{}, &workers.Memo[*File, role]{}
	for _, part := range chart.All() {
		part.cache = chart.cache
		for _, name := range []string{"Chart.yaml", "requirements.yaml", "values.yaml"} {
			w.Files.Add(part.Prefix+name, part.File(name))
		}
	}
	return chart, nil
}

// loadFrom also returns what the names of the chart's files start with.
func loadFrom(e Engine, w *workspace.Workspace, path, name string) (chart *Chart, prefix string, err error) {
	if w.IsDir(path) {
		files, err := ReadFolder(w, path)
		if err == nil {
			chart, err = e.load(files)
		}
		return chart, strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name))+"/", "./"), err
	}
	data, err := w.Bytes(path)
	top := topFolder(bytes.NewReader(data))
	switch {
	case err != nil:
	case source.IsLFSPointer(data):
		err = notFetched(name)
	case top == "":
		err = errors.New("the file does not appear to be a gzipped archive")
	default:
		chart, err = e.unpack(bytes.NewReader(data))
	}
	return chart, name + "!" + top + "/", err
}

func notFetched(name string) error {
	return diag.Errorf(diag.InFile(name), "this is a Git LFS pointer, and not the archive that it stands for").
		Under("unreadable", "").
		Fix("run git lfs pull")
}

// topFolder names the folder in which an archive holds its chart, or returns "" if it is no archive.
func topFolder(r io.Reader) string {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return ""
	}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if err != nil {
			return ""
		}
		if top, _, ok := strings.Cut(header.Name, "/"); ok {
			return top
		}
	}
}

// folder is the files of one chart, before Helm has read them.
type folder struct {
	prefix string
	files  []*File
}

// subfolders returns the entries of charts/ in order, with archives unpacked.
func (f folder) subfolders() []folder {
	byName := map[string][]*File{}
	var subs []folder
	for _, file := range f.files {
		path, ok := strings.CutPrefix(file.Name, "charts/")
		name, rest, isFolder := strings.Cut(path, "/")
		switch {
		case !ok || strings.IndexAny(name, "_.") == 0:
		case isFolder:
			byName[name] = append(byName[name], &File{Name: rest, Data: file.Data})
		case filepath.Ext(name) == ".tgz":
			sub := folder{prefix: f.prefix + file.Name + "!" + topFolder(bytes.NewReader(file.Data)) + "/"}
			unpacked, _ := archive.LoadArchiveFiles(bytes.NewReader(file.Data)) // the loader reports a broken one
			for _, file := range unpacked {
				sub.files = append(sub.files, &File{Name: file.Name, Data: file.Data})
			}
			subs = append(subs, sub)
		}
	}
	for name, files := range byName {
		subs = append(subs, folder{f.prefix + "charts/" + name + "/", files})
	}
	slices.SortFunc(subs, func(a, b folder) int { return strings.Compare(a.prefix, b.prefix) })
	return subs
}

// locate finds where each subchart lies, by its content: Helm's loader forgets that, and returns them in random order.
func locate(chart *Chart, prefix string) {
	chart.Prefix = prefix
	unplaced := slices.Clone(chart.Subcharts)
	chart.Subcharts = nil
	for _, place := range (folder{prefix, chart.Raw}).subfolders() {
		i := slices.IndexFunc(unplaced, func(sub *Chart) bool { return slices.EqualFunc(sub.Raw, place.files, sameFile) })
		if i >= 0 {
			locate(unplaced[i], place.prefix)
			chart.Subcharts = append(chart.Subcharts, unplaced[i])
			unplaced = slices.Delete(unplaced, i, i+1)
		}
	}
	for _, sub := range unplaced {
		locate(sub, prefix+"charts/"+sub.Metadata.Name+"/")
		chart.Subcharts = append(chart.Subcharts, sub)
	}
}

func sameFile(a, b *File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }

// findBroken looks for the YAML that made the loader fail, whose own message has no file and may quote a secret.
func findBroken(e Engine, f folder, files *source.Set) error {
	var broken diag.List
	for _, file := range f.files {
		span := source.Span{Data: file.Data, Origin: diag.Origin{Kind: diag.Chart, Source: f.prefix + file.Name}}
		var err error
		switch file.Name {
		case "values.yaml":
			if _, err = e.Parse(file.Data); err != nil {
				err = explainRefusal(e, span, err)
			}
		case "Chart.yaml", "Chart.lock", "requirements.yaml":
			_, err = span.Documents(1)
		default:
			if isPackedDependency(file.Name) && source.IsLFSPointer(file.Data) {
				err = notFetched(span.Origin.Source)
			}
		}
		if err != nil {
			files.Add(span.Origin.Source, file.Data)
			broken.Add(err)
		}
	}
	for _, sub := range f.subfolders() {
		broken.Add(findBroken(e, sub, files))
	}
	return broken.Err()
}

// DependencyOrigin is the place of a field of a dependency, or of the dependency if it has no such field.
func (c *Chart) DependencyOrigin(dependency *Dependency, field string) diag.Origin {
	name := "Chart.yaml"
	if c.File("requirements.yaml") != nil {
		name = "requirements.yaml"
	}
	span := source.Span{Data: c.File(name), Origin: c.Origin(name)}
	documents, _, err := values.Parse(span)
	if err != nil || len(documents) == 0 {
		return span.Origin
	}
	list := documents[0].Find("dependencies")
	i := slices.Index(c.Metadata.Dependencies, dependency)
	if list == nil || i < 0 || i >= len(list.Items) {
		return span.Origin
	}
	if node := list.Items[i].Find(field); node != nil {
		return node.Origin
	}
	return list.Items[i].Origin
}

// Missing reports the dependencies for want of which Helm refuses the chart.
func (c *Chart) Missing() diag.List {
	var missing diag.List
	for _, dependency := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Subcharts, func(sub *Chart) bool { return sub.Metadata.Name == dependency.Name }) {
			at := c.DependencyOrigin(dependency, "name")
			missing.Add(diag.Errorf(at, "the dependency %s is not in charts/", dependency.Name).
				Under("stale-dependency", "").Fix("run helm dependency build, or add --dependency-update"))
		}
	}
	return missing
}

// Ambiguities warns of copies of a subchart between which Helm chooses at random.
func (c *Chart) Ambiguities() diag.List {
	var found diag.List
	for _, parent := range c.All() {
		for i, sub := range parent.Subcharts {
			for _, other := range parent.Subcharts[:i] {
				if !parent.isAmbiguous(sub, other) {
					continue
				}
				const message = "charts/ holds %s twice, and Helm picks one at random on each run"
				found.Add(diag.Warnf(sub.Origin("Chart.yaml"), message, sub.Metadata.Name).
					See(other.Origin("Chart.yaml"), "this one is traced").
					Under("stale-dependency", "").Fix("delete one of them"))
			}
		}
	}
	return found
}

// isAmbiguous reports whether two subcharts have one name and other defaults, and no dependency tells them apart.
func (c *Chart) isAmbiguous(a, b *Chart) bool {
	if a.Metadata.Name != b.Metadata.Name || values.Equal(a.Values, b.Values) {
		return false
	}
	takesBoth := func(d *Dependency) bool { return a.Satisfies(d) && b.Satisfies(d) }
	takesEither := func(d *Dependency) bool { return a.Satisfies(d) || b.Satisfies(d) }
	dependencies := c.Metadata.Dependencies
	return slices.ContainsFunc(dependencies, takesBoth) || !slices.ContainsFunc(dependencies, takesEither)
}

func isPackedDependency(name string) bool {
	return path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts"
}
