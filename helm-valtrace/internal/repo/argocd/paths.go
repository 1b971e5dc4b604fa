package argocd

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

// location is where a path in an Application leads. One of its first four fields is set.
type location struct {
	local, inChart, url string
	// unreadable says why the file cannot be had, and shown names it then.
	unreadable, shown string
}

var looksLikeRef = regexp.MustCompile(`^\$[a-zA-Z_]\w*$`)

// locate resolves the path of a values file or a file parameter.
func (r *release) locate(at *values.Node) (location, error) {
	first, rest, _ := strings.Cut(at.Text, "/")
	if ref := r.refs[first]; ref != nil {
		return r.locateInRef(ref, r.expand(rest, at, ""), at)
	}
	written := at.Text
	if looksLikeRef.MatchString(first) && !strings.HasPrefix(first, "$ARGOCD_APP_") {
		r.findings.Add(diag.Warnf(at.Origin, "no source has the ref %s, so Argo CD removes it", first[1:]).
			Under(ruleDollarEaten, "").
			Fix("add ref: %s to the source that holds the file", first[1:]))
		written = "/" + rest
	}
	written = r.expand(written, at, "")
	if address, err := url.Parse(written); err == nil && address.Scheme != "" {
		if address.Scheme == "https" || address.Scheme == "http" {
			return location{url: written}, nil
		}
		scheme := address.Scheme + "://"
		return location{unreadable: "only a Helm plugin reads " + scheme, shown: scheme}, nil
	}
	if r.source.dir == "" {
		return r.locateInChart(written, at)
	}
	from := workspace.Unpinned(r.source.dir)
	if path.IsAbs(written) {
		from = "."
	}
	return r.locateHere(workspace.InRevisionOf(r.source.dir, path.Join(from, written)), at)
}

func (r *release) locateInRef(ref *values.Node, name string, at *values.Node) (location, error) {
	switch {
	case ref.TextAt("chart") != "":
		return location{}, invalid(at, "Argo CD cannot take files from a ref that is a chart").
			See(ref.Find("ref").Origin, "the ref").
			Fix("put the ref on a git source")
	case !r.in.IsHere(ref.TextAt("repoURL")):
		return location{unreadable: "it lies in another repository", shown: at.Text}, nil
	}
	return r.locateHere(workspace.InRevisionOf(r.revisionOf(ref), path.Join(".", name)), at)
}

// locateInChart is for a chart that is not in this repository.
func (r *release) locateInChart(written string, at *values.Node) (location, error) {
	name := path.Join(".", written)
	inGit := r.source.TextAt("chart") == "" && !strings.HasPrefix(r.source.TextAt("repoURL"), "oci://")
	switch {
	case inGit && (path.IsAbs(written) || !filepath.IsLocal(name)):
		return location{unreadable: "it lies in another repository", shown: written}, nil
	case !filepath.IsLocal(name):
		return location{}, invalid(at, "this path leads out of the chart").
			Fix("take the file from a second source, with ref: values and the path $values/...")
	}
	return location{inChart: name}, nil
}

func (r *release) locateHere(name string, at *values.Node) (location, error) {
	if err := r.in.Workspace.Check(name); err != nil {
		return location{}, movedTo(at, err)
	}
	return location{local: name}, nil
}

// asPath keeps Helm from taking a name for a URL or for standard input.
func asPath(name string) string {
	if first, _, _ := strings.Cut(name, "/"); strings.TrimSpace(name) == "-" || strings.Contains(first, ":") {
		return "./" + name
	}
	return name
}
