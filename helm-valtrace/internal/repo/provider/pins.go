package provider

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/values"
)

// RefKind is what a tool takes a revision for.
type RefKind int

// The kinds. AnyRef is for a field that takes all of the others.
const (
	AnyRef RefKind = iota
	Branch
	Tag
	Commit
	// Range is one of versions, and stands for the highest tag in it.
	Range
)

// IsTip reports whether a revision is taken for the branch that a change is merged into.
func IsTip(revision string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(revision, "refs/heads/"))
}

// Pin finds the files of the revision of this repository that a source names. It returns false for the tip.
//
// Another branch may be the very one that a change is for, so the work tree stands in for it. A tag or a commit that
// the clone lacks cannot hold the change, so in a review the base stands in on both sides.
func (in *Input) Pin(source string, at *values.Node, kind RefKind) (target.Pin, bool) {
	revision := at.TextAt()
	if revision == "" || (kind == AnyRef || kind == Branch) && IsTip(revision) {
		return target.Pin{}, false
	}
	pin, refs := target.Pin{Source: source, Revision: revision, Origin: at.Origin}, in.Workspace.Refs()
	if kind == AnyRef {
		kind = kindOfRef(revision, refs)
	}
	switch name := strings.TrimPrefix(revision, "refs/tags/"); {
	case kind == Commit && commitID.MatchString(name):
		pin.Dir = in.Workspace.MountRevision(name[:min(len(name), 12)], name, in.Offline)
	case kind == Tag, kind == Range:
		if kind == Range {
			name = highestTag(revision, refs)
		}
		if slices.Contains(refs, "refs/tags/"+name) {
			pin.Dir = in.Workspace.MountRevision(name, "refs/tags/"+name, in.Offline)
		}
	}
	if pin.IsUnread = pin.Dir == ""; pin.IsUnread && kind != Branch {
		pin.Dir = in.Workspace.MountBase(in.Offline)
	}
	return pin, true
}

var (
	commitID    = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)
	fullVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)
)

// kindOfRef follows lsRemote in Argo CD's util/git/client.go. A name that the clone does not know may be a branch.
func kindOfRef(revision string, refs []string) RefKind {
	isBranch := func(ref string) bool {
		remote, isRemote := strings.CutPrefix(ref, "refs/remotes/")
		_, name, _ := strings.Cut(remote, "/")
		return ref == "refs/heads/"+revision || isRemote && name == revision
	}
	_, notVersion := semver.NewVersion(revision)
	_, notRange := semver.NewConstraint(revision)
	isRange := notVersion != nil && notRange == nil
	switch {
	case slices.ContainsFunc(refs, isBranch):
		return Branch
	case strings.HasPrefix(revision, "refs/tags/"), slices.Contains(refs, "refs/tags/"+revision):
		return Tag
	case commitID.MatchString(revision):
		return Commit
	case isRange && (highestTag(revision, refs) != "" || strings.ContainsAny(revision, "*^~")):
		return Range // git allows none of these signs in a name
	case fullVersion.MatchString(revision):
		return Tag
	}
	return Branch
}

// highestTag returns "" if the range holds none.
func highestTag(versions string, refs []string) string {
	wanted, err := semver.NewConstraint(versions)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	for _, ref := range refs {
		name, isTag := strings.CutPrefix(ref, "refs/tags/")
		version, err := semver.NewVersion(name)
		if isTag && err == nil && wanted.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			highest = version
		}
	}
	if highest == nil {
		return ""
	}
	return highest.Original()
}
