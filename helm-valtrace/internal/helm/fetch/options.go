package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"k8s.io/client-go/util/homedir"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// Options are the chart flags of helm template.
type Options struct {
	Version, RepoURL        string
	Devel, DependencyUpdate bool
	// Tags is no flag, and comes from the tool that deploys the chart.
	Tags target.Tags

	Verify bool
	// Keyring is "" for the one that Helm takes by default.
	Keyring string

	Username, Password string
	PassCredentialsAll bool
	// Anonymous sends no credentials at all, neither these nor those that Helm or Docker has stored.
	Anonymous bool

	CaFile, CertFile, KeyFile        string
	InsecureSkipTLSVerify, PlainHTTP bool
}

// Args spells the options that find a chart for a Helm binary.
func (o Options) Args() []string {
	var args []string
	for _, flag := range []struct{ name, value string }{
		{"version", o.version()}, {"repo", o.RepoURL}, {"keyring", o.Keyring},
		{"username", o.Username}, {"password", o.Password},
		{"ca-file", o.CaFile}, {"cert-file", o.CertFile}, {"key-file", o.KeyFile},
	} {
		if flag.value != "" {
			args = append(args, "--"+flag.name+"="+flag.value)
		}
	}
	for _, flag := range []struct {
		name string
		on   bool
	}{
		{"verify", o.Verify}, {"pass-credentials", o.PassCredentialsAll},
		{"insecure-skip-tls-verify", o.InsecureSkipTLSVerify}, {"plain-http", o.PlainHTTP},
	} {
		if flag.on {
			args = append(args, "--"+flag.name)
		}
	}
	return args
}

func (o Options) version() string {
	if o.Version == "" && o.Devel {
		return ">0.0.0-0"
	}
	return o.Version
}

// keyring returns the one that was asked for, or else the first of some files of GnuPG's that exists.
func (o Options) keyring(names ...string) string {
	if o.Keyring != "" {
		return o.Keyring
	}
	home, ok := os.LookupEnv("GNUPGHOME")
	if !ok {
		home = filepath.Join(homedir.HomeDir(), ".gnupg")
	}
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			return filepath.Join(home, name)
		}
	}
	return filepath.Join(home, names[0])
}

// tlsClient returns the client for a registry, or nil if no option asks for one. Helm keeps its own code for this
// internal, and client-go's refuses a CA together with --insecure-skip-tls-verify.
func (o Options) tlsClient() (*http.Client, error) {
	hasCertificate := o.CertFile != "" && o.KeyFile != ""
	if !hasCertificate && o.CaFile == "" && !o.InsecureSkipTLSVerify {
		return nil, nil
	}
	config := &tls.Config{InsecureSkipVerify: o.InsecureSkipTLSVerify}
	if hasCertificate {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("reading --cert-file and --key-file: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if o.CaFile != "" {
		bundle, err := os.ReadFile(o.CaFile)
		if err != nil {
			return nil, fmt.Errorf("reading --ca-file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("--ca-file %s holds no certificate", o.CaFile)
		}
	}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment}}, nil
}
