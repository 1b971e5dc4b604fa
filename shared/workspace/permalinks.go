package workspace

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Permalink is the web page of a file at one commit. The zero Permalink leads nowhere.
type Permalink struct {
	URL string
	// Line is the start of the fragment that names a line.
	Line string
}

// At returns the address of a line, or of the whole file for 0.
func (p Permalink) At(line int) string {
	if p.URL == "" || line == 0 {
		return p.URL
	}
	return p.URL + p.Line + strconv.Itoa(line)
}

// Permalinks returns the pages of those files that a commit has just as they are named: REF:FILE is in the base that
// ref stands for, and FILE in the work tree. It is empty unless the remote is on a known kind of server.
func (w *Workspace) Permalinks(ctx context.Context, ref string, names []string) map[string]Permalink {
	links := map[string]Permalink{}
	site := siteOf(remoteOf(ctx, w.Dir), os.Getenv)
	if site.URL == "" {
		return links
	}
	// Where git fails, there is no link.
	prefix, _ := git(ctx, w.Dir, nil, "rev-parse", "--show-prefix")
	head, _ := git(ctx, w.Dir, nil, "rev-parse", "--verify", "--quiet", "HEAD")
	base := head
	if ref != "" {
		base, _ = MergeBase(ctx, w.Dir, ref)
	}
	inBase, inHead := blobsOf(ctx, w.Dir, base), blobsOf(ctx, w.Dir, head)
	for _, name := range names {
		file, isOfBase := strings.CutPrefix(name, ref+":")
		commit := base // which the server has for certain
		switch {
		case isOfBase && inBase[file] != "", !isOfBase && w.holds(file, inBase[file]):
		case !isOfBase && w.holds(file, inHead[file]):
			commit = head
		default:
			continue
		}
		escaped := strings.NewReplacer("%2F", "/", "&", "%26").Replace(url.PathEscape(prefix + file))
		links[name] = Permalink{URL: site.URL + commit + "/" + escaped, Line: site.Line}
	}
	return links
}

// holds reports whether a file has the content of a blob.
func (w *Workspace) holds(name, id string) bool {
	if id == "" {
		return false
	}
	data, err := w.Bytes(name)
	withGitsLineEnds := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return err == nil && (blobID(data, len(id)) == id || blobID(withGitsLineEnds, len(id)) == id)
}

// blobsOf returns the ids of a commit's plain files.
func blobsOf(ctx context.Context, dir, commit string) map[string]string {
	ids := map[string]string{}
	listing, _ := git(ctx, dir, []string{"GIT_ALLOW_PROTOCOL=none"}, "ls-tree", "-r", "-z", commit)
	for _, record := range records(listing) {
		if mode, id, name := parseEntry(record); typeOf(mode).IsRegular() {
			ids[name] = id
		}
	}
	return ids
}

// remoteOf returns the URL of origin, or else of the only remote. It may hold a password.
func remoteOf(ctx context.Context, dir string) string {
	name, _ := splitRemote(ctx, dir, "")
	address, _ := git(ctx, dir, nil, "config", "--local", "--get", "remote."+name+".url") // fails if none
	return address
}

// remoteAddress takes a URL, or the form of scp. It leaves out the credentials, and the port of ssh.
var remoteAddress = regexp.MustCompile(
	`^(?:(https?)://(?:[^/]*@)?([\w.-]+(?::\d+)?)/|(?:ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)` +
		`([\w.~-]+(?:/[\w.~-]+?)+?)(?:\.git)?/?$`)

// siteOf returns what stands before the commit in the address of a file. A CI job knows the kind of its own server.
func siteOf(remote string, getenv func(string) string) Permalink {
	parts := remoteAddress.FindStringSubmatch(remote)
	if parts == nil {
		return Permalink{}
	}
	scheme, host := "https", strings.ToLower(parts[2]+parts[3]+parts[4])
	if parts[1] != "" {
		scheme = parts[1]
	}
	server := scheme + "://" + host
	home := server + "/" + parts[5]
	switch {
	case host == "github.com" || server == getenv("GITHUB_SERVER_URL") && getenv("GITEA_ACTIONS") == "":
		return Permalink{home + "/blob/", "#L"}
	case host == "gitlab.com" || server == getenv("CI_SERVER_URL"):
		return Permalink{home + "/-/blob/", "#L"}
	case host == "codeberg.org":
		return Permalink{home + "/src/commit/", "#L"}
	case host == "bitbucket.org":
		return Permalink{home + "/src/", "#lines-"}
	}
	return Permalink{}
}
