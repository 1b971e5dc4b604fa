// Package fetch finds charts and values files wherever Helm would: on disk, in a repository or in a registry.
package fetch

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"k8s.io/client-go/transport"

	"kustz-valtrace/helm-valtrace/internal/engine"
	"kustz-valtrace/helm-valtrace/internal/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/source"
)

// Options are the chart flags of helm template.
type Options struct {
	action.ChartPathOptions
	Devel, DependencyUpdate bool
}

// Fetcher gets charts with Helm's settings.
type Fetcher struct {
	Options
	Settings *cli.EnvSettings
	Files    *source.Set
}

// Chart finds and loads a chart. The caller checks whether a dependency is still missing.
func (f Fetcher) Chart(e engine.Engine, reference string) (*engine.Chart, error) {
	location, name, err := f.locate(reference)
	if err != nil {
		return nil, err
	}
	chart, err := engine.Load(e, location, name, f.Files)
	if err != nil {
		return nil, err
	}
	if chart.Metadata.Type == "library" {
		return nil, diag.Errorf(chart.Origin("Chart.yaml"), "this is a library chart, which Helm does not install").Fix("name a chart that depends on it")
	}
	if !f.DependencyUpdate || len(chart.Missing()) == 0 {
		return chart, nil
	}
	if err := f.update(location); err != nil {
		return nil, diag.Errorf(chart.Origin("Chart.yaml"), "cannot update the dependencies: %v", err).Fix("check each dependency's repository and version")
	}
	return engine.Load(e, location, name, f.Files)
}

// locate returns the chart's path on disk, and its name in reports.
func (f Fetcher) locate(reference string) (location, name string, err error) {
	_, statErr := os.Stat(reference)
	local := f.RepoURL == "" && statErr == nil
	if local && !f.Verify {
		return reference, reference, nil
	}
	place := diag.InFile(layer.Redact(reference))
	if f.RepoURL == "" && errors.Is(statErr, fs.ErrNotExist) && (!strings.Contains(reference, "/") || filepath.IsAbs(reference) || strings.HasPrefix(reference, ".")) {
		return "", "", diag.Errorf(place, "there is no such chart").Fix("check the path; a chart in a repository is REPO/NAME, or NAME with --repo")
	}
	install := action.Install{ChartPathOptions: f.ChartPathOptions}
	if install.Version == "" && f.Devel {
		install.Version = ">0.0.0-0"
	}
	client, err := f.registry()
	if err != nil {
		return "", "", err
	}
	install.SetRegistryClient(client)
	if location, err = install.LocateChart(reference, f.Settings); err != nil {
		cause := strings.ReplaceAll(err.Error(), reference, place.Source)
		return "", "", diag.Errorf(place, "cannot get the chart: %s", cause).Fix("check the name, --version and the credentials, and run helm repo update")
	}
	if local {
		return location, reference, nil
	}
	return location, place.Source, nil
}

func (f Fetcher) registry() (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptEnableCache(true),
		registry.ClientOptWriter(io.Discard),
		registry.ClientOptCredentialsFile(f.Settings.RegistryConfig),
		registry.ClientOptBasicAuth(f.Username, f.Password),
	}
	config, err := transport.TLSConfigFor(&transport.Config{TLS: transport.TLSConfig{
		CAFile: f.CaFile, CertFile: f.CertFile, KeyFile: f.KeyFile, Insecure: f.InsecureSkipTLSVerify}})
	switch {
	case err != nil:
		return nil, diag.Errorf(diag.Origin{}, "cannot set up TLS: %v", err).Fix("check --ca-file, --cert-file and --key-file")
	case config != nil:
		options = append(options, registry.ClientOptHTTPClient(&http.Client{
			Transport: &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment}}))
	case f.PlainHTTP:
		options = append(options, registry.ClientOptPlainHTTP())
	}
	return registry.NewClient(options...)
}

func (f Fetcher) update(location string) error {
	client, err := f.registry()
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out: io.Discard, ChartPath: location, Keyring: f.Keyring, Getters: getter.All(f.Settings), RegistryClient: client,
		RepositoryConfig: f.Settings.RepositoryConfig, RepositoryCache: f.Settings.RepositoryCache, ContentCache: f.Settings.ContentCache,
	}
	return manager.Update()
}

// Download gets a values file through Helm's getters, which include its downloader plugins.
// It returns false if none handles the scheme.
func (f Fetcher) Download(address *url.URL) ([]byte, bool, error) {
	get, unknown := getter.All(f.Settings).ByScheme(address.Scheme)
	if unknown != nil {
		return nil, false, nil //nolint:nilerr // Helm then reads it as a path
	}
	data, err := get.Get(address.String(), getter.WithURL(address.String()))
	if err != nil {
		return nil, true, err
	}
	return data.Bytes(), true, nil
}
