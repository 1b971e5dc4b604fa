package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"kustz-valtrace/shared/workspace"
)

// fetchedRef is the one ref of a cached repository.
const fetchedRef = "refs/fetched"

var (
	objectID = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// oddRef would be an option or a refspec to git.
	oddRef = regexp.MustCompile(`^[-+]|[\x00-\x20:*?^~\[\\]`)
	// overNetwork follows git, to which anything without a colon before its first slash is a local path.
	overNetwork = regexp.MustCompile(`^(?:(?:https?|ssh)://|[\w@.-]+:[^:/]|[\w-]+@[\w.-]+:/)`)
)

// fetch is a ref of a repository. What is fetched with the user's credentials is cached apart from what is not.
type fetch struct {
	repository, ref string
	isTrusted       bool
}

// Commit returns the files at a base's ref. A repository that is not trusted gets none of the user's credentials,
// and no copy that was fetched with them. The error holds none either.
func (c *Cache) Commit(ctx context.Context, base Base, isTrusted bool) (*workspace.Commit, error) {
	f := fetch{base.Repository, cmp.Or(base.Ref, "HEAD"), isTrusted}
	switch {
	case c.Dir == "":
		return nil, errNoFolder
	case !overNetwork.MatchString(f.repository):
		return nil, errors.New("only http, https and ssh addresses are fetched")
	case oddRef.MatchString(f.ref):
		return nil, errors.New("its ref is no branch, tag or commit")
	case !isTrusted && !IsFile(f.repository):
		return nil, errors.New("ssh needs a key")
	}
	return c.commits.Get(f, func() (*workspace.Commit, error) {
		late := fmt.Errorf("git takes longer than %s, and ?timeout= in the address allows more", base.Timeout)
		ctx, cancel := context.WithTimeoutCause(ctx, base.Timeout, late)
		defer cancel()
		dir, err := c.find(ctx, f)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		commit, err := workspace.OpenCommit(ctx, dir, fetchedRef)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("its copy cannot be read, so delete %s", dir))
		}
		return commit, nil
	})
}

// find returns the bare repository that holds the ref. There is one for each commit, which never changes again.
func (c *Cache) find(ctx context.Context, f fetch) (string, error) {
	home := c.pathOf("anonymous", f.repository)
	if f.isTrusted {
		home = c.pathOf("trusted", f.repository)
	}
	has := func(id string) bool {
		_, err := os.Stat(filepath.Join(home, id))
		return objectID.MatchString(id) && err == nil
	}
	pointer := filepath.Join(home, "ref-"+digest(f.ref))
	last, _ := os.ReadFile(pointer) // without it, the ref is new
	switch {
	case has(f.ref):
		return filepath.Join(home, f.ref), nil
	case c.Offline && has(string(last)):
		return filepath.Join(home, string(last)), nil
	case c.Offline:
		return "", errNotCached
	}
	dir, err := c.aside()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a later run deletes it
	g, err := newGit(ctx, dir, f.isTrusted)
	var id string
	if err == nil && last != nil {
		id, err = g.resolve(ctx, f)
	}
	if err == nil && !has(id) {
		if id, err = g.fetch(ctx, f); err == nil {
			err = move(g.dir, filepath.Join(home, id))
		}
	}
	if !has(id) { // where another run was first, its copy is as good
		return "", cmp.Or(err, errors.New("git has fetched no commit"))
	}
	return filepath.Join(home, id), c.write(pointer, []byte(id))
}

// resolve asks what a ref is now, which costs far less than a fetch. It is "" if the repository does not say.
func (g git) resolve(ctx context.Context, f fetch) (string, error) {
	listing, err := g.run(ctx, "ls-remote", "--", f.repository, f.ref)
	ids := map[string]string{}
	for line := range strings.Lines(listing) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		ids[name] = id
	}
	return cmp.Or(ids[f.ref], ids["refs/"+f.ref], ids["refs/tags/"+f.ref], ids["refs/heads/"+f.ref]), err
}

func (g git) fetch(ctx context.Context, f fetch) (id string, err error) {
	_, err = g.run(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
		"--", f.repository, f.ref+":"+fetchedRef)
	if err != nil {
		return "", err
	}
	return g.run(ctx, "rev-parse", "--verify", fetchedRef)
}
