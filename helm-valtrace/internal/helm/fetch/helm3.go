package fetch

import (
	"bytes"
	"io"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	cliv4 "helm.sh/helm/v4/pkg/cli"
)

type helm3 struct{ settings *cli.EnvSettings }

// newHelm3 takes over the settings that say where things are, and those that Helm hands to a getter plugin.
func newHelm3(from *cliv4.EnvSettings) helm3 {
	s := cli.New()
	s.PluginsDirectory, s.RegistryConfig = from.PluginsDirectory, from.RegistryConfig
	s.RepositoryConfig, s.RepositoryCache = from.RepositoryConfig, from.RepositoryCache
	s.KubeConfig, s.KubeContext, s.KubeAPIServer = from.KubeConfig, from.KubeContext, from.KubeAPIServer
	s.KubeToken, s.KubeAsUser, s.KubeAsGroups = from.KubeToken, from.KubeAsUser, from.KubeAsGroups
	s.KubeCaFile, s.KubeTLSServerName = from.KubeCaFile, from.KubeTLSServerName
	s.KubeInsecureSkipTLSVerify, s.Debug = from.KubeInsecureSkipTLSVerify, from.Debug
	s.SetNamespace(from.Namespace())
	return helm3{s}
}

func (h helm3) locate(reference string, o Options) (string, error) {
	client, err := h.registry(o)
	if err != nil {
		return "", err
	}
	install := action.Install{ChartPathOptions: action.ChartPathOptions{
		Version: o.version(), RepoURL: o.RepoURL, Verify: o.Verify, Keyring: o.keyring("pubring.gpg"),
		Username: o.Username, Password: o.Password, PassCredentialsAll: o.PassCredentialsAll,
		CaFile: o.CaFile, CertFile: o.CertFile, KeyFile: o.KeyFile,
		InsecureSkipTLSverify: o.InsecureSkipTLSVerify, PlainHTTP: o.PlainHTTP,
	}}
	install.SetRegistryClient(client)
	return install.LocateChart(reference, h.settings)
}

func (h helm3) update(folder string, o Options) error {
	client, err := h.registry(o)
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out: io.Discard, ChartPath: folder, Keyring: o.keyring("pubring.gpg"),
		Getters: getter.All(h.settings), RegistryClient: client,
		RepositoryConfig: h.settings.RepositoryConfig, RepositoryCache: h.settings.RepositoryCache,
	}
	return manager.Update()
}

func (h helm3) registry(o Options) (*registry.Client, error) {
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
	return registry.NewClient(options...)
}

func (h helm3) getter(scheme string) func(string) (*bytes.Buffer, error) {
	found, err := getter.All(h.settings).ByScheme(scheme)
	if err != nil {
		return nil
	}
	return func(address string) (*bytes.Buffer, error) {
		return found.Get(address, getter.WithURL(address), getter.WithTransport(LimitedTransport()))
	}
}
