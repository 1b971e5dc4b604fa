package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/helmpath"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"sigs.k8s.io/yaml"

	"kustz-valtrace/shared/lists"
)

// Archive is a packed chart in a cache.
type Archive struct {
	Path    string
	Version *semver.Version
}

// Cached lists the archives that are known to come from a chart's own repository. Helm's caches do not say where an
// archive is from, so one of theirs counts only if the repository's index has its digest.
func (c *Client) Cached(reference, repoURL string) []Archive {
	repoURL, name := c.resolve(reference, repoURL)
	paths, _ := filepath.Glob(filepath.Join(c.cacheOf(repoURL, name).Root, "*", "*.tgz")) // there may be none
	if known := c.Repository(repoURL); known != nil {
		paths = append(paths, c.indexed(known, name)...)
	}
	var archives []Archive
	for _, path := range paths {
		data, _ := os.ReadFile(path) // what cannot be read has no version
		if version := VersionOf(data); version != nil {
			archives = append(archives, Archive{Path: path, Version: version})
		}
	}
	return archives
}

// keep files a download under its address. It does nothing for a chart that Helm has found on disk.
func (c *Client) keep(reference, repoURL, location string) {
	if _, err := os.Stat(reference); err == nil && (repoURL == "" || c.engine.Major() == 3) {
		return
	}
	data, _ := os.ReadFile(location) // the loader reports that
	if version := VersionOf(data); version != nil {
		key := sha256.Sum256([]byte(version.Original()))
		_, _ = c.cacheOf(c.resolve(reference, repoURL)).Put(key, bytes.NewReader(data), ".tgz") // only --offline misses it
	}
}

func (c *Client) cacheOf(repoURL, name string) *downloader.DiskCache {
	address := sha256.Sum256([]byte(plainURL(repoURL) + " " + plainURL(name)))
	return &downloader.DiskCache{Root: filepath.Join(c.settings.ContentCache, "valtrace", hex.EncodeToString(address[:]))}
}

// resolve turns REPO/NAME into the repository's URL and the name. Any other reference stays as it is.
func (c *Client) resolve(reference, repoURL string) (string, string) {
	alias, name, _ := strings.Cut(reference, "/")
	if known := c.repositories().Get(alias); known != nil && repoURL == "" {
		return known.URL, name
	}
	return repoURL, reference
}

// Repository returns what helm repo add has stored for a URL, or nil.
func (c *Client) Repository(repoURL string) *repo.Entry {
	all := c.repositories().Repositories
	return lists.Find(all, func(e *repo.Entry) bool { return plainURL(e.URL) == plainURL(repoURL) })
}

func (c *Client) repositories() *repo.File {
	known, _ := repo.LoadFile(c.settings.RepositoryConfig) // a user may have none
	return known
}

func plainURL(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		parsed.User = nil
		address = parsed.String()
	}
	return strings.TrimSuffix(address, "/")
}

// indexed finds the archives of a chart that either major of Helm has downloaded, by the digests in the index.
func (c *Client) indexed(known *repo.Entry, name string) []string {
	index := c.indexes.Get(known.Name, func() *repo.IndexFile {
		index, _ := repo.LoadIndexFile(filepath.Join(c.settings.RepositoryCache, helmpath.CacheIndexFile(known.Name)))
		return index
	})
	if index == nil {
		return nil
	}
	var paths []string
	for _, entry := range index.Entries[name] {
		digest := strings.TrimPrefix(entry.Digest, "sha256:")
		for _, path := range []string{
			filepath.Join(c.settings.RepositoryCache, name+"-"+entry.Version+".tgz"),
			filepath.Join(c.settings.ContentCache, fmt.Sprintf("%.2s", digest), digest+downloader.CacheChart),
		} {
			if data, err := os.ReadFile(path); err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) == digest {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// VersionOf unpacks an archive only up to its Chart.yaml. It returns nil if that holds no chart.
func VersionOf(archive []byte) *semver.Version {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil
	}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if err != nil {
			return nil
		}
		if isChartfile, _ := path.Match("*/Chart.yaml", entry.Name); isChartfile {
			data, _ := io.ReadAll(io.LimitReader(entries, maxChartfile)) // a part of it may do
			return VersionIn(data)
		}
	}
}

const maxChartfile = 5 << 20

// VersionIn returns the version in a Chart.yaml, or nil.
func VersionIn(chartfile []byte) *semver.Version {
	var metadata struct{ Version string }
	if yaml.Unmarshal(chartfile, &metadata) != nil {
		return nil
	}
	version, _ := semver.NewVersion(metadata.Version) // which is nil on an error
	return version
}
