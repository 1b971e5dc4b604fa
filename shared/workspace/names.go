package workspace

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"kustz-valtrace/shared/diag"
)

// maxLinks is how many symbolic links one name may pass through, as on Linux.
const maxLinks = 40

// place is where a name leads, once its links are followed.
type place struct {
	store
	name                string
	isInside, isMounted bool
}

// Name returns the name of a path that is relative to the working folder. It is absolute for a path outside Dir.
func (w *Workspace) Name(path string) string {
	if w.Dir == "" {
		return path
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if name, inside := w.within(absolute); inside {
		return name
	}
	return absolute
}

// within finds an absolute path beneath Dir, also where it gets there through a link that lies outside.
func (w *Workspace) within(absolute string) (name string, inside bool) {
	name, err := filepath.Rel(w.Dir, absolute)
	if err != nil || !filepath.IsLocal(name) {
		resolved, _ := w.Journal.realPath(absolute) // "" if there is no such file, which is not inside
		name, err = filepath.Rel(w.Dir, resolved)
	}
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// OnDisk returns the path of a name in the work tree. It is for writing, and refuses nothing.
func (w *Workspace) OnDisk(name string) string {
	if w.Dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, name)
}

// Check refuses a name that leads out of a confined view. The file need not exist.
func (w *Workspace) Check(name string) error {
	_, err := w.locate(name)
	return err
}

// Resolve returns the one name of a file that has several, with its links followed. Outside Dir it is absolute.
func (w *Workspace) Resolve(name string) (string, error) {
	at, err := w.visit(readKind, name)
	if err != nil || at.isInside {
		return at.name, err
	}
	if resolved, err := w.Journal.realPath(at.name); err == nil {
		return resolved, nil
	}
	return filepath.Abs(at.name)
}

func (w *Workspace) locate(name string) (place, error) {
	if w.Dir == "" {
		return place{store: w.outside, name: name}, nil
	}
	if at, isMounted, err := w.locateMounted(name); isMounted {
		return at, err
	}
	resolved, inside := w.follow(name)
	switch {
	case inside && !isGitFolder(resolved) && w.hides(resolved):
		return place{store: hidden{w.inside}, name: resolved, isInside: true}, nil
	case inside && !isGitFolder(resolved):
		return place{store: w.inside, name: resolved, isInside: true}, nil
	case !w.Confined:
		return place{store: w.outside, name: w.OnDisk(name)}, nil
	case inside:
		return place{}, diag.Errorf(diag.InFile(name), "this path leads into git's own folder").
			Under("outside-root", "").
			Fix("name a file that is committed")
	}
	return place{}, diag.Errorf(diag.InFile(name), "this path leads out of the repository").
		Under("outside-root", "").
		Fix("keep the file inside the repository, or name the true root with --root")
}

// follow returns a name in which no part is a link. Links that go round in a circle lead nowhere inside.
func (w *Workspace) follow(name string) (string, bool) {
	for range maxLinks {
		name = filepath.ToSlash(filepath.Clean(name))
		if !filepath.IsLocal(name) {
			var inside bool
			if name, inside = w.within(w.OnDisk(name)); !inside {
				return "", false
			}
		}
		link, rest := firstLink(w.inside, name)
		if link == "" {
			return name, true
		}
		target, _ := w.inside.read(link) // one that cannot be read leads to its own folder
		if name = filepath.Join(string(target), rest); !filepath.IsAbs(name) {
			name = path.Join(path.Dir(link), name)
		}
	}
	return "", false
}

// firstLink cuts a name after its first part that is a link. The link is "" if there is none.
func firstLink(files store, name string) (link, rest string) {
	for end := range len(name) + 1 {
		if end < len(name) && name[end] != '/' {
			continue
		}
		mode, err := files.mode(name[:end])
		if err != nil {
			break
		}
		if mode&fs.ModeSymlink != 0 {
			return name[:end], name[end:]
		}
	}
	return "", ""
}

// isGitFolder spots what is no part of any commit, and where CI keeps its token.
func isGitFolder(name string) bool {
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if strings.EqualFold(part, ".git") {
			return true
		}
	}
	return false
}

// Contains reports whether a name is a folder's own, or lies beneath it.
func Contains(dir, name string) bool {
	return dir == "." || dir == name || strings.HasPrefix(name, dir+"/")
}
