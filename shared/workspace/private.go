package workspace

import (
	"io/fs"
	"slices"

	"kustz-valtrace/shared/diag"
)

// IsPrivate reports whether a file must stay out of a report that may be published, because no commit has it.
// That holds only in the two sides of a comparison, and in a view that AsCloned has made.
func (w *Workspace) IsPrivate(name string) bool {
	if w.isPrivate == nil {
		return false
	}
	at, err := w.locate(name)
	return err == nil && at.isInside && !at.isMounted && w.isPrivate(at.name)
}

// AsCloned returns a rooted view as a clone has it: the private files are absent, whichever name or link leads to
// them. Those of the named files and folders that are private themselves stay.
func (w *Workspace) AsCloned(named ...string) *Workspace {
	cloned := *w
	if cloned.isPrivate == nil {
		cloned.isPrivate = w.checkout.ignores
	}
	cloned.isCloned = true
	cloned.named = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !cloned.isPrivate(name) })
	return &cloned
}

// AsCloned takes the private files out of both sides. The change cannot make a named folder private by emptying it.
func (s *Sides) AsCloned(named ...string) {
	s.Before = s.Before.AsCloned(named...)
	s.After = s.After.AsCloned(s.Before.named...)
}

// WithPrivate undoes AsCloned, for a reader that keeps what it finds out of the report.
func (w *Workspace) WithPrivate() *Workspace {
	whole := *w
	whole.isCloned = false
	return &whole
}

// Hides reports whether a file or a folder is absent only because it is private.
func (w *Workspace) Hides(name string) bool {
	at, _ := w.locate(name) // a name that leads nowhere is not hidden
	_, isHidden := at.store.(hidden)
	return isHidden
}

// hides takes a name without links.
func (w *Workspace) hides(name string) bool {
	isNamed := func(named string) bool { return Contains(named, name) || Contains(name, named) }
	if !w.isCloned || !w.isPrivate(name) || slices.ContainsFunc(w.named, isNamed) {
		return false
	}
	_, err := w.inside.mode(name)
	return err == nil
}

// hidden is the store of the names that a view hides.
type hidden struct{ store }

func (hidden) mode(name string) (fs.FileMode, error) { return 0, notFound(name) }

func (hidden) list(dir string) ([]entry, error) { return nil, notFound(dir) }

func (hidden) read(name string) ([]byte, error) { return nil, NotCloned(name) }

// NotCloned says why a hidden file or folder is not read.
func NotCloned(name string) error {
	return diag.Errorf(diag.InFile(name), "git ignores it, so a clone does not have it").
		Under("unreadable", "").
		Fix("commit it, or name something that is committed")
}
