package fetch

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/getter"

	"kustz-valtrace/helm-valtrace/internal/helm/layer"
	"kustz-valtrace/shared/diag"
)

// downloads remembers each address, so that no getter asks twice for a passphrase, and no two files share a name.
type downloads struct {
	mu        sync.Mutex
	byAddress map[string]func() (*layer.Download, error)
	// named counts the addresses that look alike once they are redacted.
	named map[string]int
}

// Download gets a values file through Helm's getters, which are given the address as it was typed.
// It returns nil if none handles the scheme.
func (c *Client) Download(address string) (*layer.Download, error) {
	d := &c.downloads
	d.mu.Lock()
	if d.byAddress == nil {
		d.byAddress, d.named = map[string]func() (*layer.Download, error){}, map[string]int{}
	}
	get := d.byAddress[address]
	if get == nil {
		name := layer.Redact(address)
		d.named[name]++
		if n := d.named[name]; n > 1 {
			name = fmt.Sprintf("%s#%d", name, n)
		}
		get = sync.OnceValues(func() (*layer.Download, error) { return c.download(address, name) })
		d.byAddress[address] = get
	}
	d.mu.Unlock()
	return get()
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
	if download.Data, err = get(address); err != nil {
		return nil, diag.Errorf(diag.InFile(name), "cannot download the file: %s", cause(err, address)).Fix("%s", hint)
	}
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
