package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/cli"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
)

// serveCharts serves the charts a and b. before is told how often a file was asked for, and may answer in its place.
func serveCharts(t *testing.T, before func(w http.ResponseWriter, count int) bool) (url string, asked func() string) {
	t.Helper()
	root := t.TempDir()
	for _, name := range []string{"a", "b"} {
		chart := &chartv2.Chart{Metadata: &chartv2.Metadata{APIVersion: "v2", Name: name, Version: "1.0.0"}}
		if _, err := chartutil.Save(chart, root); err != nil {
			t.Fatal(err)
		}
	}
	index, err := repo.IndexDirectory(root, "")
	if err != nil || index.WriteFile(filepath.Join(root, "index.yaml"), 0o600) != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	counts := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		counts[path.Base(r.URL.Path)]++
		count := counts[path.Base(r.URL.Path)]
		mu.Unlock()
		if !before(w, count) {
			http.FileServer(http.Dir(root)).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mu.Lock()
		defer mu.Unlock()
		return fmt.Sprint(counts)
	}
}

func TestEachFileIsDownloadedOnce(t *testing.T) {
	failing := func(code, times int) func(http.ResponseWriter, int) bool {
		return func(w http.ResponseWriter, count int) bool {
			if count <= times {
				w.WriteHeader(code)
			}
			return count <= times
		}
	}
	for name, test := range map[string]struct {
		before      func(http.ResponseWriter, int) bool
		runs        int
		want, fails string
	}{
		"one run":     {failing(0, 0), 1, "map[a-1.0.0.tgz:1 b-1.0.0.tgz:1 index.yaml:1]", ""},
		"two runs":    {failing(0, 0), 2, "map[a-1.0.0.tgz:1 b-1.0.0.tgz:1 index.yaml:2]", ""},
		"busy":        {failing(http.StatusServiceUnavailable, 1), 1, "map[a-1.0.0.tgz:2 b-1.0.0.tgz:2 index.yaml:2]", ""},
		"always busy": {failing(http.StatusServiceUnavailable, 9), 1, "map[index.yaml:3]", "503"},
		"refused":     {failing(http.StatusForbidden, 9), 1, "map[index.yaml:1]", "403"},
	} {
		t.Run(name, func(t *testing.T) {
			url, asked := serveCharts(t, test.before)
			settings := settingsIn(t.TempDir())
			for range test.runs {
				client := New(engine.New(4), settings)
				for _, chart := range []string{"a", "b", "a"} {
					_, err := client.Locate(chart, Options{RepoURL: url, Version: "1.x"})
					if (err != nil) != (test.fails != "") || !strings.Contains(fmt.Sprint(err), test.fails) {
						t.Errorf("%s: %v", chart, err)
					}
				}
			}
			if asked() != test.want {
				t.Errorf("the requests are %s, want %s", asked(), test.want)
			}
		})
	}
}

func TestAStalledServerIsAskedOnce(t *testing.T) {
	release, arrived := make(chan struct{}), make(chan struct{}, 2)
	url, asked := serveCharts(t, func(http.ResponseWriter, int) bool {
		arrived <- struct{}{}
		<-release
		return true
	})
	defer close(release)
	client := New(engine.New(4), settingsIn(t.TempDir()))
	client.servers.patience = 50 * time.Millisecond
	for _, folder := range []string{"/one", "/two"} {
		if _, err := client.Locate("a", Options{RepoURL: url + folder}); !strings.Contains(fmt.Sprint(err), "in time") {
			t.Errorf("%s: %v", folder, err)
		}
	}
	if <-arrived; asked() != "map[index.yaml:1]" {
		t.Error("the requests are", asked())
	}
}

func settingsIn(home string) *cli.EnvSettings {
	settings := cli.New()
	settings.PluginsDirectory, settings.RepositoryCache, settings.ContentCache = home, home, home
	settings.RepositoryConfig, settings.RegistryConfig = filepath.Join(home, "repos"), filepath.Join(home, "logins")
	return settings
}
