package valtrace_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"kustz-valtrace/internal/testenv"
)

// Each server wants a password outside /public/, and remembers what it was asked with which credentials.
func TestAChangeReachesNoAddressWithTheUsersCredentials(t *testing.T) {
	s := testenv.NewHelmUser(t, 4)
	var asked sync.Map
	files := http.FileServer(http.Dir(filepath.Join(s.Dir, "www")))
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		asked.Store(r.URL.Path+" "+password, true)
		if password == "" && !strings.HasPrefix(r.URL.Path, "/public/") {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path != "/v2/" {
			files.ServeHTTP(w, r)
		}
	})
	server, registry := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	defer server.Close()
	defer registry.Close()
	for _, chart := range []string{"private/known", "private/other", "public/open"} {
		name := filepath.Base(chart)
		s.Write(name+"/templates/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: inside-"+name+"-{{ .Chart.Version }}}")
		s.Write(name+"/Chart.yaml", "apiVersion: v2\nversion: 1.0.0\nname: "+name)
		for _, version := range []string{"1.0.0", "2.0.0"} {
			s.Run("helm", "package", name, "--version", version, "-d", "www/"+filepath.Dir(chart))
		}
		s.Run("helm", "repo", "index", "www/"+filepath.Dir(chart))
	}
	host := registry.Listener.Addr().String()
	s.Run("helm", "repo", "add", "private", server.URL+"/private", "--username", "me", "--password", "made-up")
	s.Run("helm", "registry", "login", host, "--insecure", "--username", "me", "--password", "made-up")
	s.Write("www/public/internal.json", `{"owner": "internal-only-text"}`)
	known := fmt.Sprintf("releases:\n- {name: known, chart: known, repo: %s/private, version: ", server.URL)
	s.Write("repo/.valtrace.yaml", known+"1.0.0}\n")
	s.Run("sh", "-c", "cd repo && git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm base")

	for _, c := range []struct{ added, want, never string }{
		{"", "inside-known-2.0.0", "inside-other"},
		{"- {name: new, chart: open, repo: URL/public}", "inside-open-2.0.0", "not-checked"},
		{"- {name: new, chart: other, repo: URL/private}", "without credentials", "inside-other"},
		{"- {name: new, chart: private/other}", "without credentials", "inside-other"},
		{"- {name: new, chart: 'URL/private/other-1.0.0.tgz'}", "without credentials", "inside-other"},
		{"- {name: new, chart: 'oci://" + host + "/other', version: 1.0.0}", "without credentials", "inside-other"},
		{"- {name: new, chart: open, repo: URL/public, values: ['URL/public/internal.json']}", "not-checked", "internal-only"},
	} {
		asked.Clear()
		s.Write("repo/.valtrace.yaml", known+"2.0.0}\n"+strings.ReplaceAll(c.added, "URL", server.URL))
		result := s.Try("helm", "valtrace", "review", "--from", "repo", "--base", "main", "--all", "--insecure-skip-tls-verify")
		if !strings.Contains(result.Stdout, c.want) || strings.Contains(result.Stdout, c.never) {
			t.Errorf("%s: %+v", c.added, result)
		}
		for request := range asked.Range {
			text := request.(string)
			if strings.Contains(text, "internal") || strings.Contains(text, "other") && strings.HasSuffix(text, "made-up") {
				t.Errorf("%s: the server was asked for %s", c.added, text)
			}
		}
	}
}
