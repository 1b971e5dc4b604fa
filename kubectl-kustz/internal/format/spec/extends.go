package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
)

const extendsKey = "extends"

// layerFile is a file that has been reached, under the first name that led to it.
type layerFile struct {
	name, resolved string
}

func (l *loader) identify(name string) layerFile {
	resolved, _ := l.files.Resolve(name) // reading the file reports why not
	return layerFile{name, cmp.Or(resolved, name)}
}

// is sees through links, and through two spellings of one path.
func (f layerFile) is(other layerFile) bool { return f.resolved == other.resolved }

// reached reports whether a file is a layer already, or is about to become one.
func (l *loader) reached(file layerFile) bool {
	return slices.ContainsFunc(l.read, file.is) || slices.ContainsFunc(l.open, file.is)
}

// addExtended adds the files that a layer names under extends, each with its own environment's file over it.
func (l *loader) addExtended(layer *values.Node) error {
	var failures diag.List
	for _, entry := range extendsOf(layer) {
		path, err := l.extendedPath(entry)
		if err != nil {
			failures.Add(err)
			continue
		}
		file := l.identify(path)
		if start := slices.IndexFunc(l.open, file.is); start >= 0 {
			failures.Add(cycle(entry, l.open[start:]))
		} else if !l.reached(file) {
			failures.Add(l.addFile(path))
			failures.Add(l.addSharedEnv(path))
		}
	}
	return failures.Err()
}

// extendsOf reads the entries from a layer as it was written. What has the wrong shape is reported with the rest.
func extendsOf(layer *values.Node) []Place {
	var entries []Place
	for _, name := range layer.Names() {
		if !strings.EqualFold(name, extendsKey) {
			continue
		}
		for _, item := range layer.Fields[name].Items {
			if item.Kind == values.Scalar {
				entries = append(entries, Place{Key: values.Path{extendsKey}, Node: item, Origin: item.Origin})
			}
		}
	}
	return entries
}

// pathOf is the path that a value stands for, from the folder of the file that names it.
func pathOf(entry Place) string {
	if filepath.IsAbs(entry.Node.Text) {
		return entry.Node.Text
	}
	return filepath.Join(entry.Dir(), entry.Node.Text)
}

func (l *loader) extendedPath(entry Place) (string, error) {
	written, path := entry.Node.Text, pathOf(entry)
	if err := entry.CheckLocal(written); err != nil {
		return "", err
	}
	if l.files.IsDir(path) {
		return "", entry.Errorf("unreadable", "extends takes files, and %s is a folder", path).
			Fix("name the file, as in %s", filepath.Join(written, DefaultFile))
	}
	_, err := l.files.Read(path)
	if err == nil {
		return path, nil
	}
	if _, err := l.files.Stat(path); os.IsNotExist(err) {
		return "", entry.NoFile(l.files, written, path)
	}
	return "", entry.Unreadable(path, err)
}

func cycle(entry Place, files []layerFile) error {
	names := lists.Map(files, func(file layerFile) string { return file.name })
	return entry.Errorf("extends", "this makes a cycle: %s extends %s", strings.Join(names, " extends "), names[0]).
		Fix("move what they share into a file that extends neither")
}

// Header is what a file says about its place in a repository, before any layer is merged.
type Header struct {
	// Named says that the file itself gives the app a name.
	Named bool
	// Extends holds the paths of the files that it names there.
	Extends []string
}

// HeaderOf reads the header of a layer, as ReadYAML returns it.
func HeaderOf(layer *values.Node) Header {
	var header Header
	for name := range layer.Fields {
		header.Named = header.Named || strings.EqualFold(name, "name")
	}
	for _, entry := range extendsOf(layer) {
		header.Extends = append(header.Extends, pathOf(entry))
	}
	return header
}
