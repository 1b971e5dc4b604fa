package release

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"time"

	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"kustz-valtrace/shared/kube/client"
)

const (
	connectTimeout = 10 * time.Second
	requestTimeout = 30 * time.Second
)

func (s *Store) connect(config *rest.Config) (err error) {
	s.token = config.BearerToken
	config.Dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	config.WarningHandler = rest.NoWarnings{}
	limitRequests(config, requestTimeout)
	config.DisableCompression = true // releases are gzipped already
	if s.Server, err = client.New(config); err != nil {
		return err
	}
	if s.core, err = core.NewForConfigAndClient(config, s.Server.HTTP); err != nil {
		return err
	}
	s.metadata, err = metadata.NewForConfigAndClient(config, s.Server.HTTP)
	return err
}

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
