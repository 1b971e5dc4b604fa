package fetch

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"helm.sh/helm/v4/pkg/getter"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/workers"
)

// downloads remembers each address, so that no getter asks twice for a passphrase, and no two files share a name.
type downloads struct {
	byAddress workers.Results[string, *layer.Download]
	// named counts the addresses that look alike once they are redacted.
	named workers.Memo[string, *atomic.Int64]
}

// Download gets a values file through Helm's getters, which are given the address as it was typed.
// It returns nil if none handles the scheme.
func (c *Client) Download(address string) (*layer.Download, error) {
	return c.downloads.byAddress.Get(address, func() (*layer.Download, error) {
		name := layer.Redact(address)
		count := c.downloads.named.Get(name, func() *atomic.Int64 { return &atomic.Int64{} })
		if n := count.Add(1); n > 1 {
			name = fmt.Sprintf("%s#%d", name, n)
		}
		return c.download(address, name)
	})
}

func (c *Client) download(address, name string) (*layer.Download, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, diag.Errorf(diag.InFile(name), "this is not a valid URL")
	}
	get := c.sdk.getter(parsed.Scheme)
	if get == nil {
		return nil, nil
	}
	download, hint := &layer.Download{Name: name}, "check the URL"
	if isPlugin(parsed.Scheme) {
		download.Getter, hint = parsed.Scheme, "check the address, and what the plugin has printed above"
		if c.engine.Major() == 3 {
			c.exclusive.Lock()
			defer c.exclusive.Unlock()
		}
	}
	data, err := get(address)
	if err != nil {
		return nil, diag.Errorf(diag.InFile(name), "cannot download the file: %s", cause(err, address)).Fix("%s", hint)
	}
	download.Data = data.Bytes()
	return download, nil
}

// isPlugin reports whether only a plugin can handle a scheme. Helm's own getters, alike in both majors, come first.
func isPlugin(scheme string) bool {
	_, err := getter.Getters().ByScheme(scheme)
	return err != nil
}

// pluginDump is how Helm 4 names a getter plugin that failed: it prints the whole struct.
var pluginDump = regexp.MustCompile(`(?s)plugin &\{.*\} failed to invoke: `)

// cause words an error of Helm's, without the credentials in the addresses that it may repeat.
func cause(err error, addresses ...string) string {
	text := pluginDump.ReplaceAllString(err.Error(), "")
	for _, address := range addresses {
		if address == "" {
			continue
		}
		text = strings.ReplaceAll(text, address, layer.Redact(address))
		// net/http repeats a URL in a spelling of its own.
		if parsed, err := url.Parse(address); err == nil && parsed.RawQuery != "" {
			text = strings.ReplaceAll(text, "?"+parsed.RawQuery, "")
		}
	}
	return text
}
