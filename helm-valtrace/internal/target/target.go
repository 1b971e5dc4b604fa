// Package target describes one app as plain data: a chart with its layers of values, or a way to build its objects.
// Each kind of input, from the command line to a GitOps repository, is a provider of targets.
package target

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/deploy"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

// DefaultName is the name of a release that is given none, as in helm template.
const DefaultName = "release-name"

// Unknown stands for a value whose key is known and whose content is not, such as an encrypted one.
const Unknown = "<unknown>"

// Target is one app: a Helm release, or anything else that turns files into objects.
// Its paths are names in the workspace that it was found in.
type Target struct {
	// ID is stable, and unique within a run. Tool names what deploys it. Both are "" for the command line.
	ID, Tool string
	// Origin is where a repository declares it.
	Origin          diag.Origin
	Name, Namespace string
	// StorageNamespace is where Helm keeps the release, if that is not Namespace.
	StorageNamespace string
	// Templated says that its tool runs helm template, so that there is no Helm release.
	Templated bool

	// Cluster tells apart the clusters of one tool.
	Cluster string
	// DeclaredBy lists the objects from which it is made.
	DeclaredBy []Declaration
	// Deploy is what its deployer does with a change to it. It may be nil.
	Deploy *deploy.App
	// Parameters is what a generator has filled its declaration with. It may be nil.
	Parameters *values.Node

	// Pins are those of its sources, and of the apps above it.
	Pins []Pin

	// Manifests is set for an app that has no Chart, and so no Layers.
	Manifests *Manifests
	Chart     Chart
	// Layers are applied in order, weakest first.
	Layers []Layer
	// After is what its tool does with the objects that Helm renders.
	After After

	// HelmVersion, KubeVersion and APIVersions are the tool's. The user's flags win over them.
	// HelmVersion is such as 3.19.4, or 3 if only the major is known, or "".
	HelmVersion string
	KubeVersion string
	APIVersions []string
	// SkipSchema says that its tool does not check the values against the chart's schemas.
	SkipSchema bool

	// Notes say what could not be known, such as the content of an encrypted layer.
	Notes []string
	// Secrets is text that the provider knows to be secret, such as a variable from a Secret.
	Secrets []string
	// Findings are the traps of its tool that the declaration falls into, for lint.
	Findings diag.List
	// Err says why it cannot be computed.
	Err error
}

// Chart says where a target's chart is.
type Chart struct {
	// Reference is as Helm takes it: a path, a URL, REPO/NAME, or a name in the repository at RepoURL.
	Reference, RepoURL string
	// Version is a version or a range.
	Version string
	// VersionField is the field that asks for the version, if a repository has one.
	VersionField *values.Node
	// Tags is how its tool picks a chart in a registry.
	Tags Tags
	// Local says that Reference is a folder or an archive in the workspace.
	Local bool
	// Unreachable says why Helm cannot fetch it, so that only a copy of that name will do.
	Unreachable string
	// LeftOut are files of a Local chart that its tool does not get to see.
	LeftOut []string
	// Rules holds, by a file's name, the line of an ignore list that decides that.
	Rules map[string]diag.Origin
	// Defaults are files that take the place of the chart's values.yaml, weakest first.
	Defaults []Layer
	// Origin is where a repository names the chart. It is zero for the command line.
	Origin diag.Origin
}

// Layer is one source of values. Exactly one of File, ChartFile, Text, Values, Assignment and Unreadable is set.
type Layer struct {
	// Kind is diag.File, or for an Assignment the flag whose syntax it has, such as diag.SetString.
	Kind diag.Kind
	// Name is how a list of layers shows it, such as the file's name or "valuesObject". It holds no value.
	Name string
	// Origin is where a repository declares it, and the place of an Assignment's values.
	// It is zero for a flag, whose paths may lead out of the workspace.
	Origin diag.Origin

	// File is what -f takes: a path, a URL or "-".
	File string
	// ChartFile is a path inside the chart.
	ChartFile string
	// Text is YAML for Helm to read, which stands inside another file or was made from one.
	Text *source.Span
	// Place, if set, leads from a place in the Text to the template that has made it.
	Place func(diag.Origin) diag.Origin
	// Values is a map that its tool has read already, each part with its own origin.
	Values *values.Node
	// Assignment is the argument of a --set flag.
	Assignment string
	// Unreadable says why the layer's content cannot be known.
	Unreadable string

	// Optional lets a File or a ChartFile be missing.
	Optional bool
	// Secret says that all its values are secret, whatever their keys.
	Secret bool
}

// IsDeclared tells a release of a repository, which may be a stranger's, from one that the user has typed.
func (t Target) IsDeclared() bool { return t.Tool != "" }

// IsCloned reports whether its tool deploys from a clone, and so never sees a file that git ignores.
func (t Target) IsCloned() bool { return t.IsDeclared() && t.Tool != "helm" && t.Tool != "helmfile" }

// IsDeclared tells a layer of a repository from a flag.
func (l Layer) IsDeclared() bool {
	return l.Origin.Source != "" || l.Name != "" || l.Text != nil || l.Values != nil || l.ChartFile != ""
}

// Placed returns the place in a real file that stands behind one in the Text.
func (l Layer) Placed(at diag.Origin) diag.Origin {
	if l.Place == nil {
		return at
	}
	return l.Place(at)
}

// Paths lists the files that the layer names.
func (l Layer) Paths() []string { return slices.DeleteFunc(l.names(), isURL) }

// URLs lists the addresses that the layer names.
func (l Layer) URLs() []string {
	return slices.DeleteFunc(l.names(), func(name string) bool { return !isURL(name) })
}

func isURL(name string) bool { return strings.Contains(name, "://") }

func (l Layer) names() []string {
	names := []string{l.File}
	if l.Kind == diag.SetFile {
		// Whoever reads the layer reports an assignment that Helm refuses.
		_, _ = strvals.ParseFile(l.Assignment, func(name []rune) (any, error) {
			names = append(names, string(name))
			return nil, nil
		})
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "-" })
}

// Address is where a chart comes from, whatever its version.
func (c Chart) Address() string {
	if c.Local {
		return c.Reference
	}
	dir, name := path.Split(c.Reference)
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "@", ":"), ":")
	return strings.TrimSuffix(c.RepoURL, "/") + " " + dir + name
}

// URLName is the Name of a layer at a URL. It leaves out the user, the password and the query, where keys travel.
func URLName(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "an invalid URL"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
