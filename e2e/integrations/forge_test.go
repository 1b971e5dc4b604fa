// Package integrations_test runs the GitHub Action, the GitLab job and the pre-commit hooks, against a mock of each API.
package integrations_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
)

const (
	workflowToken = "workflow-token"
	personalToken = "personal-token"
	forkToken     = "fork-token"
)

type account struct {
	ID   int    `json:"id"`
	Type string `json:"type"`
}

type comment struct {
	ID     int      `json:"id"`
	Body   string   `json:"body"`
	User   *account `json:"user,omitempty"`
	Author *account `json:"author,omitempty"`
}

// forge holds the comments of pull request 7 on GitHub, or those of merge request 7 on GitLab.
type forge struct {
	*httptest.Server
	mutex    sync.Mutex
	comments []comment
	// refusals answer the next attempts to write, one each.
	refusals []refusal
}

type refusal struct {
	status              int
	header, value, body string
}

func newForge(t *testing.T, earlier ...comment) *forge {
	t.Helper()
	f := &forge{comments: earlier}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, r *http.Request) {
		if caller(r).Type == "Bot" {
			w.WriteHeader(http.StatusForbidden)
		}
		_ = json.NewEncoder(w).Encode(caller(r))
	})
	for _, list := range []string{"/repos/team/deploy/issues/7/comments", "/projects/3/merge_requests/7/notes"} {
		mux.HandleFunc("GET "+list, f.list)
		mux.HandleFunc("POST "+list, f.write)
	}
	mux.HandleFunc("PATCH /repos/team/deploy/issues/comments/{id}", f.write)
	mux.HandleFunc("PUT /projects/3/merge_requests/7/notes/{id}", f.write)
	f.Server = httptest.NewServer(mux)
	t.Cleanup(f.Close)
	return f
}

func caller(r *http.Request) *account {
	if r.Header.Get("Authorization") == "Bearer "+personalToken {
		return &account{ID: 2, Type: "User"}
	}
	return &account{ID: 1, Type: "Bot"}
}

func (f *forge) all() []comment {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return append([]comment{}, f.comments...)
}

func (f *forge) list(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	all := f.all()
	_ = json.NewEncoder(w).Encode(all[min(len(all), (page-1)*size):min(len(all), page*size)])
}

func (f *forge) write(w http.ResponseWriter, r *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.refusals) > 0 {
		next := f.refusals[0]
		f.refusals = f.refusals[1:]
		w.Header().Set(next.header, next.value)
		http.Error(w, next.body, next.status)
		return
	}
	var written comment
	if token := r.Header.Get("Authorization"); token != "Bearer "+workflowToken && token != "Bearer "+personalToken {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	if err := json.NewDecoder(r.Body).Decode(&written); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if id, err := strconv.Atoi(r.PathValue("id")); err == nil {
		f.comments[id].Body = written.Body
		return
	}
	written.ID = len(f.comments)
	if r.Pattern == "POST /projects/3/merge_requests/7/notes" {
		written.Author = caller(r)
	} else {
		written.User = caller(r)
	}
	f.comments = append(f.comments, written)
	w.WriteHeader(http.StatusCreated)
}
