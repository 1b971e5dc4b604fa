package appset

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kustz-valtrace/helm-valtrace/internal/repo/provider"
	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// directoriesOf lists the folders that a git generator sees in a clone: neither hidden ones nor links.
func directoriesOf(w *workspace.Workspace, root string) (names []string) {
	_ = fs.WalkDir(w.FS(), root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir() || name == root:
		case strings.HasPrefix(entry.Name(), ".") || w.Ignores(name):
			return fs.SkipDir
		default:
			names = append(names, workspace.Unpinned(name))
		}
		return nil
	})
	return names
}

// rootOf returns the folder that holds the revision which a git generator reads.
func (x *expansion) rootOf(generator *values.Node) string {
	name := "ApplicationSet " + x.set.TextAt("metadata", "name")
	pin, isPinned := x.in.Pin(name, generator.Find("revision"), provider.AnyRef)
	if pin.Origin = x.places.Resolve(pin.Origin); isPinned && !slices.Contains(x.pins, pin) {
		x.pins = append(slices.Clip(x.pins), pin)
	}
	return cmp.Or(pin.Dir, ".")
}

func (x *expansion) git(generator *values.Node) ([]generated, error) {
	if !x.in.IsHere(generator.TextAt("repoURL")) {
		return nil, NotExpanded(generator, "this generator reads another repository, so its Applications are left out")
	}
	var sets []generated
	root := x.rootOf(generator)
	switch directories, files := generator.ItemsAt("directories"), generator.ItemsAt("files"); {
	case len(directories) > 0:
		all := x.directories.Get(root, func() []string { return directoriesOf(x.in.Workspace, root) })
		for _, name := range chosen(all, directories, directoryPattern) {
			sets = append(sets, generated{parameters: x.withPath(parameters{}, generator, name, "")})
		}
	case len(files) > 0:
		var err error
		if sets, err = x.gitFiles(generator, root, files); err != nil {
			return nil, err
		}
	default:
		return nil, invalid(generator, "a git generator takes directories or files").Fix("add one of them")
	}
	for i := range sets {
		if err := x.addValues(&sets[i], generator); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func (x *expansion) gitFiles(generator *values.Node, root string, patterns []*values.Node) ([]generated, error) {
	names, err := x.in.FilesIn(root)
	if err != nil {
		return nil, err
	}
	compile := pathspec
	if x.controller.NewGlobbing {
		compile = filePattern
	}
	var sets []generated
	for _, name := range chosen(lists.Map(names, workspace.Unpinned), patterns, compile) {
		file, err := x.in.Workspace.Read(workspace.InRevisionOf(root, name))
		if err != nil {
			return nil, err
		}
		found, err := readSets(file.Span())
		if err != nil {
			return nil, err
		}
		if found == nil {
			found = []generated{{}} // an empty file still gives its path
		}
		for _, g := range found {
			g.parameters = x.withPath(x.fromFile(g.parameters), generator, path.Dir(name), path.Base(name))
			sets = append(sets, g)
		}
		if len(sets) > MaxParameterSets {
			return nil, tooMany(generator)
		}
	}
	return sets, nil
}

func (x *expansion) fromFile(content parameters) parameters {
	if x.renderer.goTemplate {
		return values.Clone(content)
	}
	flat := parameters{}
	for name, text := range flatten(content) {
		flat[name] = text
	}
	return flat
}

// withPath adds the parameters that describe a folder, and a file in it if there is one.
func (x *expansion) withPath(p parameters, generator *values.Node, dir, file string) parameters {
	parts := parameters{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	prefix, segments := generator.TextAt("pathParamPrefix"), strings.Split(dir, "/")
	if x.renderer.goTemplate {
		parts["path"], parts["segments"] = dir, segments
		if prefix == "" {
			p["path"] = parts
		} else {
			p[prefix] = parameters{"path": parts}
		}
		return p
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	p[name] = dir
	for part, text := range parts {
		p[name+"."+part] = text
	}
	for i, segment := range segments {
		p[name+"["+strconv.Itoa(i)+"]"] = segment
	}
	return p
}

// matcher is a compiled pattern. One that is not valid matches nothing, as in Argo CD.
type matcher func(name string) bool

// chosen returns the names that a pattern includes and none excludes.
func chosen(names []string, patterns []*values.Node, compile func(pattern string) matcher) []string {
	excluding, including := lists.Partition(patterns, func(p *values.Node) bool { return isTrue(p.Find("exclude")) })
	matcherOf := func(pattern *values.Node) matcher { return compile(pattern.TextAt("path")) }
	include, exclude := lists.Map(including, matcherOf), lists.Map(excluding, matcherOf)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		matches := func(m matcher) bool { return m(name) }
		return !slices.ContainsFunc(include, matches) || slices.ContainsFunc(exclude, matches)
	})
}

func directoryPattern(pattern string) matcher {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	}
}

func filePattern(pattern string) matcher {
	pattern = path.Join(".", pattern)
	return func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) }
}

// pathspec matches as git ls-files does: a * crosses slashes, and a folder stands for all that is in it.
func pathspec(pattern string) matcher {
	pattern = path.Clean(pattern)
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[\^`, "[^", `\[`, "[", `\]`, "]")
	compiled, err := regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	return func(name string) bool {
		return pattern == "." || strings.HasPrefix(name, pattern+"/") || err == nil && compiled.MatchString(name)
	}
}
