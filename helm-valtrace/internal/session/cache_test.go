package session_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"kustz-valtrace/helm-valtrace/internal/session"
	"kustz-valtrace/helm-valtrace/internal/target"
	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/workers"
)

// serveChart runs a repository that holds db 1.2.0, and counts the downloads of that.
func serveChart(t *testing.T, dir string) (string, *atomic.Int32) {
	t.Helper()
	db := &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "db", Version: "1.2.0"}}
	if _, err := chartutil.Save(db, dir); err != nil {
		t.Fatal(err)
	}
	index, err := repo.IndexDirectory(dir, "")
	if err == nil {
		err = index.WriteFile(filepath.Join(dir, "index.yaml"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	downloads := &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, ".tgz") {
			downloads.Add(1)
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	return server.URL, downloads
}

func TestAChartIsDownloadedOnceAndThenFoundOffline(t *testing.T) {
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	url, downloads := serveChart(t, t.TempDir())
	var targets []target.Target
	for _, version := range []string{"1.x", "1.x", "2.0.0"} {
		targets = append(targets, app(version, target.Chart{Reference: "db", RepoURL: url, Version: version}))
	}
	targets = append(targets, app("elsewhere", target.Chart{Reference: "db", RepoURL: url + "/other", Version: "1.x"}))
	online := newSession(t, map[string]string{"a": ""})
	offline := &session.Session{Options: online.Options, Workspace: online.Workspace, Settings: online.Settings}
	online.Offline = false
	for _, r := range []*session.Session{online, offline} {
		answers, err := session.AskAll(workers.WithLimit(t.Context(), 4), r, targets, "",
			func(ctx context.Context, job *session.Job) (bool, error) {
				_, _, err := job.Load(ctx)
				return true, err
			})
		if err != nil {
			t.Fatal(err)
		}
		for i, answer := range answers {
			if exists := targets[i].ID == "1.x"; exists != (answer.Err == nil) {
				t.Errorf("offline %v, version %s: %v", r.Offline, targets[i].ID, answer.Err)
			}
		}
	}
	if downloads.Load() != 1 {
		t.Errorf("the chart was downloaded %d times", downloads.Load())
	}
}

func opens(t *testing.T, r *session.Session, chart target.Chart) bool {
	t.Helper()
	return session.Ask(t.Context(), r, app("a", chart), func(ctx context.Context, job *session.Job) (bool, error) {
		_, _, err := job.Load(ctx)
		return true, err
	}).Err == nil
}

func TestTheWantedVersionIsDownloadedBesideACopyOfAnother(t *testing.T) {
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	url, downloads := serveChart(t, t.TempDir())
	r := newSession(t, map[string]string{"copies/db/Chart.yaml": chartYAML("db", "1.0.0")})
	r.Offline, r.AnyChartVersion, r.ChartDirs = false, true, []string{"copies"}
	if !opens(t, r, target.Chart{Reference: "db", RepoURL: url, Version: "1.2.0"}) || downloads.Load() != 1 {
		t.Errorf("the chart was downloaded %d times", downloads.Load())
	}
}

func TestAnArchiveInHelmsCacheCountsOnlyByItsDigest(t *testing.T) {
	r := newSession(t, map[string]string{"a": ""})
	cache := r.Settings.RepositoryCache
	serveChart(t, cache)
	index, err := os.ReadFile(filepath.Join(cache, "index.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(cache, "own-index.yaml"), string(index))
	testenv.WriteFile(t, filepath.Join(cache, "other-index.yaml"), strings.Replace(string(index), "digest: ", "digest: a", 1))
	testenv.WriteFile(t, r.Settings.RepositoryConfig,
		"repositories: [{name: own, url: 'https://own.invalid/'}, {name: other, url: 'https://other.invalid'}]")
	for _, name := range []string{"own", "other", "unknown"} {
		for _, chart := range []target.Chart{{Reference: name + "/db"}, {Reference: "db", RepoURL: "https://" + name + ".invalid"}} {
			if opens(t, r, chart) != (name == "own") {
				t.Errorf("%+v", chart)
			}
		}
	}
}
