package release

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"time"

	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that Helm's binary has, such as oidc
	"k8s.io/client-go/rest"
)

const (
	connectTimeout = 10 * time.Second
	requestTimeout = 30 * time.Second
)

func (s *Store) connect(config *rest.Config) error {
	s.token = config.BearerToken
	config.Dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	config.WarningHandler = rest.NoWarnings{}
	limitRequests(config, requestTimeout)
	config.DisableCompression = true // releases are gzipped already
	if config.QPS == 0 {
		config.QPS = -1 // client-go's 5 a second would take minutes for -A; the workers bound the load
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	s.config, s.client = config, client
	if s.core, err = core.NewForConfigAndClient(config, client); err != nil {
		return err
	}
	s.metadata, err = metadata.NewForConfigAndClient(config, client)
	return err
}

// Connection is for reading other objects than releases.
func (s *Store) Connection() (*rest.Config, *http.Client) { return s.config, s.client }

// limitRequests gives the server a time to answer in. config.Timeout would also count the time that a credential
// plugin waits for the user to log in.
func limitRequests(config *rest.Config, limit time.Duration) {
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		keepRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		return limited{&http.Client{Transport: next, Timeout: limit, CheckRedirect: keepRedirect}}
	})
}

type limited struct{ client *http.Client }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.client.Do(request)
	return response, cmp.Or(errors.Unwrap(err), err) // the outer client names the URL
}
