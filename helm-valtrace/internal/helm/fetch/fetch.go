// Package fetch finds charts and values files wherever Helm would: on disk, in a repository, in a registry or through
// a getter plugin. The two majors differ in all of these, so each uses its own code.
package fetch

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/cli"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
	"kustz-valtrace/shared/workspace"
)

// Client fetches as one major version of Helm. It is safe for concurrent use. Share one among all the releases of a
// run: it downloads each values file once, and keeps Helm's writes to its cache apart.
type Client struct {
	engine   engine.Engine
	sdk      sdk
	settings *cli.EnvSettings
	indexes  workers.Memo[string, *repo.IndexFile]
	// exclusive is held for what cannot run twice at a time: an update of dependencies, and Helm 3's downloads. Those
	// name an archive by chart and version alone, and tell a getter plugin its folder through our own environment.
	exclusive sync.Mutex
	downloads downloads
	servers   servers
}

// sdk is the fetching code of one major version.
type sdk interface {
	// locate returns the path of a chart, which it downloads if need be.
	locate(reference string, options Options) (string, error)
	// update fills the charts/ of a chart's folder.
	update(folder string, options Options) error
	// getter returns nil if Helm has none for the scheme.
	getter(scheme string) func(address string) (*bytes.Buffer, error)
}

// New returns a client for the major version of e. settings name Helm's plugins, repositories and caches.
func New(e engine.Engine, settings *cli.EnvSettings) *Client {
	if e.Major() == 3 {
		return &Client{engine: e, sdk: newHelm3(settings), settings: settings}
	}
	return &Client{engine: e, sdk: helm4{settings}, settings: settings}
}

// Chart finds and loads a chart, and records its YAML in w. The caller checks whether a dependency is missing.
func (c *Client) Chart(reference string, options Options, w *workspace.Workspace) (*engine.Chart, error) {
	reference = strings.TrimSpace(reference)
	_, statErr := os.Stat(reference)
	onDisk := statErr == nil && options.RepoURL == ""
	if errors.Is(statErr, fs.ErrNotExist) && options.RepoURL == "" && !isRemote(reference) {
		return nil, diag.Errorf(diag.InFile(layer.Redact(reference)), "there is no such chart").
			Fix("check the path; a chart in a repository is REPO/NAME, or NAME with --repo")
	}
	if options.DependencyUpdate || c.engine.Major() == 3 && !onDisk {
		c.exclusive.Lock()
		defer c.exclusive.Unlock()
	}
	location, name := reference, layer.Redact(reference)
	if !onDisk || options.Verify {
		w.Journal.Abandon()
		var err error
		if location, err = c.sdk.locate(reference, options); err != nil {
			return nil, diag.Errorf(diag.InFile(name), "cannot get the chart: %s", cause(err, reference, options.RepoURL)).
				Fix("check the name, --version and the credentials, and run helm repo update")
		}
		c.keep(reference, options.RepoURL, location)
	}
	return c.load(location, name, options, w)
}

// isRemote reports whether a reference has the form REPO/NAME, or that of a URL.
func isRemote(reference string) bool {
	return strings.Contains(reference, "/") && !filepath.IsAbs(reference) && !strings.HasPrefix(reference, ".")
}

func (c *Client) load(location, name string, options Options, w *workspace.Workspace) (*engine.Chart, error) {
	disk := w.Journal.Current()
	disk.Files = w.Files
	chart, err := engine.LoadIn(c.engine, disk, location, name)
	if err != nil {
		return nil, err
	}
	if chart.Metadata.Type == "library" {
		return nil, diag.Errorf(chart.Origin("Chart.yaml"), "this is a library chart, which Helm does not install").
			Fix("name a chart that depends on it")
	}
	if !options.DependencyUpdate || len(chart.Missing()) == 0 {
		return chart, nil
	}
	w.Journal.Abandon()
	if err := c.sdk.update(location, options); err != nil {
		return nil, diag.Errorf(chart.Origin("Chart.yaml"), "cannot update the dependencies: %s", cause(err)).
			Fix("check each dependency's repository and version")
	}
	return engine.Load(c.engine, location, name, w.Files)
}
