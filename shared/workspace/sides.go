package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// Sides are the two views of a change: the work tree, and the commit at which it branched off. The change may be a
// stranger's and its report may be published, so both are confined, and what no commit has is private in both.
// The work tree and the index are not touched, and no hook or filter is run. Call Close when done.
type Sides struct {
	// Ref is the base as the user has named it.
	Ref           string
	Before, After *Workspace
	// Changes are the paths that differ, in order.
	Changes []Change

	base    *revision
	renames func() map[string]string
	edits   workers.Memo[string, edit]
}

// Change is a file that was added, edited or deleted.
type Change struct {
	Name string
	// Unseen says why a side cannot show it, and Fix what to do. It may be a whole submodule then.
	Unseen, Fix string
}

// Compare opens the commit at which HEAD branched off from ref, beside a rooted view of the work tree.
// With offline, a partial clone fetches no file that it lacks.
func Compare(ctx context.Context, today *Workspace, ref string, offline bool) (*Sides, error) {
	env := offlineEnv(offline)
	commit, base, err := openBase(ctx, today.checkout, ref, env)
	if err != nil {
		return nil, err
	}
	before, after := *today, *today
	before.inside, before.Files = base, &source.Set{}
	before.base, after.base = commit, commit
	s := &Sides{Ref: ref, Before: &before, After: &after, Changes: base.changes, base: base}
	s.renames = sync.OnceValue(func() map[string]string {
		return renamesIn(ctx, today.Dir, env, "diff-index", "--cached", commit)
	})

	isLocal := today.checkout.ignores
	// A change that edits the rules for ignoring could otherwise make any local file its own.
	if slices.ContainsFunc(s.Changes, func(c Change) bool { return path.Base(c.Name) == ".gitignore" }) {
		ignored := ignoredByBase(s)
		isLocal = func(name string) bool {
			return today.checkout.ignores(name) || today.checkout.isUntracked(name) && ignored(name)
		}
	}
	before.isPrivate = func(name string) bool { return !base.has(name) && isLocal(name) }
	after.isPrivate = isLocal
	return s, nil
}

func openBase(ctx context.Context, today *checkout, ref string, env []string) (string, *revision, error) {
	commit, err := MergeBase(ctx, today.dir, ref)
	if err != nil {
		return "", nil, err
	}
	base, err := openRevision(ctx, today, commit, env)
	if err != nil {
		unread := diag.Errorf(diag.Origin{}, "cannot read the commit %.12s: %v", commit, err).
			Fix("if this is a partial clone, let git fetch the files that it lacks")
		return "", nil, cmp.Or[error](ctx.Err(), unread)
	}
	slices.SortFunc(base.changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	today.journal.note(Lookup{lookupChanges, today.dir, ref}, fmt.Appendf(nil, "%s %q", commit, base.changes), nil)
	return commit, base, nil
}

// ignoredByBase knows the rules of the base's files that the change has edited.
func ignoredByBase(s *Sides) func(name string) bool {
	var patterns []gitignore.Pattern
	for _, change := range s.Changes {
		if dir, file := path.Split(change.Name); file == ".gitignore" {
			rules, _ := s.Before.Bytes(change.Name) // a new one has no rules in the base
			folder := strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })
			patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(rules), folder)...)
		}
	}
	matcher := gitignore.NewMatcher(patterns)
	return func(name string) bool { return matcher.Match(strings.Split(name, "/"), false) }
}

// Close ends the process that reads git's objects.
func (s *Sides) Close() { s.base.close() }

// InBase reports whether the commit has a file, a link or a folder of that name.
func (s *Sides) InBase(name string) bool {
	if !filepath.IsLocal(name) {
		return false
	}
	at, err := s.Before.locate(name)
	return s.base.has(path.Clean(filepath.ToSlash(name))) || err == nil && s.base.has(at.name)
}

// OldName returns the name that a file of the work tree has in the commit, or false if it has none.
// As in git status, a rename counts once it is staged.
func (s *Sides) OldName(name string) (string, bool) {
	if s.InBase(name) {
		return name, true
	}
	old, isRenamed := s.renames()[name]
	return old, isRenamed
}

// addChanges takes the names that git suspects, which include those that were only touched.
func (r *revision) addChanges(suspects []string) {
	x := r.today.index()
	suspects = slices.AppendSeq(suspects, maps.Keys(x.untracked))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(suspects))) {
		switch {
		case r.submodules[name] != nil: // it has told its own changes
		case r.today.isLeftOut(name):
			fix := "run: git sparse-checkout add " + quoted(path.Dir(name))
			r.changes = append(r.changes, Change{name, "it is not checked out", fix})
		case x.submodules[name] && r.today.isCheckedOut(name):
			r.addSubmodule(name)
		case !x.submodules[name] && r.isSubmodule(name):
			r.changes = append(r.changes, Change{name, "the submodule is removed, and its files with it", ""})
		case x.submodules[name]:
			fix := "run: git submodule update --init " + quoted(name)
			r.changes = append(r.changes, Change{name, "the submodule is not checked out", fix})
		case r.differs(name):
			r.changes = append(r.changes, Change{Name: name})
		}
	}
}

func (r *revision) isSubmodule(name string) bool {
	mode, _ := r.names.find(name)
	return mode.IsDir() && r.ids[name] != ""
}

// addSubmodule lists the files of one that the change adds.
func (r *revision) addSubmodule(name string) {
	for dir, entries := range r.today.submodule(name).index().names {
		for file, mode := range entries {
			if !mode.IsDir() {
				r.changes = append(r.changes, Change{Name: path.Join(name, dir, file)})
			}
		}
	}
}

func (r *revision) differs(name string) bool {
	if !r.has(name) || r.today.isBehindLink(name) || r.today.ignores(name) {
		return true
	}
	old, oldErr := r.read(name)
	now, nowErr := r.today.read(name)
	return oldErr != nil || nowErr != nil || !bytes.Equal(old, now)
}

var plainWord = regexp.MustCompile(`^\w[\w./-]*$`)

// quoted spells a path for a shell.
func quoted(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'./" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
