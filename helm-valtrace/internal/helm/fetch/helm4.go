package fetch

import (
	"bytes"
	"io"
	"os"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
)

type helm4 struct{ settings *cli.EnvSettings }

func (helm4) keyring(o Options) string { return o.keyring("pubring.gpg", "pubring.kbx") }

func (h helm4) locate(reference string, o Options) (string, error) {
	if o.Anonymous {
		o.Username, o.Password, o.CertFile, o.KeyFile = "", "", "", ""
		// Helm looks up credentials by URL, and a getter plugin has its own.
		h.settings = &cli.EnvSettings{
			RepositoryCache: h.settings.RepositoryCache, ContentCache: h.settings.ContentCache,
			RepositoryConfig: os.DevNull, PluginsDirectory: os.DevNull,
		}
	}
	client, err := h.registry(o)
	if err != nil {
		return "", err
	}
	install := action.Install{ChartPathOptions: action.ChartPathOptions{
		Version: o.version(), RepoURL: o.RepoURL, Verify: o.Verify, Keyring: h.keyring(o),
		Username: o.Username, Password: o.Password, PassCredentialsAll: o.PassCredentialsAll,
		CaFile: o.CaFile, CertFile: o.CertFile, KeyFile: o.KeyFile,
		InsecureSkipTLSVerify: o.InsecureSkipTLSVerify, PlainHTTP: o.PlainHTTP,
	}}
	install.SetRegistryClient(client)
	return install.LocateChart(reference, h.settings)
}

func (h helm4) update(folder string, o Options) error {
	client, err := h.registry(o)
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out: io.Discard, ChartPath: folder, Keyring: h.keyring(o), Getters: getter.All(h.settings), RegistryClient: client,
		RepositoryConfig: h.settings.RepositoryConfig, RepositoryCache: h.settings.RepositoryCache,
		ContentCache: h.settings.ContentCache,
	}
	return manager.Update()
}

func (h helm4) registry(o Options) (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptEnableCache(true),
		registry.ClientOptWriter(io.Discard),
		registry.ClientOptCredentialsFile(h.settings.RegistryConfig),
		registry.ClientOptBasicAuth(o.Username, o.Password),
	}
	client, err := o.tlsClient()
	switch {
	case err != nil:
		return nil, err
	case client != nil:
		options = append(options, registry.ClientOptHTTPClient(client))
	case o.PlainHTTP:
		options = append(options, registry.ClientOptPlainHTTP())
	}
	if o.Anonymous {
		options = append(options, registry.ClientOptAuthorizer(auth.Client{Client: client, Cache: auth.NewCache()}))
	}
	return registry.NewClient(options...)
}

func (h helm4) getter(scheme string) func(string) (*bytes.Buffer, error) {
	found, err := getter.All(h.settings).ByScheme(scheme)
	if err != nil {
		return nil
	}
	return func(address string) (*bytes.Buffer, error) {
		return found.Get(address, getter.WithURL(address), getter.WithTransport(LimitedTransport()))
	}
}
