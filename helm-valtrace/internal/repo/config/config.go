// Package config reads .valtrace.yaml, which holds what CI would repeat on every command line.
//
// The file may come from a stranger's pull request. So none of its paths may leave the root, and it cannot make
// anything run: neither helmfile nor a Helm plugin's downloader.
package config

import (
	"slices"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/values"
	"kustz-valtrace/shared/workspace"
)

const (
	// FileName is the file's name at the repository's root.
	FileName = ".valtrace.yaml"
	// Version is the format's apiVersion. A file that names none has this one, in every later release too.
	Version = "valtrace/v1"
)

// Config holds defaults, over which the user's flags win. Its paths are names in the workspace.
type Config struct {
	From, Apps, Charts []string
	Offline            bool
	Vars               map[string]string
	// RepoURLs are the repository's URLs, beside those of its git remotes.
	RepoURLs []string
	Clusters []Cluster
	Exclude  Exclusions

	// HelmMajor is 3, 4, or 0 for each tool's own.
	HelmMajor   int
	KubeVersion string
	APIVersions []string

	Lint Lint
	// AllowUnchecked holds globs of the files that a review lists, and that do not fail it, if it cannot check them.
	AllowUnchecked []string
	Releases       []target.Target

	disabled []*values.Node
}

// Lint holds the defaults of the lint command.
type Lint struct {
	Disable, DenySources []string
	// FailOn is a severity, "never" or "".
	FailOn   string
	Baseline string
}

// Load reads the file at the workspace's root. Without one it returns an empty Config. The error holds all that
// is wrong, each part at its line.
func Load(w *workspace.Workspace) (*Config, error) {
	if err := w.Check(FileName); err != nil {
		return nil, err
	}
	if !w.Exists(FileName) {
		return &Config{}, nil
	}
	// An error would quote the file, and a pull request can add such a link.
	if target, _ := w.Resolve(FileName); target != FileName && w.Ignores(target) { // it has been checked
		return nil, diag.Errorf(diag.InFile(FileName), "this is a link to a file that git ignores").
			Under("unreadable", "").Fix("put the file itself here")
	}
	file, err := w.Read(FileName)
	if err != nil {
		return nil, err
	}
	documents, findings, err := values.Parse(file.Span())
	if err != nil {
		return nil, err
	}
	d := &decoder{workspace: w, problems: findings}
	c := &Config{}
	if len(documents) > 0 {
		d.config(documents[0], c)
	}
	if len(documents) > 1 {
		d.fail(documents[1], "%s holds one document, and this is a second", FileName).Fix("remove the --- above")
	}
	if err := d.problems.Sorted().Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// CheckRules reports each disabled rule that is not among the known ones, at its line.
func (c *Config) CheckRules(known []string) error {
	var d decoder
	for _, rule := range c.disabled {
		if !slices.Contains(known, rule.Text) {
			d.unknown(rule, "rule", rule.Text, known)
		}
	}
	return d.problems.Err()
}

func (d *decoder) config(root *values.Node, c *Config) {
	if version := root.TextAt("apiVersion"); version != "" && version != Version {
		d.fail(root.Find("apiVersion"), "this release of valtrace reads only the apiVersion %s", Version).
			Fix("correct it, or upgrade valtrace")
		return
	}
	if optIn := root.Find("helmfile"); optIn != nil {
		d.fail(optIn, "helmfile can run commands from the repository, so a file in it cannot switch helmfile on").
			Fix("remove this line, and pass --helmfile on the command line")
		return
	}
	d.object(root, fields{
		"apiVersion":  func(n *values.Node) { d.text(n) },
		"from":        func(n *values.Node) { c.From = each(n, d.from) },
		"apps":        func(n *values.Node) { c.Apps = each(n, d.glob) },
		"charts":      func(n *values.Node) { c.Charts = each(n, d.path) },
		"offline":     func(n *values.Node) { c.Offline = d.boolean(n) },
		"vars":        func(n *values.Node) { c.Vars = d.texts(n) },
		"repoURLs":    func(n *values.Node) { c.RepoURLs = each(n, d.text) },
		"clusters":    func(n *values.Node) { c.Clusters = d.clusters(n) },
		"exclude":     func(n *values.Node) { c.Exclude = each(n, d.exclusion) },
		"helmMajor":   func(n *values.Node) { c.HelmMajor = d.helmMajor(n) },
		"kubeVersion": func(n *values.Node) { c.KubeVersion = d.kubeVersion(n) },
		"apiVersions": func(n *values.Node) { c.APIVersions = each(n, d.text) },
		"lint":        func(n *values.Node) { d.lint(n, c) },
		"review": func(n *values.Node) {
			d.object(n, fields{"allowUnchecked": func(n *values.Node) { c.AllowUnchecked = each(n, d.glob) }})
		},
		"releases": func(n *values.Node) { c.Releases = each(n, d.release) },
	})
}

func (d *decoder) lint(node *values.Node, c *Config) {
	severities := []string{string(diag.Error), string(diag.Warning), string(diag.Info), "never"}
	d.object(node, fields{
		"disable":     func(n *values.Node) { c.Lint.Disable, c.disabled = each(n, d.text), items(n) },
		"denySources": func(n *values.Node) { c.Lint.DenySources = each(n, d.glob) },
		"failOn":      func(n *values.Node) { c.Lint.FailOn = d.choice(n, severities...) },
		"baseline":    func(n *values.Node) { c.Lint.Baseline = d.path(n) },
	})
}
