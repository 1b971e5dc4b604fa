package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
)

// path reads a name in the workspace. The file need not exist.
func (d *decoder) path(node *values.Node) string {
	if !d.is(node, values.Scalar) {
		return ""
	}
	name := path.Clean(node.Text)
	switch {
	case node.Text == "" || name == "-":
		d.fail(node, "this should name a file or a folder").Fix("write a path from the repository's root")
	case strings.Contains(name, `\`):
		d.fail(node, "this path holds a backslash").Fix("write it with forward slashes, which work on every system")
	case !filepath.IsLocal(name):
		d.fail(node, "this path leads out of the repository").Fix("write a path from the repository's root")
	default:
		d.report(node, d.workspace.Check(name))
	}
	return name
}

// report moves an error of the workspace to the line that names the path.
func (d *decoder) report(at *values.Node, err error) {
	for _, finding := range diag.From(err) {
		d.fail(at, "%s", finding.Message).Fix("%s", finding.Hint)
	}
}

// from refuses a helmfile, because naming one is how the user agrees to run it.
func (d *decoder) from(node *values.Node) string {
	name := d.path(node)
	lower := strings.ToLower(name)
	if strings.Contains(lower, "helmfile") || strings.HasSuffix(lower, ".gotmpl") {
		d.fail(node, "helmfile can run commands from the repository, so a file in it cannot name a helmfile").
			Fix("remove this line, and pass the path with --from on the command line")
	}
	return name
}

// url reads an address that Helm fetches itself. Any other scheme would run a Helm plugin.
func (d *decoder) url(node *values.Node, schemes ...string) string {
	scheme, _, isURL := strings.Cut(d.text(node), "://")
	if !isURL || !slices.Contains(schemes, scheme) {
		d.fail(node, "this should be a URL that starts with %s://", strings.Join(schemes, ":// or ")).
			Fix("use one of these, or keep a copy in the repository")
	}
	return node.Text
}
