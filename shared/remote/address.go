// Package remote fetches what a kustomization names by URL, and caches it: git repositories at a ref, and plain files.
package remote

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A fetch gets as long as in kustomize. An address may ask for more, up to a limit.
const (
	defaultTimeout = 27 * time.Second
	maxTimeout     = 10 * time.Minute
)

// Base is a folder of a git repository at a ref.
type Base struct {
	// Repository is what git is given. It may hold a password, so never print it.
	Repository string
	Ref, Dir   string
	Timeout    time.Duration
}

var (
	schemeAndUser = regexp.MustCompile(`^(?i:git::)?((?i:ssh|https?|file)://)?([a-zA-Z][a-zA-Z0-9-]*@)?`)
	github        = regexp.MustCompile(`^(?i)github\.com[/:]`)
)

// ParseBase reads an entry as kustomize does, and returns false for one that it takes for no repository.
func ParseBase(entry string) (Base, bool) {
	address, query, _ := strings.Cut(entry, "?")
	host, rest, hasHost := cutHost(address)
	repository, dir := cutRepository(rest, host == "file://")
	dir = path.Clean(strings.TrimPrefix(dir, "/"))
	if !hasHost || repository == "" || dir == ".." || strings.HasPrefix(dir, "../") {
		return Base{}, false
	}
	base := Base{Repository: host + repository, Dir: path.Join(".", dir), Timeout: defaultTimeout}
	if options, err := url.ParseQuery(query); err == nil {
		base.Ref = cmp.Or(options.Get("ref"), options.Get("version"))
		timeout := options.Get("timeout")
		if _, err := strconv.Atoi(timeout); err == nil {
			timeout += "s"
		}
		if duration, _ := time.ParseDuration(timeout); duration > 0 {
			base.Timeout = min(duration, maxTimeout)
		}
	}
	return base, true
}

// cutHost returns the host with its scheme, its user and the sign that ends it.
func cutHost(address string) (host, rest string, ok bool) {
	match := schemeAndUser.FindStringSubmatch(address)
	scheme, user, rest := strings.ToLower(match[1]), match[2], address[len(match[0]):]
	isGitHub := github.MatchString(rest)
	switch {
	case scheme == "file://":
		return scheme, user + rest, true
	case scheme+user == "" && !isGitHub:
		return "", "", false
	}
	end := strings.IndexByte(rest, '/')
	if colon := strings.IndexByte(rest, ':'); scheme == "" && (end < 0 || colon > 0 && colon < end) {
		end = colon
	}
	if end < 0 {
		return "", "", false
	}
	host, rest = scheme+user+rest[:end+1], rest[end+1:]
	if isGitHub && (scheme == "ssh://" || user != "") {
		host = user + "github.com:"
	} else if isGitHub {
		host = "https://github.com/"
	}
	return host, rest, true
}

// cutRepository finds where the repository's path ends: at a marker, or else after two parts.
func cutRepository(rest string, isLocal bool) (repository, dir string) {
	if project, below, found := strings.Cut(rest, "_git/"); found {
		name, dir, _ := strings.Cut(below, "/")
		return project + "_git/" + name, dir
	}
	if repository, dir, found := strings.Cut(rest, "//"); found {
		return repository, dir
	}
	if repository, dir, found := strings.Cut(rest, ".git"); found {
		return repository + ".git", dir
	}
	if isLocal {
		return rest, ""
	}
	parts := append(strings.SplitN(rest, "/", 3), "")
	if len(parts) < 3 {
		return "", ""
	}
	return parts[0] + "/" + parts[1], parts[2]
}

var (
	beforeHost = regexp.MustCompile(`^(\w+://)?([^/]*@)?`)
	// oddInName would make a name mean something else as a path, or in a report.
	oddInName = regexp.MustCompile(`\.\.+|[^\w./:+~%-]`)
)

// Name is the repository and the ref as a clean path without credentials, such as github.com/org/repo@v1.
func (b Base) Name() string {
	name := beforeHost.ReplaceAllString(strings.TrimSuffix(b.Repository, ".git"), "")
	if !strings.Contains(b.Repository, "://") {
		name = strings.Replace(name, ":", "/", 1)
	}
	return path.Join(".", oddInName.ReplaceAllString(name, "_")+"@"+oddInName.ReplaceAllString(cmp.Or(b.Ref, "HEAD"), "_"))
}

// IsFile reports whether kustomize would download an entry that stands for a file.
func IsFile(entry string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(entry), ":")
	return found && (scheme == "http" || scheme == "https")
}

var (
	userInURL = regexp.MustCompile(`//[^/\s]*@`)
	// setting is a part of a query. Only a ref is known to be no token.
	setting = regexp.MustCompile(`[?&][^?&]*`)
)

// Redact returns an entry without its user, its password and its query, but with its ref.
func Redact(entry string) string {
	address, query, hasQuery := strings.Cut(entry, "?")
	address = userInURL.ReplaceAllString(address, "//")
	if !hasQuery {
		return address
	}
	for _, part := range setting.FindAllString("?"+query, -1) {
		if strings.HasPrefix(part[1:], "ref=") || strings.HasPrefix(part[1:], "version=") {
			return address + "?" + part[1:]
		}
	}
	return address
}
