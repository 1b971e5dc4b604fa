package kustomize

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/remote"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

// Remotes lets builds follow remote bases and files. It is safe for concurrent use.
type Remotes struct {
	Cache *remote.Cache

	// known, if set, holds all that may get the user's credentials.
	known *known
	// demand, if set, chooses the builds that fetch, and side says which side of the change this is.
	demand *Demand
	side   int
}

// pool is nil unless there are two sides.
func (r *Remotes) pool() *pool {
	if r == nil || r.demand == nil {
		return nil
	}
	return &r.demand.pool
}

// Fetching returns a builder for a workspace that has a Dir. With nil for remotes it is the same as New.
func Fetching(w *workspace.Workspace, remotes *Remotes) *Builder {
	b := New(w)
	b.remotes = remotes
	return b
}

// LeftOut is a remote base or resource whose objects a build lacks.
type LeftOut struct {
	Origin diag.Origin
	// Address holds no credentials, and neither does Reason.
	Address, Reason string
	// FollowsOther says that it is left out only because another one is, on one side of a change.
	FollowsOther bool
}

func (l LeftOut) String() string {
	return fmt.Sprintf("The remote base %s (%s) is not fetched, so its objects are missing: %s.",
		l.Address, l.Origin, l.Reason)
}

var (
	errNoRemotes = errors.New("this command fetches nothing")
	errNewFile   = errors.New("only the change names its address, so that is not asked")
)

// isRemoteEntry follows kustomize, to which a local file beats a repository, and a repository a local folder.
func isRemoteEntry(text string, local Place) bool {
	_, isBase := remote.ParseBase(text)
	return remote.IsFile(text) || isBase && (local.Err != nil || local.IsDir) ||
		local.Err != nil && remoteBase.MatchString(text)
}

// fetchEntry returns the folder or the file that a remote entry names, or else records that it is left out.
func (f *folder) fetchEntry(text string, origin diag.Origin) (found entry, ok bool) {
	found, err := entry{}, errNoRemotes
	if remotes := f.builder.remotes; remotes != nil {
		if err = remotes.demand.admit(f.Trace, text); err == nil {
			found, err = f.fetchBaseOrFile(text)
			remotes.demand.record(f.Trace, text, err)
		}
	}
	if err != nil {
		left := LeftOut{origin, remote.Redact(text), err.Error(), errors.Is(err, errOneSided)}
		f.result.Remote, f.result.Notes = append(f.result.Remote, left), append(f.result.Notes, left.String())
		f.lacksObjects = true
	}
	return found, err == nil
}

// baseOf takes the URL of a manifest for no repository, though nearly any URL can be read as one.
func baseOf(text string) (remote.Base, bool) {
	address, _, _ := strings.Cut(text, "?")
	if remote.IsFile(text) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(address)) {
		return remote.Base{}, false
	}
	return remote.ParseBase(text)
}

// fetchBaseOrFile tries first what the entry looks like. kustomize tries both, and no address is both.
func (f *folder) fetchBaseOrFile(text string) (entry, error) {
	base, isBase := baseOf(text)
	if remote.IsFile(text) && !isBase {
		name, err := f.download(text)
		return entry{Place: Place{Name: name}}, err
	}
	if !isBase {
		return entry{}, errors.New("kustomize takes this for no repository")
	}
	if f.builder.remotes == nil {
		return entry{}, errNoRemotes
	}
	dir, err := f.builder.mount(f.ctx, base, f.repositories)
	if err == nil {
		return entry{Place: f.builder.Resolve(dir, base.Dir), repository: base.Repository}, nil
	}
	if remote.IsFile(text) && base.Ref == "" {
		if name, failure := f.download(text); failure == nil {
			if objects, _ := f.builder.objectsIn(name); objects != nil { // and no page that asks to sign in
				return entry{Place: Place{Name: name}}, nil
			}
		}
	}
	return entry{}, err
}

