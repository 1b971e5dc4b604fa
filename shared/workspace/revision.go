package workspace

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"

	"kustz-valtrace/shared/lists"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workers"
)

// revision is a folder as one commit has it. It does without git's own checkout, which writes every file and runs the
// filters that a .gitattributes chooses. What git ignores belongs to no commit, so a name finds today's file.
type revision struct {
	today *checkout
	names tree
	ids   map[string]string
	// submodules holds those that are checked out. One whose commit is not at hand shows today's files.
	submodules map[string]store
	// changes are the names that may differ in the work tree.
	changes []Change
	// staged holds those that differ in the index, where git has undone what it does on checkout.
	staged func() map[string]bool

	objects  *objects
	contents workers.Results[string, []byte]
}

func openRevision(ctx context.Context, today *checkout, commit string, env []string) (*revision, error) {
	r := &revision{
		today: today, names: tree{".": {}}, ids: map[string]string{}, submodules: map[string]store{},
		objects: newObjects(ctx, today.dir, env),
	}
	r.staged = sync.OnceValue(func() map[string]bool {
		// The comparison with the work tree fails too, if this does.
		names, _ := git(ctx, today.dir, env, "diff-index", "-z", "--relative", "--cached", "--name-only", commit, "--")
		return lists.Set(records(names), func(name string) string { return name })
	})
	var listing, differences string
	var listErr, diffErr error
	cancelled := workers.All(ctx,
		func() {
			options := append(withoutFilters(ctx, today.dir), "diff-index", "-z", "--relative", "--ignore-submodules=dirty")
			differences, diffErr = git(ctx, today.dir, env, append(options, "--name-only", commit, "--")...)
		},
		func() { today.index() },
		func() { listing, listErr = git(ctx, today.dir, env, "ls-tree", "-r", "-z", commit) })
	if err := cmp.Or(cancelled, listErr, diffErr); err != nil {
		return nil, err
	}
	for _, record := range records(listing) {
		mode, id, name := parseEntry(record)
		// What a sparse checkout leaves out of the work tree would look deleted.
		if today.isLeftOut(name) || isGitFolder(name) {
			continue
		}
		r.names.add(name, typeOf(mode))
		r.ids[name] = id
		if mode == modeSubmodule && today.isCheckedOut(name) {
			r.openSubmodule(ctx, name, env)
		}
	}
	r.addChanges(records(differences))
	return r, ctx.Err()
}

// parseEntry reads a record of ls-tree.
func parseEntry(record string) (mode, id, name string) {
	head, name, _ := strings.Cut(record, "\t")
	mode, _, _ = strings.Cut(head, " ")
	return mode, head[strings.LastIndexByte(head, ' ')+1:], name
}

func (r *revision) openSubmodule(ctx context.Context, name string, env []string) {
	inner, err := openRevision(ctx, r.today.submodule(name), r.ids[name], env)
	if err != nil {
		r.submodules[name] = r.today.submodule(name)
		fix := fmt.Sprintf("run: git -C %s fetch origin %s", quoted(name), r.ids[name])
		r.changes = append(r.changes, Change{name, "the submodule lacks the commit that the base has", fix})
		return
	}
	r.submodules[name] = inner
	for _, change := range inner.changes {
		change.Name = name + "/" + change.Name
		r.changes = append(r.changes, change)
	}
}

func (r *revision) close() {
	r.objects.close()
	for _, submodule := range r.submodules {
		if inner, isRevision := submodule.(*revision); isRevision {
			inner.close()
		}
	}
}

// has reports whether the commit itself has a name.
func (r *revision) has(name string) bool {
	_, found := r.names.find(name)
	if dir, below, isInside := cutAt(r.submodules, name); isInside && !found {
		inner, isRevision := r.submodules[dir].(*revision)
		return isRevision && inner.has(below)
	}
	return found
}

// other returns the store that holds a name in place of the commit, or nil.
func (r *revision) other(name string) (store, string) {
	if dir, below, found := cutAt(r.submodules, name); found {
		return r.submodules[dir], below
	}
	if r.ignores(name) && !r.today.isBehindLink(name) {
		return r.today, name
	}
	return nil, ""
}

func (r *revision) ignores(name string) bool { return !r.has(name) && r.today.ignores(name) }

func (r *revision) mode(name string) (fs.FileMode, error) {
	if other, name := r.other(name); other != nil {
		return other.mode(name)
	}
	return r.names.mode(name)
}

func (r *revision) list(dir string) ([]entry, error) {
	if other, dir := r.other(dir); other != nil {
		return other.list(dir)
	}
	return r.names.list(dir)
}

func (r *revision) read(name string) ([]byte, error) {
	if other, name := r.other(name); other != nil {
		return other.read(name)
	}
	if mode, err := r.mode(name); err != nil || mode.IsDir() {
		return nil, cmp.Or[error](err, syscall.EISDIR)
	}
	return r.contents.Get(name, func() ([]byte, error) {
		// Most files are as they were. The work tree has them quicker than git, and a partial clone has no other copy.
		var file []byte
		if mode, err := r.today.mode(name); err == nil && mode.IsRegular() && !r.today.isBehindLink(name) {
			file, _ = r.today.read(name) // without it, git is asked
		}
		if blobID(file, len(r.ids[name])) == r.ids[name] {
			return file, nil
		}
		blob, err := r.objects.blob(r.ids[name])
		if err != nil {
			r.today.journal.Abandon() // git may fetch it later
		} else if isCheckoutOf(blob, file) && !r.staged()[name] {
			return file, nil
		}
		return blob, err
	})
}

// blobID is git's name for some content. Its length in digits tells the repository's hash function.
func blobID(data []byte, digits int) string {
	sum := sha1.New()
	if digits == hex.EncodedLen(sha256.Size) {
		sum = sha256.New()
	}
	_, _ = sum.Write(fmt.Appendf(nil, "blob %d\x00", len(data))) // a hash takes all
	_, _ = sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// isCheckoutOf spots a file that differs from its blob only by what git does on checkout: line ends, and Git LFS.
func isCheckoutOf(blob, file []byte) bool {
	if source.IsLFSPointer(blob) {
		return slices.Contains(strings.Fields(string(blob)), fmt.Sprintf("sha256:%x", sha256.Sum256(file)))
	}
	return bytes.Equal(blob, bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")))
}
