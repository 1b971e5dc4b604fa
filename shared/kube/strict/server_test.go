package strict_test

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"kustz-valtrace/internal/testenv"
	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/kube/strict"
)

var (
	unknownField = regexp.MustCompile(`unknown field "([^"]+)"`)
	wrongType    = regexp.MustCompile(`must be of type|cannot unmarshal|must be a string|cannot be handled as|failed to decode`)
)

// TestAgreesWithTheAPIServer puts values of every type, and an unknown field, at every place in the valid objects.
func TestAgreesWithTheAPIServer(t *testing.T) {
	cluster, objects := testenv.StartCluster(t), validObjects(t)
	server := newServer(t, cluster.Config)
	server.define(objects[0], objects[1])
	checker := strict.New(objects...)
	accepted, refused := 0, 0
	for _, object := range objects[1:] {
		for _, variant := range variants(map[string]any(object)) {
			changed, _ := variant.(map[string]any)
			if changed["apiVersion"] != object["apiVersion"] || changed["kind"] != object["kind"] {
				continue
			}
			unknown, mistyped := summarize(checker.Check(changed))
			hasWrongType := len(mistyped) > 0
			message := server.create(changed, "?dryRun=All&fieldValidation=Strict")
			var theirs []string
			for _, match := range unknownField.FindAllStringSubmatch(message, -1) {
				// In a custom resource, the server blames the keys of a map that stands in place of something else.
				if !hasWrongType || !strings.HasPrefix(match[1], mistyped[0]) {
					theirs = append(theirs, match[1])
				}
			}
			// The server names either the unknown fields or the wrong types, whichever it meets first.
			agrees := slices.Equal(unknown, theirs)
			if len(theirs) == 0 {
				agrees = hasWrongType == wrongType.MatchString(message) && (hasWrongType || len(unknown) == 0)
			}
			if !agrees {
				t.Errorf("%v\nours: %v\nthe server's: %s", changed, checker.Check(changed), message)
			}
			if hasWrongType || len(unknown) > 0 {
				refused++
			} else {
				accepted++
			}
		}
	}
	t.Logf("%d objects decode and %d do not", accepted, refused)
	if accepted < 100 || refused < 100 {
		t.Error("too few of one sort to compare")
	}
}

func summarize(problems []strict.Problem) (unknown, mistyped []string) {
	for _, problem := range problems {
		if problem.Kind == strict.UnknownField {
			unknown = append(unknown, problem.Field.String())
		} else {
			mistyped = append(mistyped, problem.Field.String())
		}
	}
	return unknown, mistyped
}

// variants returns copies of a value that each differ from it in one place.
func variants(value any) []any {
	all := []any{nil, true, int64(7), 1.5, int64(1) << 40, "7", "some text", []any{"text"}, map[string]any{"stray": "text"}}
	switch value := value.(type) {
	case map[string]any:
		with := func(name string, field any) any {
			copied := maps.Clone(value)
			copied[name] = field
			return copied
		}
		all = append(all, with("stray", "text"), with("stray", nil), with("Name", "text"))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			for _, field := range variants(value[name]) {
				all = append(all, with(name, field))
			}
		}
	case []any:
		for _, item := range variants(value[0]) {
			all = append(all, []any{item})
		}
	}
	return all
}

type server struct {
	t      *testing.T
	host   string
	client *http.Client
}

func newServer(t *testing.T, config *rest.Config) server {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	return server{t: t, host: strings.TrimSuffix(config.Host, "/"), client: client}
}

// define creates a definition, and waits until the server takes a resource of it.
func (s server) define(definition, resource manifest.Object) {
	if message := s.create(definition, ""); message != "" {
		s.t.Fatal(message)
	}
	isServed := func(context.Context) (bool, error) { return s.create(resource, "?dryRun=All") == "", nil }
	if err := wait.PollUntilContextTimeout(s.t.Context(), 100*time.Millisecond, 3*time.Minute, true, isServed); err != nil {
		s.t.Fatal(err)
	}
}

// create returns the server's objection, or "".
func (s server) create(object manifest.Object, query string) string {
	path := "/apis/" + object.Text("apiVersion")
	if object.Text("apiVersion") == "v1" {
		path = "/api/v1"
	}
	if !strict.IsDefinition(object) {
		path += "/namespaces/default"
	}
	path += "/" + strings.ToLower(object.Text("kind")) + "s"
	body, err := json.Marshal(object)
	if err != nil {
		s.t.Fatal(err)
	}
	response, err := s.client.Post(s.host+path+query, "application/json", strings.NewReader(string(body)))
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	if response.StatusCode == http.StatusCreated {
		return ""
	}
	var status struct{ Message string }
	if json.Unmarshal(answer, &status) != nil {
		return string(answer)
	}
	return status.Message
}