// mount returns the top folder of a base's repository. within are the repositories that have led to it.
func (b *Builder) mount(ctx context.Context, base remote.Base, within []string) (string, error) {
	isTrusted := b.remotes.known.has(ctx, base.Repository, within)
	b.workspace.Journal.Abandon()
	commit, err := b.remotes.Cache.Commit(ctx, base, isTrusted)
	if err != nil && !isTrusted {
		return "", fmt.Errorf("only the change names its repository, which gets no credentials, and %w", err)
	} else if err != nil {
		return "", err
	}
	return b.workspace.Mount(base.Name(), commit), nil
}

// download returns the name under which the builder reads a remote file from now on.
func (f *folder) download(address string) (string, error) {
	remotes := f.builder.remotes
	switch {
	case remotes == nil:
		return "", errNoRemotes
	case !remotes.known.has(f.ctx, address, f.repositories):
		return "", errNewFile
	}
	f.builder.workspace.Journal.Abandon()
	data, err := remotes.Cache.File(f.ctx, address)
	if err != nil {
		return "", err
	}
	name := remote.Redact(address)
	if name != address { // what is cut off may choose the content
		name = fmt.Sprintf("%s#%.4x", name, sha256.Sum256(data))
	}
	f.builder.sources.Keep(&source.File{Name: name, Data: data})
	return name, nil
}

// entryFor spells a remote entry so that kustomize finds what has been fetched.
func (f *folder) entryFor(text string, found Place) string {
	if !found.IsDir {
		name := f.standIns.add(f.builder.sources.Lookup(found.Name).Data)
		f.fetched[name] = text
		return name
	}
	f.fetched[workspace.MountOf(found.Name)] = text
	v := view{root: f.builder.root}
	relative, _ := filepath.Rel(v.path(f.dir), v.path(found.Name)) // both are absolute
	return "./" + filepath.ToSlash(relative)
}

// hideURLs gives kustomize stand-ins for the remote files that have none yet, so that it downloads nothing itself.
func (f *folder) hideURLs() {
	hide := func(entry *string) {
		if !remote.IsFile(*entry) {
			return
		}
		name, err := f.download(*entry)
		if *entry = ".missing"; err == nil { // an error has ended the build already
			*entry = f.standIns.add(f.builder.sources.Lookup(name).Data)
		}
	}
	lists := [][]string{f.spec.Crds, f.spec.Configurations}
	inGenerator := func(args *types.GeneratorArgs) {
		lists = append(lists, args.EnvSources)
		hide(&args.EnvSource)
	}
	for i := range f.spec.ConfigMapGenerator {
		inGenerator(&f.spec.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range f.spec.SecretGenerator {
		inGenerator(&f.spec.SecretGenerator[i].GeneratorArgs)
	}
	for _, list := range lists {
		for i := range list {
			hide(&list[i])
		}
	}
	for i := range f.spec.Replacements {
		hide(&f.spec.Replacements[i].Path)
	}
	if schema, ok := f.spec.OpenAPI["path"]; ok {
		hide(&schema)
		f.spec.OpenAPI["path"] = schema
	}
}

// restoreOrigin gives the annotation of originAnnotations the repository that kustomize would have cloned.
func (t *Trace) restoreOrigin(output *resource.Resource) error {
	if len(t.fetched) == 0 {
		return nil
	}
	origin, err := output.GetOrigin()
	if origin == nil {
		return err
	}
	for _, place := range []*string{&origin.Path, &origin.ConfiguredIn} {
		name := path.Join(t.dir, filepath.ToSlash(*place))
		dir := workspace.MountOf(name)
		if address, isFile := t.fetched[path.Base(name)]; isFile {
			base, _ := remote.ParseBase(address)
			origin.Repo, origin.Ref, *place = base.Repository, base.Ref, base.Dir
		} else if base, isBase := remote.ParseBase(t.fetched[dir]); isBase {
			origin.Repo, origin.Ref, *place = base.Repository, base.Ref, strings.TrimPrefix(name, dir+"/")
			if base.Dir == "." {
				*place = path.Join("notCloned", *place) // kustomize has this for a repository's top folder
			}
		}
	}
	return output.SetOrigin(origin)
}
