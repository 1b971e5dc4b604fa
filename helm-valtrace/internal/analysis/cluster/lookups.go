package cluster

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kustz-valtrace/helm-valtrace/internal/helm/engine"
	"kustz-valtrace/shared/lists"
)

// LooksUp reports whether a template may call lookup.
func LooksUp(chart *engine.Chart) bool { return len(templatesWith(chart, "lookup ")) > 0 }

// StandIns is a cluster in which lookup finds every object that it names.
type StandIns struct {
	// keys are those that the templates read from an object's data.
	keys []string

	lock  sync.Mutex
	asked []string
}

var dataKey = regexp.MustCompile(`\.data\.(\w+)|"([\w.-]+)"`)

// NewStandIns returns the stand-ins for a chart.
func NewStandIns(chart *engine.Chart) *StandIns {
	s := &StandIns{}
	for _, text := range templatesWith(chart, "lookup ") {
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte("data")) {
				for _, match := range dataKey.FindAllSubmatch(line, -1) {
					s.keys = lists.AppendNew(s.keys, string(match[1])+string(match[2]))
				}
			}
		}
	}
	return s
}

// Lookup gives each key a text that names its object, so that a field changes if another one is looked up.
func (s *StandIns) Lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	if name == "" {
		return map[string]any{"items": []any{}}, nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	id := kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
	s.asked = lists.AppendNew(s.asked, id)
	data := map[string]any{}
	for _, key := range s.keys {
		text := "(" + key + " of " + id + ")"
		if data[key] = text; kind == "Secret" {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
	}
	return map[string]any{
		"apiVersion": apiVersion, "kind": kind, "data": data, "spec": map[string]any{}, "status": map[string]any{},
		"metadata": map[string]any{
			"name": name, "namespace": namespace, "labels": map[string]any{}, "annotations": map[string]any{},
		},
	}, nil
}

// Asked lists the objects that have been looked up.
func (s *StandIns) Asked() []string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return slices.Sorted(slices.Values(s.asked))
}
