package fetch

import (
	"crypto/tls"
	"io"
	"net/http"

	"kustz-valtrace/shared/source"
)

// LimitedTransport ends each response just past the limit on a file, because Helm's getter reads it into memory whole.
// That takes no other RoundTripper than a Transport, so this one hands both protocols on.
func LimitedTransport() *http.Transport {
	inner := limited{&http.Transport{DisableCompression: true, Proxy: http.ProxyFromEnvironment}}
	outer := &http.Transport{TLSClientConfig: &tls.Config{}} // or HTTP/2 would claim https for itself
	outer.RegisterProtocol("http", inner)
	outer.RegisterProtocol("https", inner)
	return outer
}

type limited struct{ transport http.RoundTripper }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.transport.RoundTrip(request)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, source.MaxBytes+1), response.Body}
	}
	return response, err
}
