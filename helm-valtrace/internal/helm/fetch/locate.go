package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v4/pkg/getter"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/shared/workers"
)

// patience is Helm's own limit for a repository. It has none for a registry.
const patience = 2 * time.Minute

// servers remembers what they have answered in this run.
type servers struct {
	charts  workers.Results[request, string]
	indexes workers.Results[request, *repo.IndexFile]
	// stalled holds the hosts that have not answered in time.
	stalled sync.Map
	// patience is 0 for the usual one.
	patience time.Duration
}

type request struct {
	reference string
	Options
}

// Locate downloads a chart from a repository or a registry, and returns its path.
func (c *Client) Locate(reference string, options Options) (string, error) {
	if options.Anonymous {
		options.RepoURL, reference = c.resolve(reference, options.RepoURL)
	}
	return c.servers.charts.Get(request{reference, options}, func() (string, error) {
		location, err := c.locateInIndex(reference, options)
		if err != nil {
			return "", errors.New(cause(err, reference, options.RepoURL))
		}
		c.keep(reference, options.RepoURL, location)
		return location, nil
	})
}

// locateInIndex does the part of Helm's LocateChart that would download the index anew for each chart.
func (c *Client) locateInIndex(name string, options Options) (string, error) {
	home, address := options.RepoURL, name
	if strings.HasPrefix(home, "http") {
		index, err := c.index(options)
		if err != nil {
			return "", fmt.Errorf("%s is no chart repository, or cannot be reached: %w", home, err)
		}
		entry, err := index.Get(name, options.version())
		if err != nil || len(entry.URLs) == 0 {
			return "", fmt.Errorf("%s is not found in the repository %s", strings.TrimSpace(name+" "+options.Version), home)
		}
		if kept := c.keptAs(entry, options); kept != "" {
			return kept, nil
		}
		if address, err = repo.ResolveReferenceURL(home, entry.URLs[0]); err != nil {
			return "", err
		}
		if serverOf(address) != serverOf(home) && !options.PassCredentialsAll {
			options.Username, options.Password = "", ""
		}
		options.RepoURL, options.Version = "", entry.Version
	}
	return ask(&c.servers, cmp.Or(options.RepoURL, address), func() (string, error) {
		return c.locateAs(address, options)
	})
}

func (c *Client) index(o Options) (*repo.IndexFile, error) {
	if o.Version, o.Tags = "", (target.Tags{}); o.Anonymous {
		o.Username, o.Password, o.CertFile, o.KeyFile = "", "", "", ""
	}
	return c.servers.indexes.Get(request{Options: o}, func() (*repo.IndexFile, error) {
		repository, err := repo.NewChartRepository(&repo.Entry{
			Name: "only", URL: o.RepoURL, Username: o.Username, Password: o.Password, PassCredentialsAll: o.PassCredentialsAll,
			CAFile: o.CaFile, CertFile: o.CertFile, KeyFile: o.KeyFile, InsecureSkipTLSVerify: o.InsecureSkipTLSVerify,
		}, getter.Getters())
		if err != nil {
			return nil, err
		}
		if repository.CachePath, err = os.MkdirTemp("", "index-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(repository.CachePath) //nolint:errcheck // it is in the temporary folder
		path, err := ask(&c.servers, o.RepoURL, repository.DownloadIndexFile)
		if err != nil {
			return nil, err
		}
		return repo.LoadIndexFile(path)
	})
}

// keptAs finds an earlier download with an entry's digest. What needed credentials is not for a request without them.
func (c *Client) keptAs(entry *repo.ChartVersion, o Options) string {
	key := sha256.Sum256([]byte(entry.Version))
	path, _ := c.cacheOf(o.RepoURL, entry.Name).Get(key, ".tgz") // then it cannot be read
	data, err := os.ReadFile(path)
	if err != nil || o.Anonymous || o.Verify || fmt.Sprintf("%x", sha256.Sum256(data)) != entry.Digest {
		return ""
	}
	return path
}

func serverOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host
}

// mayPass matches the errors of a busy server, and of a connection that broke. Helm has them only as text.
var mayPass = regexp.MustCompile(` : (408|429|5\d\d) |connection reset|: (unexpected )?EOF$`)

var errStalled = errors.New("the server does not answer in time")

// ask tries a download three times if its error may pass, and waits only once for a server that has stalled.
func ask(s *servers, address string, download func() (string, error)) (string, error) {
	server := serverOf(address)
	if _, isStalled := s.stalled.Load(server); isStalled {
		return "", errStalled
	}
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(s.patience, patience))
	defer cancel()
	var path string
	// Helm's downloads take no context, so one that is late is left to itself.
	finished, err := workers.Await(ctx, 0, func() error {
		backoff := wait.Backoff{Steps: 3, Duration: 200 * time.Millisecond, Factor: 4}
		return retry.OnError(backoff, func(err error) bool { return mayPass.MatchString(err.Error()) }, func() (err error) {
			path, err = download()
			return err
		})
	})
	if late, ok := errors.AsType[net.Error](err); !finished || ok && late.Timeout() {
		s.stalled.Store(server, true)
		return "", errStalled
	}
	return path, err
}
