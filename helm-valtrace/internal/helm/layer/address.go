package layer

import (
	"net/url"
	"strings"
)

// Redact returns the name under which a path or a URL appears in reports. A URL loses its user, its password and its
// query, where signed links carry their key.
func Redact(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	switch {
	case !isURL:
		return address
	case scheme == "secrets+literal":
		return scheme + "://…"
	case scheme == "secrets" || strings.HasPrefix(scheme, "secrets+"):
		return scheme + "://" + Redact(encryptedFile(scheme, rest))
	}
	// In a broken URL, any sign may belong to the password.
	authority, ref := rest, ""
	if parsed, err := url.Parse(address); err == nil {
		authority = rest[:strings.IndexAny(rest+"/", "/?#")]
		ref = parsed.Query().Get("ref")
	}
	rest, _, _ = strings.Cut(rest[strings.LastIndexByte(authority, '@')+1:], "?")
	// The branch is a part of a file's name in helm-git.
	if ref != "" && strings.HasPrefix(scheme, "git+") {
		rest += "?ref=" + ref
	}
	return scheme + "://" + rest
}

// encryptedFile takes the file out of an address of helm-secrets, which is SCHEME://[?][BACKEND!][KEY?]FILE.
func encryptedFile(scheme, rest string) string {
	rest = strings.TrimPrefix(rest, "?")
	if backend, after, ok := strings.Cut(rest, "!"); ok && !strings.Contains(backend, "://") {
		rest = after
	}
	if _, file, ok := strings.Cut(rest, "?"); ok && strings.Contains(scheme, "-import") {
		return file
	}
	return rest
}
