package provider

import (
	"regexp"
	"slices"
	"strings"
)

// Repository holds the URLs under which this repository is known, such as those of workspace.GitRemotes.
type Repository struct{ URLs []string }

// Is reports whether a source's URL means this repository. It does unless it is known to be another, which takes
// a known URL to compare it with. The host and the whole path must agree, by whichever protocol they are reached.
func (r Repository) Is(url string) bool {
	host, path := splitGitURL(url)
	return len(r.URLs) == 0 || slices.ContainsFunc(r.URLs, func(known string) bool {
		knownHost, knownPath := splitGitURL(known)
		// A user with two accounts names a host in ssh's config, as work or github.com-work.
		isAlias := !strings.HasPrefix(known, "http") &&
			(!strings.Contains(knownHost, ".") || strings.HasPrefix(knownHost, host+"-"))
		return knownPath == path && (knownHost == host || isAlias)
	})
}

// IsHere is Repository.Is for the thousands of sources that name the same few URLs.
func (in *Input) IsHere(url string) bool {
	return in.ownURLs.Get(url, func() bool { return in.Repository.Is(url) })
}

// RepositoryName is HOST/PATH, without the protocol and the credentials.
func RepositoryName(url string) string {
	host, path := splitGitURL(url)
	return host + "/" + path
}

var (
	// gitURL takes a URL with a scheme, or else the form of scp, which has no port.
	gitURL = regexp.MustCompile(`^(?:[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?|(?:[^/]*@)?([^/:]*):?)/*([^?#]*)`)
	// Azure DevOps, Bitbucket, GitHub and GitLab add these parts for one protocol only.
	protocolHost = regexp.MustCompile(`^(?:www|ssh|altssh)\.`)
	protocolPath = regexp.MustCompile(`^(?:v3|scm)/|\b_git/|(?:\.git)?/*$`)
)

func splitGitURL(url string) (host, path string) {
	parts := gitURL.FindStringSubmatch(strings.ToLower(strings.TrimSpace(url)))
	return protocolHost.ReplaceAllString(parts[1]+parts[2], ""), protocolPath.ReplaceAllString(parts[3], "")
}
