package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/workspace"
)

func eachMajor(t *testing.T, test func(*testing.T, *Client)) {
	for _, major := range []int{3, 4} {
		t.Run(fmt.Sprint("helm", major), func(t *testing.T) {
			test(t, New(engine.New(major), settingsIn(t.TempDir())))
		})
	}
}

func TestChartsOfOneNameAtOnce(t *testing.T) {
	root := t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	defer server.Close()
	teams := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	for _, team := range teams {
		chart := &chartv2.Chart{Metadata: &chartv2.Metadata{APIVersion: "v2", Name: "app", Version: "1.0.0"},
			Raw: []*common.File{{Name: "values.yaml", Data: []byte("team: " + team)}}}
		if _, err := chartutil.Save(chart, filepath.Join(root, team)); err != nil {
			t.Fatal(err)
		}
	}
	eachMajor(t, func(t *testing.T, client *Client) {
		var work sync.WaitGroup
		for _, team := range teams {
			work.Go(func() {
				chart, err := client.Chart(server.URL+"/"+team+"/app-1.0.0.tgz", Options{}, workspace.Current())
				if err != nil || chart.Values["team"] != team {
					t.Errorf("team %s got %+v, %v", team, chart, err)
				}
			})
		}
		work.Wait()
	})
}

func TestEachAddressHasOneDownloadAndOneName(t *testing.T) {
	eachMajor(t, func(t *testing.T, client *Client) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			_, _ = w.Write([]byte(r.URL.RawQuery))
		}))
		defer server.Close()
		for _, test := range []struct{ address, name, data string }{
			{"/v.yaml?env=a", "/v.yaml", "env=a"},
			{"/v.yaml", "/v.yaml#2", ""},
			{"/v.yaml?env=a", "/v.yaml", "env=a"},
		} {
			got, err := client.Download(server.URL + test.address)
			if err != nil || got.Name != server.URL+test.name || string(got.Data) != test.data || got.Getter != "" {
				t.Errorf("%s: %+v, %v", test.address, got, err)
			}
		}
		if got, err := client.Download("unknown://v.yaml"); got != nil || err != nil || requests.Load() != 2 {
			t.Errorf("%+v, %v, after %d requests", got, err, requests.Load())
		}
	})
}

func TestADownloadEndsAtTheLimit(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, source.MaxBytes+1<<20))
	}))
	defer server.Close()
	eachMajor(t, func(t *testing.T, client *Client) {
		if got, err := client.Download(server.URL + "/v.yaml"); err != nil || len(got.Data) != source.MaxBytes+1 {
			t.Errorf("the download does not end at the limit: %v", err)
		}
	})
}

func TestKeyring(t *testing.T) {
	home := t.TempDir()
	t.Setenv("GNUPGHOME", home)
	for _, step := range []struct{ create, want string }{
		{"other", "pubring.gpg"}, {"pubring.kbx", "pubring.kbx"}, {"pubring.gpg", "pubring.gpg"},
	} {
		if err := os.WriteFile(filepath.Join(home, step.create), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := (helm4{}).keyring(Options{}); got != filepath.Join(home, step.want) {
			t.Errorf("after %s: %s", step.create, got)
		}
	}
}
